//! Spark's tokens: its escapes, raw strings and number suffixes. Comments and hints vanish here.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tree;
use crate::{Error, Result, error::Span, script::comment_length, sql::limits};

/// Longer spellings come before their own beginnings.
const SYMBOLS: [(&str, Token); 35] = [
    (",", Token::Comma),
    ("(", Token::LParen),
    (")", Token::RParen),
    ("<=>", Token::Spaceship),
    ("<=", Token::LtEq),
    ("<>", Token::Neq),
    ("<", Token::Lt),
    (">=", Token::GtEq),
    (">", Token::Gt),
    ("!=", Token::Neq),
    ("!>", Token::LtEq),
    ("!<", Token::GtEq),
    ("!", Token::ExclamationMark),
    ("==", Token::Eq),
    ("=>", Token::RArrow),
    ("=", Token::Eq),
    ("->", Token::Arrow),
    ("-", Token::Minus),
    ("+", Token::Plus),
    ("*", Token::Mul),
    ("/", Token::Div),
    ("%", Token::Mod),
    ("||", Token::StringConcat),
    ("|>", Token::VerticalBarRightAngleBracket),
    ("|", Token::Pipe),
    ("&", Token::Ampersand),
    ("^", Token::Caret),
    ("~", Token::Tilde),
    ("::", Token::DoubleColon),
    (":", Token::Colon),
    (".", Token::Period),
    (";", Token::SemiColon),
    ("[", Token::LBracket),
    ("]", Token::RBracket),
    ("?", Token::Question),
];

pub fn tokens(text: &str) -> Result<Vec<TokenWithSpan>> {
    let mut tokens: Vec<TokenWithSpan> = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    while let Some((rest, first)) = text.get(start..).and_then(|rest| Some((rest, rest.chars().next()?))) {
        if first.is_whitespace() || first == '\u{feff}' {
            start += first.len_utf8();
        } else if let Some(length) = comment_length(rest) {
            start += length;
        } else {
            let (token, length) = token(rest, first).map_err(|error| error.at(Span { start, end: text.len() }))?;
            let span = Span { start, end: start + length };
            match token {
                Token::LParen | Token::LBracket => depth += 1,
                Token::RParen | Token::RBracket => depth = depth.saturating_sub(1),
                Token::Word(_) => {
                    limits::check_bytes(length, limits::NAME_BYTES, "in one name").map_err(|error| error.at(span))?;
                }
                _ => {}
            }
            limits::check_nesting(depth).map_err(|error| error.at(span))?;
            tokens.push(TokenWithSpan::new(token, tree::location(span)));
            spell_out_identifier(&mut tokens)?;
            start = span.end;
        }
    }
    while tokens.pop_if(|last| last.token == Token::SemiColon).is_some() {}
    Ok(tokens)
}

/// Puts the name that `IDENTIFIER('…')` holds in its place, if those are the last tokens.
fn spell_out_identifier(tokens: &mut Vec<TokenWithSpan>) -> Result<()> {
    let [.., word, open, name, close] = &tokens[..] else { return Ok(()) };
    let (Token::Word(keyword), Token::LParen, Token::SingleQuotedString(name), Token::RParen) =
        (&word.token, &open.token, &name.token, &close.token)
    else {
        return Ok(());
    };
    if keyword.quote_style.is_some() || !keyword.value.eq_ignore_ascii_case("IDENTIFIER") {
        return Ok(());
    }
    let location = word.span.union(&close.span);
    let (mut rest, mut parts) = (name.trim(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let (part, length) = token(rest, first).map_err(|error| Error { span: None, ..error })?;
        if !matches!(part, Token::Word(_) | Token::Period) {
            let message = format!("IDENTIFIER takes a name, and '{name}' is more than that.");
            return Err(Error::new("PARSE_SYNTAX_ERROR", message).at(tree::span(location)));
        }
        parts.push(TokenWithSpan::new(part, location));
        rest = &rest[length..];
    }
    tokens.splice(tokens.len() - 4.., parts);
    Ok(())
}

fn token(text: &str, first: char) -> Result<(Token, usize)> {
    match text.as_bytes() {
        [b'/', b'*', ..] => Err(Error::new("UNCLOSED_BRACKETED_COMMENT", "This comment opens and never closes.")
            .help("End it with */. Comments nest, so each /* needs its own.")),
        [b'\'' | b'"', ..] => {
            let (inside, length) = quoted(text, first, true)?;
            Ok((Token::SingleQuotedString(unescape(inside)), length))
        }
        [prefix @ (b'r' | b'R' | b'x' | b'X'), quote @ (b'\'' | b'"'), ..] => {
            let (inside, length) = quoted(text.get(1..).unwrap_or_default(), char::from(*quote), false)?;
            let is_raw = prefix.eq_ignore_ascii_case(&b'r');
            let token = if is_raw { Token::SingleQuotedString } else { Token::HexStringLiteral };
            Ok((token(inside.to_owned()), length + 1))
        }
        [b'`', ..] => backticked(text),
        [b'$', b'{', ..] => Err(Error::unsupported("${name} here").help("Write the value in its place.")),
        _ => Ok(number(text)
            .or_else(|| word(text))
            .or_else(|| symbol(text))
            .unwrap_or((Token::Char(first), first.len_utf8()))),
    }
}

fn symbol(text: &str) -> Option<(Token, usize)> {
    SYMBOLS.iter().find(|(symbol, _)| text.starts_with(symbol)).map(|(symbol, token)| (token.clone(), symbol.len()))
}

/// Where the run of bytes that starts at `start` and passes `test` ends.
fn run(text: &str, start: usize, test: impl Fn(&u8) -> bool) -> usize {
    start + text.bytes().skip(start).take_while(test).count()
}

fn number(text: &str) -> Option<(Token, usize)> {
    let byte = |at: usize| text.as_bytes().get(at).copied();
    let mut end = run(text, 0, u8::is_ascii_digit);
    if byte(end) == Some(b'.') {
        end = run(text, end + 1, u8::is_ascii_digit);
    }
    text.get(..end).filter(|digits| !matches!(*digits, "" | "."))?;
    if matches!(byte(end), Some(b'e' | b'E')) {
        let digits = end + 1 + usize::from(matches!(byte(end + 1), Some(b'+' | b'-')));
        end = Some(run(text, digits, u8::is_ascii_digit)).filter(|after| *after > digits).unwrap_or(end);
    }
    let after = run(text, end, |byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let suffix = text.get(end..after)?;
    // Anything else, such as `2026_sales`, is a name.
    ["", "L", "S", "Y", "D", "F", "BD"].iter().find(|known| known.eq_ignore_ascii_case(suffix))?;
    Some((Token::Number(text.get(..after)?.to_ascii_uppercase(), false), after))
}

fn word(text: &str) -> Option<(Token, usize)> {
    let end = text.find(|character: char| !character.is_alphanumeric() && character != '_').unwrap_or(text.len());
    let word = text.get(..travel_suffix_end(text, end)).filter(|_| end > 0)?;
    Some((Token::make_word(word, None), word.len()))
}

/// Takes in an `@v3` or `@20260105090000000` after a name.
fn travel_suffix_end(text: &str, end: usize) -> usize {
    match text.as_bytes().get(end..) {
        Some([b'@', b'v' | b'V', b'0'..=b'9', ..] | [b'@', b'0'..=b'9', ..]) => run(text, end + 2, u8::is_ascii_digit),
        _ => end,
    }
}

fn backticked(text: &str) -> Result<(Token, usize)> {
    let (mut parts, mut end) = (Vec::new(), 0);
    while let Some(rest) = text.get(end..).filter(|rest| rest.starts_with('`')) {
        let (inside, length) = quoted(rest, '`', false)?;
        parts.push(inside);
        end += length;
    }
    let after = travel_suffix_end(text, end);
    Ok((Token::make_word(&(parts.join("`") + text.get(end..after).unwrap_or_default()), Some('`')), after))
}

/// What lies between the quotes, and the length with them.
fn quoted(text: &str, quote: char, has_escapes: bool) -> Result<(&str, usize)> {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return Ok((text.get(1..at).unwrap_or_default(), at + 1));
        }
        if character == '\\' && has_escapes {
            characters.next();
        }
    }
    Err(Error::new("PARSE_SYNTAX_ERROR", format!("This {quote} opens a quotation that never closes.")))
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let letter = after.chars().next().unwrap_or('\\');
        let (character, length) = numbered_escape(after).unwrap_or_else(|| {
            let meant = match letter {
                '0' => '\0',
                'b' => '\u{8}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'Z' => '\u{1a}',
                other => other,
            };
            (meant, letter.len_utf8())
        });
        // These two keep their backslash, for LIKE to read.
        if matches!(letter, '%' | '_') {
            plain.push('\\');
        }
        plain.push(character);
        rest = after.get(length..).unwrap_or_default();
    }
    plain + rest
}

fn numbered_escape(text: &str) -> Option<(char, usize)> {
    let code = |start, end, radix| u32::from_str_radix(text.get(start..end)?, radix).ok();
    let (code, length) = match text.as_bytes().first()? {
        b'u' => match (code(1, 5, 16)?, text.get(5..7), code(7, 11, 16)) {
            (high @ 0xD800..0xDC00, Some("\\u"), Some(low @ 0xDC00..0xE000)) => {
                (0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00), 11)
            }
            (single, ..) => (single, 5),
        },
        b'U' => (code(1, 9, 16)?, 9),
        b'0' | b'1' => (code(0, 3, 8)?, 3),
        _ => return None,
    };
    Some((char::from_u32(code).unwrap_or('?'), length))
}
