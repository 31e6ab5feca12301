//! A text file's bytes as text, however it was saved.

/// UTF-16 is known by its byte order mark. The error finishes a sentence such as "The file cannot be read: …".
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, stray) = rest.as_chunks();
        let text = String::from_utf16(&pairs.iter().map(|pair| unit(*pair)).collect::<Vec<_>>());
        text.ok().filter(|_| stray.is_empty()).ok_or_else(|| "it is damaged UTF-16".to_owned())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let line = 1 + bytes[..error.valid_up_to()].iter().filter(|byte| **byte == b'\n').count();
            format!("line {line} is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    if text.contains('\0') {
        return Err("it holds NUL bytes, so it is not plain text; save the file as UTF-8".to_owned());
    }
    // Old Mac files end their lines with a bare CR.
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
    Ok(text.trim_start_matches('\u{feff}').to_owned())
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
