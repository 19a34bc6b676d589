//! Applies the corrections that are certain to a message, in the bytes in which it was written.

use std::cell::LazyCell;

use anyhow::Result;

use crate::files::paths::{Class, class};
use crate::model::{Audit, Commit, Edit, Finding, Remedy, Severity};

/// A finding has one edit, and a diffstat has three numbers. So a text is audited again after each round of edits.
const MOST_ROUNDS: usize = 8;

/// A message after its corrections.
pub struct Correction {
    pub bytes: Vec<u8>,
    /// The audit of `bytes`.
    pub audit: Audit,
    pub made: Vec<Replacement>,
    /// The corrections that were not made, each with the unfinished work that may prove the words right.
    pub held: Vec<(Replacement, Vec<String>)>,
}

/// Words of a message, and what belongs in their place.
pub struct Replacement {
    pub line: u32,
    pub old: String,
    pub new: String,
}

impl Replacement {
    fn of(edit: &Edit, message: &str) -> Self {
        Self { line: edit.at.line, old: message[edit.at.range()].to_owned(), new: edit.text.clone() }
    }
}

/// Corrects `bytes`, whose audit is `audit`. `left_behind` gives the paths with work that the change lacks.
pub fn correct(
    bytes: &[u8],
    audit: Audit,
    left_behind: impl FnOnce() -> Result<Vec<String>>,
    judge: impl Fn(&[u8]) -> Result<Audit>,
) -> Result<Correction> {
    let mut result = Correction { bytes: bytes.to_vec(), audit, made: Vec::new(), held: Vec::new() };
    let left_behind = LazyCell::new(left_behind);
    for _ in 0..MOST_ROUNDS {
        let (message, mut edits) = (&result.audit.commit.message, Vec::new());
        let open = result.audit.findings.iter().filter(|finding| finding.waived.is_none());
        // Paths that have to go or to come will change the numbers too.
        let unsettled = open.clone().filter(|it| it.severity == Severity::Error && it.remedy != Remedy::Reword);
        result.held.clear();
        for (finding, edit) in open.filter_map(|finding| Some((finding, finding.edit.as_ref()?))) {
            let left_behind = left_behind.as_ref().map_err(|cause| anyhow::anyhow!("{cause:#}"))?;
            let unfinished = left_behind.iter().chain(unsettled.clone().flat_map(|finding| &finding.paths));
            match unfinished.filter(|path| could_affect(finding, path)).cloned().collect::<Vec<_>>() {
                related if related.is_empty() => edits.push(edit),
                related => result.held.push((Replacement::of(edit, message), related)),
            }
        }
        edits.sort_by_key(|edit| edit.at.span);
        edits.dedup_by(|later, earlier| later.at.span.0 < earlier.at.span.1);
        let Some(bytes) = apply(&result.bytes, message, &edits).filter(|bytes| *bytes != result.bytes) else { break };
        result.made.extend(edits.iter().map(|edit| Replacement::of(edit, message)));
        (result.audit, result.bytes) = (judge(&bytes)?, bytes);
    }
    Ok(result)
}

/// Whether work on `path` could make the finding's words true.
fn could_affect(finding: &Finding, path: &str) -> bool {
    let named = |own: &String| {
        path.strip_prefix(own.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    match finding.family() {
        "commits" => false,
        // Some languages keep their tests in the source.
        "tests" => matches!(class(path), Class::Test | Class::Source) || finding.paths.iter().any(named),
        _ => finding.paths.is_empty() || finding.paths.iter().any(named),
    }
}

/// Makes sorted edits to `text` in `raw`, which decodes to it. `None` if the encoding cannot be followed.
fn apply(raw: &[u8], text: &str, edits: &[&Edit]) -> Option<Vec<u8>> {
    let encoding = encoding_rs::Encoding::for_bom(raw);
    let encode = |text: &str| match encoding {
        Some((wide, _)) if wide == encoding_rs::UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some((wide, _)) if wide == encoding_rs::UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.as_bytes().to_vec(),
    };
    // The bytes after those at the start of `rest` that decode to `words`.
    let after = |rest: &[u8], words: &str| -> Option<usize> {
        words.chars().try_fold(0, |at, c| {
            let (rest, own) = (rest.get(at..)?, c.to_string());
            let spellings: &[&str] = if c == '\n' { &["\n", "\r\n", "\r"] } else { &[&own] };
            let spelled = spellings.iter().map(|it| encode(it)).find(|bytes| rest.starts_with(bytes));
            let damaged = || Some(rest[..rest.len().min(4)].utf8_chunks().next()?.invalid().len());
            Some(at + spelled.map(|bytes| bytes.len()).or_else(damaged)?)
        })
    };
    let (mut at, mut done) = (encoding.map_or(0, |(_, mark)| mark), 0);
    let (mut result, mut expected) = (raw[..at].to_vec(), String::new());
    for edit in edits {
        let (kept, replaced) = (text.get(done..edit.at.range().start)?, text.get(edit.at.range())?);
        let start = at + after(&raw[at..], kept)?;
        result.extend([&raw[at..start], &encode(&edit.text)].concat());
        expected.extend([kept, &edit.text]);
        (at, done) = (start + after(&raw[start..], replaced)?, edit.at.range().end);
    }
    result.extend(&raw[at..]);
    (Commit::decode(&result, None) == expected + &text[done..]).then_some(result)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::At;

    fn surroundings() -> impl Strategy<Value = Vec<u8>> {
        let pieces: [&[u8]; 9] =
            [b"a", b" ", b"\n", b"\r\n", b"\r", "é".as_bytes(), b"\xe9", b"\xf0\x9f", "\u{fffd}".as_bytes()];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..12).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn an_edit_leaves_every_other_byte(mark: bool, before in surroundings(), between in surroundings(), after in surroundings()) {
            let mark: &[u8] = if mark { b"\xef\xbb\xbf" } else { b"" };
            let with = |number: &[u8]| [mark, &before, number, &between, b"-", number, &after].concat();
            let text = Commit::decode(&with(b"12"), None);
            let edit = |(at, _)| Edit { at: At { line: 1, span: (at as u32, at as u32 + 2) }, text: "3".to_owned() };
            let edits: Vec<Edit> = text.match_indices("12").map(edit).collect();
            prop_assert_eq!(apply(&with(b"12"), &text, &Vec::from_iter(&edits)), Some(with(b"3")));
        }
    }
}
