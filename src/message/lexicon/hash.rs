//! The key by which `build.rs` files a word, and the lexicon finds it.

/// The first and the last bytes of the word of this length with which `text` begins, eight of each at most, with the bit
/// set that puts a letter in lower case. Every word of every message is looked up, so where the text goes on for eight
/// bytes, nothing here branches on the length.
#[inline]
pub fn key(text: &[u8], length: usize) -> [u64; 2] {
    let eight = |rest: &[u8]| match rest.first_chunk() {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => rest.iter().rfold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
    };
    let mask = u64::MAX.unbounded_shr(8 * 8_usize.saturating_sub(length) as u32);
    [text, &text[length.saturating_sub(8)..]].map(|rest| eight(rest) & mask | 0x2020_2020_2020_2020)
}

pub fn hash([first, last]: [u64; 2]) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    ((first.wrapping_mul(ODD).rotate_left(32) ^ last).wrapping_mul(ODD) >> 48) as usize
}
