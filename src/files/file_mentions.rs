//! The words of a line that may stand for a file, in any language and any spelling of their case.

use std::hash::Hasher;

use super::{language, paths};
use crate::model::path::{file_name, folder_of, join};

/// Parts of a line, in lower case, which show that the file it names is one that it writes.
const WRITING: &[&str] = &["write", "save", "dump", "output", "--out", "-o ", " > ", ">> ", "to_csv", "\"w", "'w"];

/// `ReceiptSender`, `parts/hours.html` or `./button`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileMention<'l> {
    /// The folders and the name.
    pub written: &'l str,
    pub name: &'l str,
}

impl<'l> FileMention<'l> {
    /// Those of one line. A web address is none, nor a pattern such as `*.test.js`, nor the member in `reply.json()`.
    pub fn all_in(line: &'l str) -> impl Iterator<Item = Self> {
        let runs = line.split(|c: char| !c.is_alphanumeric() && !"_-./\\@".contains(c));
        runs.filter(|run| run.len() > 2).flat_map(move |run| {
            let start = run.as_ptr().addr() - line.as_ptr().addr();
            let is_elsewhere = ["*", "http:", "https:"].iter().any(|sign| line[..start].ends_with(sign));
            let is_call = line[start + run.len()..].starts_with('(');
            let run = run.trim_start_matches(['-', '@']).trim_end_matches(['.', '\\', '/']);
            let name_at = run.rfind(['/', '\\']).map_or(0, |slash| slash + 1);
            let up_to = |end: usize| Self { written: &run[..end], name: &run[name_at..end] };
            let dot = run[name_at..].find('.').map(|dot| name_at + dot);
            let is_file_name = dot.is_some() && !is_call && (language(run).is_some() || paths::is_media(run));
            let whole = (dot.is_some() && !is_call).then(|| up_to(run.len()));
            let stem = (!is_file_name).then(|| up_to(dot.unwrap_or(run.len())));
            whole.into_iter().chain(stem).filter(move |it| !is_elsewhere && it.name.len() > 2)
        })
    }

    pub fn has_extension(&self) -> bool {
        self.name.contains('.')
    }

    /// The folders before the name, parted by slashes.
    pub fn folders(&self) -> String {
        self.written[..self.written.len() - self.name.len()].replace('\\', "/").trim_end_matches('/').to_owned()
    }

    /// Whether it is written with folders, and these are right for `path` when they stand in the file `from`.
    pub fn leads_to(&self, from: &str, path: &str) -> bool {
        let (written, real) = (self.folders(), folder_of(path));
        !written.is_empty()
            && (file_name(&written) == file_name(real)
                || join(folder_of(from), &written).as_deref() == Some(real)
                || written == "." && real.is_empty())
    }
}

/// What the spellings of a name share: `ReceiptSender`, `receipt_sender` and `_receipt-sender` have the same key.
pub fn name_key(name: &str) -> u64 {
    let mut hasher = rustc_hash::FxHasher::default();
    name.bytes().filter(|byte| !b"_-".contains(byte)).for_each(|byte| hasher.write_u8(byte.to_ascii_lowercase()));
    hasher.finish()
}

/// Whether a name has several words, and so is unlikely to be another thing's by chance.
pub fn is_compound(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim_matches(['_', '-']);
    stem.contains(['_', '-'])
        || stem.as_bytes().windows(2).any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase())
}

/// Whether a line seems to write a file, and not to read one.
pub fn is_writing(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).to_lowercase();
    WRITING.iter().any(|sign| line.contains(sign))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::FileMention;

    #[test]
    fn members_and_patterns_name_no_file() {
        let written = |line| FileMention::all_in(line).map(|it| it.written).collect::<Vec<_>>();
        assert_eq!(written("{% include \"parts/hours.html\" %}"), ["include", "parts/hours.html"]);
        assert_eq!(written("ReceiptSender.send_all(reply.json()) *.test.js"), ["ReceiptSender", "reply"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn a_mention_is_a_part_of_its_line(line in "(ab|é|js|[-./\\\\@*( ]){0,16}") {
            for mention in FileMention::all_in(&line) {
                prop_assert!(line.contains(mention.written) && mention.written.ends_with(mention.name));
            }
        }
    }
}
