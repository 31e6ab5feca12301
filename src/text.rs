//! A text file's bytes as text, however it was saved.

use encoding_rs::{Encoding, UTF_8};

/// UTF-16 is known by its byte order mark. The error finishes a sentence such as "The file cannot be read: …".
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    match decode_as(encoding, bytes) {
        None if encoding != UTF_8 => Err("it is damaged UTF-16".to_owned()),
        None => {
            let line = 1 + bytes.utf8_chunks().next().map_or(0, |chunk| chunk.valid().matches('\n').count());
            Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        }
        Some(text) if text.contains('\0') => {
            Err("it holds NUL bytes, so it is not plain text; save the file as UTF-8".to_owned())
        }
        // Old Mac files end their lines with a bare CR.
        Some(text) => {
            Ok(text.trim_start_matches('\u{feff}').replace('\r', if text.contains('\n') { "\r" } else { "\n" }))
        }
    }
}

#[cfg(not(all(feature = "ui", target_family = "wasm")))]
fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Option<String> {
    encoding.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
}

/// The browser's decoder, since the library's would add every encoding's tables to the page's download.
#[cfg(all(feature = "ui", target_family = "wasm"))]
fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> Option<String> {
    let options = web_sys::TextDecoderOptions::new();
    options.set_fatal(true);
    web_sys::TextDecoder::new_with_label_and_options(encoding.name(), &options).ok()?.decode_with_u8_array(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_that_ends_in_half_a_character_is_damaged() {
        assert_eq!(decode(b"\xff\xfe4\x002\x00"), Ok("42".to_owned()));
        assert_eq!(decode(b"\xff\xfe4\x002"), Err("it is damaged UTF-16".to_owned()));
    }
}
