//! A table's folder as a zip. The files keep their times, which are a table's commit times.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, result::ZipResult, write::FullFileOptions};

use crate::{
    Error, Result,
    lab::{
        iceberg,
        state::{State, TableId},
    },
    storage::path,
    time::{Millis, SECOND},
    view::NamedFile,
    words,
};

/// The extra field that holds a time in UTC. A zip's own field has no zone, and only even seconds.
const EXTENDED_TIMESTAMP: u16 = 0x5455;

pub fn pack(lab: &State, table: &TableId) -> Result<NamedFile> {
    let root = &match table {
        TableId::Delta(root) => check_portable(lab, root).map(|()| root.to_string())?,
        TableId::Iceberg(key) => iceberg::open(&lab.catalog, &lab.env.store, key)?.root(),
        TableId::Redshift(_) => return Err(Error::unsupported("downloading a table of its Redshift model")),
    };
    lab.env.store.list(root).try_for_each(|(stored, _)| path::check_fits_a_disk(stored))?;
    let folder = Some(path::name(root)).filter(|name| !name.is_empty()).unwrap_or("table");
    let write = || -> ZipResult<Vec<u8>> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (stored, file) in lab.env.store.list(root) {
            let relative = path::relative(stored, root).unwrap_or(stored);
            zip.start_file(path::join(folder, relative), options(relative, file.modified)?)?;
            zip.write_all(file.bytes.as_deref().unwrap_or_default())?;
        }
        Ok(zip.finish()?.into_inner())
    };
    Ok(NamedFile { name: format!("{folder}.zip"), bytes: write().map_err(Error::internal)? })
}

/// No other engine could open a table whose rows are elsewhere.
fn check_portable(lab: &State, root: &str) -> Result<()> {
    let (table, name) = (lab.tables.open(&lab.env.store, root), lab.catalog.name_of(root));
    let latest = table.latest()?;
    let stand_ins = lab.env.store.list(root).filter(|(_, file)| file.bytes.is_none()).count();
    if stand_ins > 0 {
        let files = words::count(stand_ins, "stand-in file");
        return Err(Error::new(
            "LAB_STAND_IN_FILE",
            format!("{name} has {files} with no rows, so no engine could read it."),
        )
        .help("Download the commands instead, and run them on the real table."));
    }
    if latest.state.files.keys().any(|file| path::relative(&file.path, root).is_none()) {
        return Err(Error::new("LAB_BORROWED_FILES", format!("{name} reads files in another table's folder."))
            .help(format!("CREATE TABLE copy DEEP CLONE {name} makes a table with files of its own to download.")));
    }
    Ok(())
}

fn options(name: &str, modified: Millis) -> ZipResult<FullFileOptions<'static>> {
    let method = if name.ends_with(".parquet") { CompressionMethod::Stored } else { CompressionMethod::Deflated };
    let time = chrono::DateTime::from_timestamp_millis(modified).and_then(|at| at.naive_utc().try_into().ok());
    let mut options =
        FullFileOptions::default().compression_method(method).last_modified_time(time.unwrap_or_default());
    if let Ok(seconds) = u32::try_from(modified / SECOND) {
        const HAS_MODIFIED: u8 = 1;
        options.add_extra_data(EXTENDED_TIMESTAMP, [&[HAS_MODIFIED][..], &seconds.to_le_bytes()].concat(), false)?;
    }
    Ok(options)
}
