//! A file's bytes as text.

use std::io::Read;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

use super::options::Options;
use crate::{Error, Result, upload::MAX_BYTES, words};

const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// One file's path and text. Every line ends in `\n`.
#[derive(Clone)]
pub struct Text {
    pub path: String,
    pub content: String,
}

pub fn malformed(path: &str, fault: impl std::fmt::Display) -> Error {
    Error::new("LAB_MALFORMED_FILE", format!("{path} cannot be read: {fault}."))
}

/// The line of whatever follows this text.
pub fn line_after(before: &str) -> usize {
    1 + before.matches('\n').count()
}

/// `room` is how many more bytes this read may unpack.
pub fn unpack(path: &str, bytes: Bytes, room: &mut u64) -> Result<Bytes> {
    if !bytes.starts_with(GZIP_MAGIC) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    (MultiGzDecoder::new(&bytes[..]).take(*room + 1).read_to_end(&mut plain))
        .map_err(|cause| malformed(path, format!("it is a damaged gzip file ({cause})")))?;
    *room = room.checked_sub(plain.len() as u64).ok_or_else(|| {
        Error::limit(format!("One read unpacks at most {} of gzip, and {path} goes over.", words::size(MAX_BYTES)))
    })?;
    Ok(plain.into())
}

/// A byte order mark overrides the encoding.
pub fn decode(path: &str, bytes: &[u8], options: &Options) -> Result<Text> {
    let label = options.get("encoding").unwrap_or(UTF_8.name());
    let encoding =
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::unsupported(format!("the encoding {label}")))?;
    let (content, encoding, is_damaged) = encoding.decode(bytes);
    let content = content.replace("\r\n", "\n").replace('\r', "\n");
    let named = |encoding| options.advice(&[("encoding", encoding)]);
    if let Some((before, _)) = content.split_once('\0') {
        let fault = format!("line {} holds a NUL byte, so it is not plain text", line_after(before));
        return Err(malformed(path, fault).help(format!(
            "Unpack an archive, and save a spreadsheet as CSV UTF-8. If it is UTF-16, use {}",
            named("UTF-16LE")
        )));
    }
    if is_damaged && let Some((before, _)) = content.split_once(char::REPLACEMENT_CHARACTER) {
        let fault = format!("line {} is not {} text", line_after(before), encoding.name());
        return Err(malformed(path, fault).help(format!(
            "Save it as UTF-8, or name its encoding. For Excel's plain CSV in Western languages, use {}",
            named("windows-1252")
        )));
    }
    Ok(Text { path: path.to_owned(), content })
}
