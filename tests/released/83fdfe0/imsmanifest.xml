<?xml version="1.0" encoding="UTF-8"?>
<manifest identifier="deltalab-44a95aeca6b3af1f59e438ba88dcf676" version="1"
    xmlns="http://www.imsproject.org/xsd/imscp_rootv1p1p2"
    xmlns:adlcp="http://www.adlnet.org/xsd/adlcp_rootv1p2">
  <metadata>
    <schema>ADL SCORM</schema>
    <schemaversion>1.2</schemaversion>
  </metadata>
  <organizations default="unit">
    <organization identifier="unit">
      <title>Recover from a bad delete</title>
      <item identifier="exercise" identifierref="lab">
        <title>Recover from a bad delete</title>
      </item>
    </organization>
  </organizations>
  <resources>
    <resource identifier="lab" type="webcontent" adlcp:scormtype="sco" href="scorm.html">
      <file href="unit.json"/>
      <file href="lessons/lesson-1.md"/>
      <file href="lessons/glossary.yaml"/>
      <file href="app-4607cd42aff4/boot.js"/>
      <file href="app-4607cd42aff4/brotli.wasm.bin"/>
      <file href="app-4607cd42aff4/editor.js"/>
      <file href="app-4607cd42aff4/engine.js"/>
      <file href="app-4607cd42aff4/frame.js"/>
      <file href="app-4607cd42aff4/host.js"/>
      <file href="app-4607cd42aff4/icon.svg"/>
      <file href="app-4607cd42aff4/lesson-editor.js"/>
      <file href="app-4607cd42aff4/page.js"/>
      <file href="app-4607cd42aff4/page_bg.wasm.bin"/>
      <file href="app-4607cd42aff4/python.js"/>
      <file href="app-4607cd42aff4/store.js"/>
      <file href="app-4607cd42aff4/style.css"/>
      <file href="app-4607cd42aff4/teach.js"/>
      <file href="app-4607cd42aff4/transfer.js"/>
      <file href="app-4607cd42aff4/worker.js"/>
      <file href="app-4607cd42aff4/worker_bg.wasm.bin"/>
      <file href="app-4607cd42aff4/zip.js"/>
      <file href="fetch.html"/>
      <file href="index.html"/>
      <file href="licences.txt"/>
      <file href="scorm.css"/>
      <file href="scorm.html"/>
      <file href="scorm.js"/>
    </resource>
  </resources>
</manifest>
