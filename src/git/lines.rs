//! Compares the lines of two texts.

use bstr::ByteSlice;
use gix::diff::blob::{Algorithm, Diff, InternedInput};

use crate::model::{Hunk, LineDiff, without_shared_ends};

/// Compares two texts line by line, as `git diff` does by default.
pub fn diff_lines(old: &[u8], new: &[u8]) -> LineDiff {
    // The lines that both begin and end with are never hashed.
    let (head, old, new) = without_shared_ends(old, new);
    let first = 1 + memchr::memchr_iter(b'\n', head).count() as u32;
    let numbered = |lines: std::ops::Range<u32>| first + lines.start..first + lines.end;
    let input = InternedInput::new(old, new);
    let diff = Diff::compute(Algorithm::Myers, &input);
    let text = |token| input.interner[token].to_str_lossy().trim_end_matches(['\n', '\r']).to_owned();
    LineDiff {
        added: (0..).zip(&input.after).filter(|&(at, _)| diff.is_added(at)).map(|(_, &token)| text(token)).collect(),
        removed: (0..)
            .zip(&input.before)
            .filter(|&(at, _)| diff.is_removed(at))
            .map(|(_, &token)| text(token))
            .collect(),
        hunks: diff.hunks().map(|hunk| Hunk { old: numbered(hunk.before), new: numbered(hunk.after) }).collect(),
    }
}
