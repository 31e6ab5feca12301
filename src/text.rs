//! A text file's bytes as text, however it was saved.

/// UTF-16 is known by its byte order mark. The error finishes a sentence such as "The file cannot be read: …".
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (_, encoding, true) if encoding != encoding_rs::UTF_8 => Err("it is damaged UTF-16".to_owned()),
        (text, _, true) => {
            let line =
                1 + text.chars().take_while(|it| *it != char::REPLACEMENT_CHARACTER).filter(|it| *it == '\n').count();
            Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        }
        (text, ..) if text.contains('\0') => {
            Err("it holds NUL bytes, so it is not plain text; save the file as UTF-8".to_owned())
        }
        // Old Mac files end their lines with a bare CR.
        (text, ..) => {
            Ok(text.trim_start_matches('\u{feff}').replace('\r', if text.contains('\n') { "\r" } else { "\n" }))
        }
    }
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
