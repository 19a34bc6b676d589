//! The few lines of a file that hold a mark, such as `#include`.

use std::ops::Range;

use memchr::memchr;
use memchr::memmem::Finder;

/// What to look for in files.
pub struct Marks {
    /// Tells these marks from others in a cache.
    pub key: usize,
    finders: Vec<Finder<'static>>,
}

/// Each marked line of a file, from its first mark to its end, and where in the file it stands.
#[derive(Default)]
pub struct MarkedLines {
    /// The stretches, one after another.
    pub text: Vec<u8>,
    /// For each stretch: its offset in the file, and its offset in `text`.
    starts: Vec<(u32, u32)>,
}

/// Whether a mark that begins like a name or a path would only be the end of a longer one after this byte.
pub fn joins(before: u8, mark: &[u8]) -> bool {
    (mark[0].is_ascii_alphanumeric() || mark[0] == b'.')
        && (before.is_ascii_alphanumeric() || b"_./-}".contains(&before))
}

fn half(mark: &[u8]) -> usize {
    mark.len().div_ceil(2).max(2)
}

impl Marks {
    pub fn new(key: usize, finders: Vec<Finder<'static>>) -> Self {
        Self { key, finders }
    }

    pub fn lines_in(&self, content: &[u8]) -> MarkedLines {
        let mut marked = MarkedLines::default();
        self.sift(0, content, &mut marked);
        marked
    }

    /// Whether a text that follows unmarked lines may begin in the middle of a mark. Half a mark is in doubt. Unmarked
    /// lines may also hold nearly all of one, as `important` does, so any end of it counts before what may be a path.
    fn may_begin_in_mark(&self, text: &[u8]) -> bool {
        self.cuts(|mark| 1..mark.trim_ascii_end().len()).any(|(mark, cut)| {
            let end_of_word = |rest: &[u8]| rest.iter().find(|byte| b"./ \n".contains(byte)).copied();
            let is_doubtful = |rest| mark.len() - cut >= half(mark) || !matches!(end_of_word(rest), Some(b' ' | b'\n'));
            text.first() == Some(&mark[cut]) && text.strip_prefix(&mark[cut..]).is_some_and(is_doubtful)
        })
    }

    /// Whether a text ends with the first half of a mark, or with more of it.
    fn may_end_in_mark(&self, text: &[u8]) -> bool {
        let mut cuts = self.cuts(|mark| half(mark)..mark.len());
        cuts.any(|(mark, cut)| text.last() == Some(&mark[cut - 1]) && text.ends_with(&mark[..cut]))
    }

    /// Each mark with each of these places in it.
    fn cuts(&self, places: fn(&[u8]) -> Range<usize>) -> impl Iterator<Item = (&[u8], usize)> {
        self.finders.iter().map(Finder::needle).flat_map(move |mark| places(mark).map(move |cut| (mark, cut)))
    }

    /// Adds the marked lines of a text that stands at `offset`. False if the last of them has no line end.
    fn sift(&self, offset: usize, text: &[u8], marked: &mut MarkedLines) -> bool {
        let mut places = Vec::new();
        for finder in &self.finders {
            places.extend(finder.find_iter(text).filter(|&at| at == 0 || !joins(text[at - 1], finder.needle())));
        }
        places.sort_unstable();
        let mut end = 0;
        for start in places {
            if start >= end {
                end = memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1);
                marked.push(offset + start, &text[start..end]);
            }
        }
        end == 0 || text[end - 1] == b'\n'
    }
}

impl MarkedLines {
    /// Where the last stretch ends in the file.
    fn end(&self) -> Option<usize> {
        self.starts.last().map(|&(offset, start)| offset as usize + self.text.len() - start as usize)
    }

    /// Adds a stretch that stands at `offset` in the file, after all the others.
    fn push(&mut self, offset: usize, text: &[u8]) {
        if self.end() != Some(offset) {
            self.starts.push((offset as u32, self.text.len() as u32));
        }
        self.text.extend_from_slice(text);
    }

    /// The stretches with their offsets in the file, from the last that starts at or before `from`.
    fn stretches(&self, from: usize) -> impl Iterator<Item = (usize, &[u8])> {
        let first = self.starts.partition_point(|&(offset, _)| offset as usize <= from).saturating_sub(1);
        (first..self.starts.len()).map(|index| {
            let ((offset, start), next) = (self.starts[index], self.starts.get(index + 1));
            (offset as usize, &self.text[start as usize..next.map_or(self.text.len(), |&(_, end)| end as usize)])
        })
    }

    /// About how many bytes of memory it takes.
    pub fn weight(&self) -> usize {
        self.text.capacity() + 8 * self.starts.capacity() + 128
    }
}

/// Works out the marked lines of a file that is pieced together from new bytes and from ranges of an older version,
/// of which only the marked lines are known. Each step gives `None` if a mark or its line may run into the rest.
pub struct Patchwork<'a> {
    marks: &'a Marks,
    base: &'a MarkedLines,
    marked: MarkedLines,
    /// The known bytes that have not been searched yet, and their offset in the file.
    pending: Vec<u8>,
    pending_at: usize,
    /// The length of the file so far.
    pub written: usize,
}

impl<'a> Patchwork<'a> {
    pub fn new(marks: &'a Marks, base: &'a MarkedLines) -> Self {
        let marked =
            MarkedLines { text: Vec::with_capacity(base.text.len()), starts: Vec::with_capacity(base.starts.len()) };
        Self { marks, base, marked, pending: Vec::new(), pending_at: 0, written: 0 }
    }

    pub fn insert(&mut self, bytes: &[u8]) -> Option<()> {
        self.add(self.written, bytes, false)?;
        self.written += bytes.len();
        Some(())
    }

    /// Appends a range of the older version.
    pub fn copy(&mut self, from: Range<usize>) -> Option<()> {
        for (offset, text) in self.base.stretches(from.start).take_while(|&(offset, _)| offset < from.end) {
            let (start, end) = (offset.max(from.start), from.end.min(offset + text.len()));
            if start < end {
                let is_intact = end - start == text.len() && text.ends_with(b"\n");
                self.add(self.written + start - from.start, &text[start - offset..end - offset], is_intact)?;
            }
        }
        self.written += from.len();
        Some(())
    }

    pub fn finish(mut self) -> Option<MarkedLines> {
        self.search_pending(self.pending_at + self.pending.len() == self.written)?;
        Some(self.marked)
    }

    /// Intact lines need no search, unless they run on from what is pending.
    fn add(&mut self, offset: usize, text: &[u8], is_intact: bool) -> Option<()> {
        if self.pending_at + self.pending.len() != offset {
            self.search_pending(false)?;
            self.pending_at = offset;
        }
        if is_intact && self.pending.is_empty() {
            self.marked.push(offset, text);
            self.pending_at += text.len();
        } else {
            self.pending.extend_from_slice(text);
        }
        Some(())
    }

    fn search_pending(&mut self, ends_file: bool) -> Option<()> {
        let (marks, text, offset) = (self.marks, &self.pending[..], self.pending_at);
        if text.is_empty() {
            return Some(());
        }
        let begins_line = offset == 0 || self.marked.end() == Some(offset);
        let is_whole = marks.sift(offset, text, &mut self.marked);
        let is_cut =
            !begins_line && marks.may_begin_in_mark(text) || !ends_file && (!is_whole || marks.may_end_in_mark(text));
        self.pending.clear();
        (!is_cut).then_some(())
    }
}

#[cfg(test)]
mod tests {
    use memchr::memmem::Finder;
    use proptest::prelude::*;
    use proptest::sample::{Index, select};

    use super::{Marks, Patchwork};

    fn lines() -> impl Strategy<Value = String> {
        let line = select(&["import a\n", "  import b # c\n", "reimport d\n", "e = 1\n", "\n"][..]);
        prop::collection::vec(line, 0..6).prop_map(|lines| lines.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(500) })]

        #[test]
        fn a_file_that_is_pieced_together_from_whole_lines_has_the_marked_lines_of_its_text(
            old in lines(),
            steps in prop::collection::vec((lines(), any::<[Index; 2]>()), 0..4),
        ) {
            let marks = Marks::new(0, vec![Finder::new("import ")]);
            let (base, mut new) = (marks.lines_in(old.as_bytes()), String::new());
            let starts: Vec<usize> = [0].into_iter().chain(old.match_indices('\n').map(|(at, _)| at + 1)).collect();
            let mut patchwork = Patchwork::new(&marks, &base);
            for (inserted, ends) in steps {
                let [one, other] = ends.map(|end| *end.get(&starts));
                let copied = one.min(other)..one.max(other);
                new.extend([&inserted, &old[copied.clone()]]);
                prop_assert!(patchwork.insert(inserted.as_bytes()).and(patchwork.copy(copied)).is_some());
            }
            let (pieced, whole) = (patchwork.finish().unwrap(), marks.lines_in(new.as_bytes()));
            prop_assert_eq!((pieced.text, pieced.starts), (whole.text, whole.starts));
        }
    }
}
