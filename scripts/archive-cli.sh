#!/usr/bin/env bash
# Packs the command line that `make cli` built, with the licences of all that is in it.
set -euo pipefail

platform=$(rustc --print host-tuple)
folder=target/deltalab-$platform
rm -rf "$folder"
mkdir "$folder"
cp target/bin/deltalab LICENSE "$folder"
node --input-type=module --eval '
  import { commandLineLicences } from "./scripts/licences.js";
  process.stdout.write(commandLineLicences(process.argv[1]));
' "$platform" >"$folder/licences.txt"
tar --create --gzip --file "$folder.tar.gz" --directory target "deltalab-$platform"
