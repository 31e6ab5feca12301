//! A short name for some texts, which no other texts can be made to get.

use sha2::{Digest, Sha256};

pub const FINGERPRINT_BYTES: usize = 16;

/// In hexadecimal.
pub fn fingerprint(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part.as_bytes());
    }
    hasher.finalize().iter().take(FINGERPRINT_BYTES).map(|byte| format!("{byte:02x}")).collect()
}
