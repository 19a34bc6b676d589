//! Splits a file into code, comments and strings, in one pass over its bytes.
//!
//! What opens a comment or a string and never closes is code. So a stray quote, such as the apostrophe in the text of
//! a page, hides nothing that follows.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memmem};

use super::Language;
use super::syntax::{Form, Place, Quote};

/// What a stretch of a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Blanks included, and the code in the holes of a template string.
    Code,
    /// With its marks, and without the line end. A docstring is a comment.
    Comment,
    /// With its quotes. Characters, regular expressions and the bodies of heredocs are strings.
    String,
}

/// A stretch of a file, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub part: Part,
    pub at: Range<usize>,
}

/// The pieces of a file, in order. They cover it without gaps, and none is empty or splits a character.
pub fn lex(language: &Language, text: &[u8]) -> Vec<Piece> {
    lex_through(language, text, text.len())
}

/// The same as far as the byte at `last`. All after the piece that holds it is given as code.
pub(super) fn lex_through(language: &Language, text: &[u8], last: usize) -> Vec<Piece> {
    let forms = language.syntax.0;
    let mut opens = [false; 256];
    forms.iter().for_each(|form| opens[usize::from(form.opening().as_bytes()[0])] = true);
    let mut stops = opens;
    forms.iter().flat_map(Form::also_watches).chain(b"\\").for_each(|&byte| stops[usize::from(byte)] = true);
    let start = if text.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut lexer = Lexer { text, start, unclosed: vec![0; forms.len()], ..Lexer::default() };
    // The line that names a script's interpreter is no comment.
    let mut at = if text[start..].starts_with(b"#!") { lexer.line_end(start) } else { start };
    while let Some(skipped) =
        text.get(at..text.len().min(last + 1)).and_then(|rest| rest.iter().position(|&byte| stops[usize::from(byte)]))
    {
        at += skipped;
        at = lexer.step(if opens[usize::from(text[at])] { forms } else { &[] }, at);
    }
    lexer.emit(Part::Code, text.len()..text.len());
    lexer.pieces
}

/// What the byte at `offset` belongs to.
pub fn part_at(pieces: &[Piece], offset: usize) -> Part {
    pieces.get(pieces.partition_point(|piece| piece.at.end <= offset)).map_or(Part::Code, |piece| piece.part)
}

/// The text with these parts turned to spaces. Every offset and line number stays as it was.
pub fn blanked(language: &Language, text: &[u8], parts: &[Part]) -> Vec<u8> {
    let mut result = text.to_vec();
    for piece in lex(language, text).into_iter().filter(|piece| parts.contains(&piece.part)) {
        result[piece.at].iter_mut().for_each(|byte| *byte = if *byte == b'\n' { b'\n' } else { b' ' });
    }
    result
}

/// Bytes in the word that ends a heredoc or a raw string, and in a character with its escape. Nothing longer is one.
const LONGEST_MARK: usize = 64;

#[derive(Default)]
struct Lexer<'t> {
    text: &'t [u8],
    /// Where the text begins, after a byte order mark.
    start: usize,
    pieces: Vec<Piece>,
    /// For each form, how far it is known not to close. This keeps the search for closing marks linear.
    unclosed: Vec<usize>,
    /// How many brackets are open.
    depth: usize,
    /// The strings in whose holes the lexer is, each with the depth at which it goes on.
    holes: Vec<(Quote, usize)>,
    /// The words that end the heredocs which this line opens.
    heredocs: Vec<&'t [u8]>,
    /// Whether a heredoc has failed to end, after which none is looked for.
    broken_heredoc: bool,
}

/// The end of a piece, or else how far the search for it went.
type Search = Result<usize, usize>;

impl<'t> Lexer<'t> {
    /// Reads what begins at `at`, and returns where to go on.
    fn step(&mut self, forms: &[Form], at: usize) -> usize {
        for (index, form) in forms.iter().enumerate() {
            let opening = form.opening().as_bytes();
            if opening[0] == self.text[at] && at >= self.unclosed[index] && self.text[at..].starts_with(opening) {
                match self.read(form, at) {
                    Ok(end) => return end,
                    Err(searched) => self.unclosed[index] = searched,
                }
            }
        }
        match self.text[at] {
            b'\\' if self.byte(at + 1) != b'\n' => return at + 2,
            b'\n' => return self.heredoc_bodies(at + 1),
            b'(' | b'[' | b'{' => self.depth += 1,
            b')' | b']' | b'}' => {
                self.depth = self.depth.saturating_sub(1);
                if let Some((quote, _)) = self.holes.pop_if(|(_, depth)| *depth == self.depth) {
                    return self.string(quote, at, at + 1).unwrap_or_else(|end| self.emit(Part::String, at..end));
                }
            }
            _ => {}
        }
        at + 1
    }

    fn read(&mut self, form: &Form, at: usize) -> Search {
        let inside = at + form.opening().len();
        let (part, end) = match *form {
            Form::Code(mark) => return Ok(at + mark.len()),
            Form::WordLine(_) if at > self.start && !self.text[at - 1].is_ascii_whitespace() => return Err(at),
            Form::WholeLine(_) if self.before(at) != b'\n' => return Err(at),
            Form::Line(_) | Form::WordLine(_) | Form::WholeLine(_) => (Part::Comment, self.line_end(at)),
            Form::Block(_, close) => (Part::Comment, self.past(close.as_bytes(), inside)?),
            Form::Nested(open, close) => (Part::Comment, self.nested(open.as_bytes(), close.as_bytes(), inside)?),
            Form::Section(..) if at > self.start && self.text[at - 1] != b'\n' => return Err(at),
            Form::Section(_, close) => (Part::Comment, self.line_end(self.past(format!("\n{close}").as_bytes(), at)?)),
            Form::Quoted(quote) if quote.place == Place::Scalar && !self.begins_scalar(at) => return Err(at),
            Form::Quoted(quote) => return self.string(quote, at, inside),
            Form::Heredoc(_) => return self.heredoc(inside).ok_or(at),
            Form::LineString(_) => (Part::String, self.line_end(at)),
            Form::Character => (Part::String, self.character(inside).ok_or(at)?),
            Form::Regex => (Part::String, self.regex(at)?),
            Form::Hashed(prefix) => (Part::String, self.hashed(at + prefix.len())?),
            Form::Delimited => (Part::String, self.delimited(inside)?),
            Form::LongBracket("") => (Part::String, self.long_bracket(at)?),
            Form::LongBracket(_) => (Part::Comment, self.long_bracket(inside)?),
            Form::Percent => (Part::String, self.percent(at)?),
            Form::BlockScalar(_) => return self.block_scalar(at),
        };
        Ok(self.emit(part, at..end))
    }

    /// Adds a piece, and the code before it. Returns its end.
    fn emit(&mut self, part: Part, at: Range<usize>) -> usize {
        let (done, end) = (self.pieces.last().map_or(0, |piece| piece.at.end), at.end);
        let pieces = [Piece { part: Part::Code, at: done..at.start }, Piece { part, at }];
        self.pieces.extend(pieces.into_iter().filter(|piece| !piece.at.is_empty()));
        end
    }

    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    /// The text before `at`, less the blanks at its end.
    fn lead(&self, at: usize) -> &'t [u8] {
        let text = &self.text[self.start..at];
        &text[..text.iter().rposition(|byte| !matches!(byte, b' ' | b'\t')).map_or(0, |last| last + 1)]
    }

    /// The last byte before `at` that is not blank; a line end at the start of the file.
    fn before(&self, at: usize) -> u8 {
        self.lead(at).last().copied().unwrap_or(b'\n')
    }

    /// The bytes from `at` on that pass a test.
    fn run(&self, at: usize, test: impl Fn(u8) -> bool) -> &'t [u8] {
        let rest = self.text.get(at..).unwrap_or_default();
        &rest[..rest.iter().take(LONGEST_MARK).take_while(|&&byte| test(byte)).count()]
    }

    /// Where the line ends, before its CR or LF.
    fn line_end(&self, at: usize) -> usize {
        let end = memchr(b'\n', &self.text[at..]).map_or(self.text.len(), |length| at + length);
        end - usize::from(end > at && self.text[end - 1] == b'\r')
    }

    /// Each line from `at` on, with its start.
    fn lines(&self, mut at: usize) -> impl Iterator<Item = (usize, &'t [u8])> + use<'t> {
        self.text[at..].lines_with_terminator().map(move |line| {
            at += line.len();
            (at - line.len(), line)
        })
    }

    fn past(&self, mark: &[u8], from: usize) -> Search {
        memmem::find(&self.text[from..], mark).map(|length| from + length + mark.len()).ok_or(self.text.len())
    }

    fn nested(&self, open: &[u8], close: &[u8], mut at: usize) -> Search {
        let mut depth = 1;
        while let Some(skipped) = memchr::memchr2(open[0], close[0], &self.text[at..]) {
            let rest = &self.text[at + skipped..];
            let (length, change) = match (rest.starts_with(close), rest.starts_with(open)) {
                (true, _) => (close.len(), -1),
                (_, true) => (open.len(), 1),
                _ => (1, 0),
            };
            (at, depth) = (at + skipped + length, depth + change);
            if depth == 0 {
                return Ok(at);
            }
        }
        Err(self.text.len())
    }

    /// Reads a string that began at `start`, up to its end or its next hole.
    fn string(&mut self, quote: Quote, start: usize, mut at: usize) -> Search {
        let close = quote.close.as_bytes();
        let marks = quote.escapes.iter().chain(&quote.hole).chain([&quote.close, &"\n"]);
        let stops = marks.fold(0_u128, |stops, mark| stops | 1 << mark.as_bytes()[0]);
        let is_plain = |byte: &&u8| stops.checked_shr((**byte).into()).is_none_or(|bits| bits & 1 == 0);
        while at < self.text.len() && (quote.spans_lines || self.text[at] != b'\n') {
            let rest = &self.text[at..];
            let is_next = |mark: &&str| mark.as_bytes()[0] == rest[0] && rest.starts_with(mark.as_bytes());
            if let Some(escape) = quote.escapes.iter().copied().find(is_next) {
                // An escape of several bytes is complete; one of a single byte takes the next, or a CRLF.
                at += if rest[1..].starts_with(b"\r\n") { 3 } else { escape.len().max(2) };
            } else if let Some(hole) = quote.hole.filter(is_next) {
                self.holes.push((quote, self.depth));
                self.depth += 1;
                return Ok(self.emit(Part::String, start..at + hole.len()));
            } else if !is_next(&quote.close) {
                at += 1 + rest[1..].iter().take_while(is_plain).count();
            } else if quote.doubles && rest[close.len()..].starts_with(close) {
                at += 2 * close.len();
            } else {
                return Ok(match self.docstring(quote, start, at + close.len()) {
                    Some(docstring) => self.emit(Part::Comment, docstring),
                    None => self.emit(Part::String, start..at + close.len()),
                });
            }
        }
        Err(at.min(self.text.len()))
    }

    /// The string with its prefix, if it is a statement of its own.
    fn docstring(&self, quote: Quote, start: usize, end: usize) -> Option<Range<usize>> {
        if quote.place != Place::Docstring || self.depth > 0 {
            return None;
        }
        let start = start - usize::from(start > 0 && b"rRuU".contains(&self.text[start - 1]));
        let alone = self.before(start) == b'\n' && !self.text[..start].trim_ascii_end().ends_with(b"\\");
        let next = || self.text[end..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
        (alone && matches!(next(), None | Some(b'\r' | b'\n' | b'#'))).then_some(start..end)
    }

    fn character(&self, inside: usize) -> Option<usize> {
        let length = match self.byte(inside) {
            b'\\' => 2 + self.run(inside + 2, |byte| byte.is_ascii_alphanumeric() || b"{}".contains(&byte)).len(),
            b'\n' | b'\'' => return None,
            first => first.leading_ones().max(1) as usize,
        };
        (self.byte(inside + length) == b'\'').then_some(inside + length + 1)
    }

    /// Whether an operand may stand here, so that `/` and `%` are no operators.
    fn expects_operand(&self, at: usize) -> bool {
        let lead = self.lead(at);
        let word = lead.rsplit(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_').next().unwrap_or_default();
        b"\n(,=:[!&|?{;~".contains(&self.before(at))
            || lead.ends_with(b"=>")
            || matches!(word, b"return" | b"case" | b"when" | b"if" | b"unless" | b"and" | b"or" | b"split")
    }

    fn regex(&self, start: usize) -> Search {
        if !self.expects_operand(start) || self.byte(start + 1) == b'>' {
            return Err(start);
        }
        let (mut at, mut in_class) = (start + 1, false);
        loop {
            match self.byte(at) {
                b'\n' => return Err(at),
                b'/' if !in_class => return Ok(at + 1),
                b'\\' => at += 1,
                b'[' => in_class = true,
                b']' => in_class = false,
                _ => {}
            }
            at += 1;
        }
    }

    fn percent(&self, at: usize) -> Search {
        let letter = usize::from(b"qQwWiIrx".contains(&self.byte(at + 1)));
        let open = self.byte(at + 1 + letter);
        let pair = [b"()", b"[]", b"{}", b"<>", b"||", b"!!", b"//"].into_iter().find(|pair| pair[0] == open);
        let pair = pair.filter(|_| letter == 1 || self.expects_operand(at)).ok_or(at)?;
        self.nested(&pair[..1], &pair[1..], at + 2 + letter)
    }

    fn hashed(&self, at: usize) -> Search {
        let hashes = self.run(at, |byte| byte == b'#');
        if self.byte(at + hashes.len()) != b'"' {
            return Err(at);
        }
        self.past(&[b"\"", hashes].concat(), at + hashes.len() + 1)
    }

    fn delimited(&self, at: usize) -> Search {
        let mark = self.run(at, |byte| byte.is_ascii_graphic() && !b"()\\\"".contains(&byte));
        if self.byte(at + mark.len()) != b'(' {
            return Err(at);
        }
        self.past(&[b")", mark, b"\""].concat(), at + mark.len())
    }

    fn long_bracket(&self, at: usize) -> Search {
        let level = self.run(at + 1, |byte| byte == b'=');
        if self.byte(at) != b'[' || self.byte(at + 1 + level.len()) != b'[' {
            return Err(at);
        }
        self.past(&[b"]", level, b"]"].concat(), at + 2 + level.len())
    }

    /// Notes the word that will end a heredoc. A bare word in lower case, or after a blank, is more often a shift.
    fn heredoc(&mut self, mut at: usize) -> Option<usize> {
        let indented = self.run(at, |byte| b"-~".contains(&byte)).len();
        at += indented + self.run(at + indented, |byte| byte == b' ').len();
        let quoted = usize::from(b"'\"\\".contains(&self.byte(at)));
        let word = self.run(at + quoted, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let end = at + quoted + word.len();
        let is_mark = indented > 0 || self.byte(at) == b'\\' || !word.iter().any(u8::is_ascii_lowercase);
        let is_tight = self.text[at - 1] != b' ';
        if self.broken_heredoc || word.first().is_none_or(u8::is_ascii_digit) || !(is_mark || is_tight && quoted == 1) {
            return None;
        }
        self.heredocs.push(word);
        Some(end + usize::from(quoted == 1 && self.byte(end) == self.byte(at)))
    }

    /// Reads the bodies of the heredocs that the line before `at` opened.
    fn heredoc_bodies(&mut self, mut at: usize) -> usize {
        for word in std::mem::take(&mut self.heredocs) {
            let is_end = |line: &[u8]| {
                let rest = line.trim_ascii().strip_prefix(word);
                rest.is_some_and(|rest| rest.iter().all(|byte| b";,)'\"".contains(byte)))
            };
            let Some((start, line)) = self.lines(at).find(|(_, line)| is_end(line)) else {
                self.broken_heredoc = true;
                break;
            };
            self.emit(Part::String, at..start);
            at = start + line.len() - line.trim_ascii_start().len() + word.len();
        }
        at
    }

    fn begins_scalar(&self, at: usize) -> bool {
        match self.before(at) {
            b'\n' => true,
            b'[' | b'{' | b',' => self.depth > 0,
            b':' | b'-' | b'?' => self.text[at - 1] == b' ' || self.depth > 0,
            _ => false,
        }
    }

    fn block_scalar(&mut self, at: usize) -> Search {
        let after = at + 1 + self.run(at + 1, |byte| b"+-123456789".contains(&byte)).len();
        let next = after + self.run(after, |byte| byte == b' ').len();
        if !b":-".contains(&self.before(at)) || self.text[at - 1] != b' ' || !b"\r\n#".contains(&self.byte(next)) {
            return Err(at);
        }
        let indent = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
        let own = indent(&self.text[memchr::memrchr(b'\n', &self.text[..at]).map_or(0, |end| end + 1)..]);
        let header_end = self.emit(Part::Comment, next..self.line_end(next));
        let mut lines = self.lines(header_end).skip(1).filter(|(_, line)| !line.trim_ascii().is_empty()).peekable();
        let Some(&(start, first)) = lines.peek().filter(|(_, line)| indent(line) > own) else { return Ok(header_end) };
        let depth = indent(first);
        let last = lines.take_while(|(_, line)| indent(line) >= depth).last().map_or(start, |(start, _)| start);
        Ok(self.emit(Part::String, start..self.line_end(last)))
    }
}

#[cfg(test)]
mod tests;
