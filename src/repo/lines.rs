//! Compares the lines of two texts.

use gix::diff::blob::{Algorithm, Diff, InternedInput};

use crate::model::LineDiff;

/// Compares two texts line by line, as `git diff` does by default.
pub fn diff_lines(old: &[u8], new: &[u8]) -> LineDiff {
    let (old, new) = without_shared_ends(old, new);
    let input = InternedInput::new(old, new);
    let diff = Diff::compute(Algorithm::Myers, &input);
    let text = |token| String::from_utf8_lossy(input.interner[token]).trim_end_matches(['\n', '\r']).to_owned();
    LineDiff {
        added: (0..).zip(&input.after).filter(|&(at, _)| diff.is_added(at)).map(|(_, &token)| text(token)).collect(),
        removed: (0..)
            .zip(&input.before)
            .filter(|&(at, _)| diff.is_removed(at))
            .map(|(_, &token)| text(token))
            .collect(),
    }
}

/// Drops the whole lines with which both texts begin and end, so that they are never hashed.
fn without_shared_ends<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let head = super::tree::shared_start(old, new);
    let head = memchr::memrchr(b'\n', &old[..head]).map_or(0, |at| at + 1);
    let (old, new) = (&old[head..], &new[head..]);
    let tail = 64 * old.rchunks_exact(64).zip(new.rchunks_exact(64)).take_while(|(a, b)| a == b).count();
    let tail = memchr::memchr(b'\n', &old[old.len() - tail..]).map_or(0, |at| tail - at - 1);
    (&old[..old.len() - tail], &new[..new.len() - tail])
}
