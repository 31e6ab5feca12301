//! The part of a link that says which lesson: `#/lessons/ADDRESS`.
//!
//! | Address | The lesson is |
//! |---|---|
//! | `vacuum` | `lessons/vacuum.md` on this site |
//! | `text.1.BASE64` | in the link, compressed. The checksum shows a link that was cut short. |
//! | `url.1.ENCODED` | at that URL |

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use miniz_oxide::{
    deflate::compress_to_vec_zlib,
    inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit},
};

use super::{damaged, decode, encode, newer};
use crate::{
    Error, Result,
    lesson::{LARGEST_FILE, is_lesson_id},
    words,
    workspace::shared_id,
};

const FORMAT: u32 = 1;
const LONGEST: usize = 200_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Listed(String),
    Carried(String),
    Remote(String),
}

/// Whether it is meant as one. It may still be damaged.
pub(super) fn is_address(text: &str) -> bool {
    is_lesson_id(text) || text.starts_with("text.") || text.starts_with("url.")
}

impl Source {
    pub fn remote(url: &str) -> Result<Self> {
        let url = url.trim();
        match url.split_once("://") {
            Some((scheme, rest)) if !rest.is_empty() && ["https", "http"].contains(&&*scheme.to_lowercase()) => {
                Ok(Self::Remote(url.to_owned()))
            }
            _ => Err(Error::new("LAB_INVALID_URL", "A lesson's URL must start with https:// or http://.")),
        }
    }

    pub fn read(address: &str) -> Result<Self> {
        if is_lesson_id(address) {
            return Ok(Self::Listed(address.to_owned()));
        }
        check_length(address)?;
        let [kind, format, content] = address.splitn(3, '.').collect::<Vec<_>>()[..] else { return Err(damaged()) };
        match (kind, format.parse::<u32>().map_err(|_| damaged())?) {
            ("url", FORMAT) => Self::remote(&decode(content).ok_or_else(damaged)?),
            ("text", FORMAT) => {
                let packed = URL_SAFE_NO_PAD.decode(content).map_err(|_| damaged())?;
                match decompress_to_vec_zlib_with_limit(&packed, LARGEST_FILE) {
                    Ok(bytes) => String::from_utf8(bytes).map(Self::Carried).map_err(|_| damaged()),
                    Err(fault) if fault.status == TINFLStatus::HasMoreOutput => {
                        let limit = words::size(LARGEST_FILE as u64);
                        Err(Error::limit(format!("The lesson in this link is larger than the limit of {limit}.")))
                    }
                    Err(_) => Err(damaged()),
                }
            }
            (_, format) if format > FORMAT => Err(newer(format)),
            _ => Err(damaged()),
        }
    }

    pub fn address(&self) -> Result<String> {
        let address = match self {
            Self::Listed(id) => id.clone(),
            Self::Remote(url) => format!("url.{FORMAT}.{}", encode(url)),
            Self::Carried(markdown) => {
                format!("text.{FORMAT}.{}", URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(markdown.as_bytes(), 6)))
            }
        };
        check_length(&address).map(|()| address)
    }

    /// The name under which a learner's work on it is saved. A lesson at a URL keeps it when it is corrected.
    pub fn id(&self) -> String {
        match self {
            Self::Listed(id) => id.clone(),
            Self::Carried(markdown) => shared_id(&["text", markdown]),
            Self::Remote(url) => shared_id(&["url", url]),
        }
    }
}

fn check_length(address: &str) -> Result<()> {
    if address.len() <= LONGEST {
        return Ok(());
    }
    let (size, limit) = (words::size(address.len() as u64), words::size(LONGEST as u64));
    Err(Error::limit(format!("A link may be up to {limit} long, and this one comes to {size}."))
        .help("Put the lesson's file on a site, and link to its URL."))
}
