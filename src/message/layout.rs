//! Gathers the lines of a message into blocks, and cuts those into sentences.
//!
//! Messages arrive hard-wrapped, flattened to one line, in Markdown with some HTML, and with bullets that lost their
//! indent. No Markdown parser reads most of them as their authors meant.

mod lines;

use memchr::memchr_iter;

use super::lexicon::Sense::*;
use super::lexicon::{Senses, senses};
use super::markdown;
use super::stance::Stance;
use super::text::{Block, Setting};
use super::token::{Lexer, Token, tag_phrases};
use super::words::Words;

/// In tokens. A longer sentence is cut, which bounds every look around within one.
const LONGEST_SENTENCE: usize = 250;
/// Columns. Nobody wraps narrower, so a line that had room for the next word was ended on purpose.
const NARROWEST_WRAP: usize = 56;
/// Lists inside one another. Deeper items join the innermost.
const DEEPEST_LIST: usize = 16;
/// The level of the `<summary>` of `<details>`, which outranks every heading inside them.
const SUMMARY: usize = 0;
/// The trailer in which `git-audit run` keeps its proof. It is no part of what the author says.
pub const RECORD: &str = "Audit-Run:";

pub fn lay_out(text: &str) -> (Vec<Token<'_>>, Vec<Setting>) {
    let mut layout = Layout {
        text,
        lexer: Lexer::new(text),
        settings: Vec::new(),
        open: None,
        lists: Vec::new(),
        sections: Vec::new(),
        fence: None,
        hidden_until: 0,
        comments_close: true,
        previous: "",
    };
    let mut start = 0;
    for (number, end) in (1..).zip(memchr_iter(b'\n', text.as_bytes()).chain([text.len()])) {
        if layout.hidden_until <= end {
            layout.line(number, start.max(layout.hidden_until), end);
        }
        start = end + 1;
    }
    layout.close();
    (layout.lexer.tokens, layout.settings)
}

/// The block that lines are being added to.
struct Open {
    indent: usize,
    /// Whether it is an item that has no bullet.
    bare: bool,
    /// Its current sentence, of which the tokens run to the last one so far.
    setting: Setting,
}

struct Layout<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    settings: Vec<Setting>,
    open: Option<Open>,
    /// The open lists, outermost first: the indent of their items, and their lead.
    lists: Vec<(usize, Option<usize>)>,
    /// The open sections, outermost first: the level of their heading, and its sentence.
    sections: Vec<(usize, usize)>,
    /// What will end the fenced block or the `<blockquote>` that is open.
    fence: Option<&'a str>,
    /// The end of the last HTML comment.
    hidden_until: usize,
    /// False once the rest of the text is known to close no comment.
    comments_close: bool,
    previous: &'a str,
}

impl<'a> Layout<'a> {
    fn line(&mut self, number: u32, start: usize, end: usize) {
        let line = self.text[start..end].trim_end();
        let (indent, body) = lines::margin(line);
        let content = self.classify(indent, body);
        self.previous = line;
        let Some(content) = content else { return };
        let end = start + line.len();
        let mut from = end - content.len();
        if self.block() == Some(Block::Verbatim) {
            return self.add(number, from, end);
        }
        while let Some((opening, closed)) = self.comment(from, end) {
            self.add(number, from, opening);
            (from, self.hidden_until) = (closed.min(end), closed);
        }
        // A flattened list: "Files: - one - two".
        let flat = (end - from > 100).then(|| self.text[from..end].find(": - ")).flatten();
        if let Some(first) = flat.map(|at| from + at) {
            for (at, dash) in self.text[first..end].match_indices(" - ") {
                self.add(number, from, (first + at).max(from));
                self.begin(Block::Item, indent);
                from = first + at + dash.len();
            }
        }
        self.add(number, from, end);
        if matches!(self.block(), Some(Block::Subject | Block::Heading)) {
            self.close();
        }
    }

    /// Where the next HTML comment on this part of a line begins and ends. One in backticks is only spoken of.
    fn comment(&mut self, from: usize, end: usize) -> Option<(usize, usize)> {
        let line = &self.text[from..end];
        let opens = |&at: &usize| line[at..].starts_with("<!--") && !line[..at].ends_with('`');
        let opening = from + memchr_iter(b'<', line.as_bytes()).find(opens).filter(|_| self.comments_close)?;
        let length = self.text[opening..].find("-->");
        self.comments_close = length.is_some();
        Some((opening, opening + length? + "-->".len()))
    }

    fn block(&self) -> Option<Block> {
        self.open.as_ref().map(|open| open.setting.block)
    }

    /// Opens or continues the block that a line belongs to. Gives the line without its marker, if it has words.
    fn classify(&mut self, indent: usize, body: &'a str) -> Option<&'a str> {
        if let Some(closing) = self.fence {
            if markdown::fence(body).is_some_and(|fence| fence.starts_with(closing))
                || closing.starts_with('<') && body.contains(closing)
            {
                self.fence = None;
                self.close();
                return None;
            }
            self.end_sentence(self.lexer.tokens.len());
            self.lexer.begin_block();
            return Some(body);
        }
        let quotes = body.starts_with("<blockquote") && !body.contains("</blockquote>");
        self.fence = markdown::fence(body).or(quotes.then_some("</blockquote>"));
        if self.fence.is_some() {
            self.begin(Block::Verbatim, indent);
            return None;
        }
        let is_by_tool = body.starts_with(RECORD) || lines::is_status_comment(body);
        if lines::is_blank(body) || is_by_tool || body.starts_with('<') && self.details(body) {
            self.close();
            return None;
        }
        if self.settings.is_empty() && self.open.is_none() {
            self.begin(Block::Subject, indent);
            return Some(body);
        }
        if let Some(at) = body.starts_with('<').then(|| body.find("<summary>")).flatten() {
            self.begin_section(SUMMARY, indent);
            return Some(&body[at..]);
        }
        let is_row = body.ends_with('|') && self.block() != Some(Block::Verbatim);
        if let Some(cells) = body.strip_prefix('|').filter(|_| is_row) {
            if !cells.contains(char::is_alphanumeric) {
                return None;
            }
            self.begin(if self.previous.trim_start().starts_with('|') { Block::Item } else { Block::Columns }, indent);
            return Some(cells);
        }
        Some(self.prose(indent, body))
    }

    /// Whether a line holds only an HTML comment or a tag of `<details>`. Their end also ends the summary's section.
    fn details(&mut self, body: &str) -> bool {
        if body.starts_with("</details>") {
            self.close();
            let summary = self.sections.iter().rposition(|section| section.0 == SUMMARY);
            self.sections.truncate(summary.unwrap_or(self.sections.len()));
        }
        let alone = body.find('>') == Some(body.len() - 1);
        alone && (body.contains("details") || body.starts_with("<!--") && body.ends_with("-->"))
    }

    /// The same for a line that is no fence, row or HTML.
    fn prose(&mut self, indent: usize, body: &'a str) -> &'a str {
        use Block::*;
        let open = self.open.as_ref().map(|open| (open.setting.block, open.indent, open.bare));
        let introduced = self.previous.trim_end_matches('*').ends_with(':')
            || self.settings.last().is_some_and(|last| last.block == Heading);
        let after_bare_item = open == Some((Item, indent, true));
        let list_likely = introduced || open.is_none() || self.previous.trim_start().starts_with("+ ");
        let code_indent = self.lists.last().map_or(4, |list| list.0 + 6);
        let (block, content) = match (open, lines::bullet(body, list_likely), lines::heading(body)) {
            _ if body.starts_with("$ ") || body.starts_with('>') && (open.is_none() || introduced) => (Verbatim, body),
            (Some((Verbatim, depth, _)), ..) if indent >= depth => (Verbatim, body),
            (_, Some(content), _) => (Item, content),
            (Some(_), ..) if lines::is_diffstat_total(body) && self.previous.contains(" | ") => (Paragraph, body),
            (_, _, Some((level, words))) if indent < 2 => {
                self.begin_section(level, indent);
                return words;
            }
            _ if (introduced || after_bare_item) && lines::is_bare_entry(body, after_bare_item && indent > 0) => {
                (Item, body)
            }
            (None, ..) if indent >= code_indent => (Verbatim, body),
            (Some((Paragraph, depth, _)), ..) if introduced && indent >= depth + 4 => (Verbatim, body),
            (Some((Item, depth, bare)), ..) if indent <= depth && (bare || self.starts_afresh(body)) => {
                (Paragraph, body)
            }
            (Some((Item | Paragraph, ..)), ..) => {
                if self.starts_afresh(body) {
                    self.end_sentence(self.lexer.tokens.len());
                }
                return body;
            }
            _ => (Paragraph, body),
        };
        if block == Verbatim && self.block() == Some(Verbatim) {
            self.end_sentence(self.lexer.tokens.len());
            return content;
        }
        self.begin(block, indent);
        let boxed = ["[ ] ", "[x] ", "[X] "].into_iter().find(|tick| block == Item && content.starts_with(tick));
        if let Some(open) = &mut self.open {
            (open.bare, open.setting.stance.supposed) = (content.len() == body.len(), boxed == Some("[ ] "));
        }
        &content[boxed.map_or(0, str::len)..]
    }

    /// Whether a line begins a new statement although no blank line parts it from the last.
    fn starts_afresh(&self, body: &str) -> bool {
        let needs_more = Article | And | Or | Of | To | In | For | With | Origin | Not | CommitNoun;
        if Words(&self.lexer.tokens).ends(needs_more | Comma | Colon | OpenParen | Arrow | BackArrow | Dash) {
            return false;
        }
        let body = body.trim_start_matches('*');
        let first = &body[..body.bytes().position(|byte| byte == b' ').unwrap_or(body.len())];
        let opener =
            body.starts_with(|c: char| c.is_ascii_uppercase()) || senses(first.trim_end_matches(':')).has(LineOpener);
        if self.previous.len() + first.len() >= NARROWEST_WRAP {
            return opener
                && (lines::is_labelled(body) || senses(first).has(Closing) && !first.starts_with(char::is_lowercase));
        }
        let ends_in_word = self.previous.ends_with(|c: char| c.is_ascii_alphanumeric());
        opener || lines::is_labelled(body) || lines::is_diffstat_total(body) && ends_in_word
    }

    fn begin_section(&mut self, level: usize, indent: usize) {
        self.close();
        while self.sections.pop_if(|open| level != SUMMARY && open.0 >= level).is_some() {}
        self.begin(Block::Heading, indent);
        self.sections.push((level, self.settings.len()));
    }

    fn begin(&mut self, block: Block, indent: usize) {
        self.close();
        let last = self.settings.len().checked_sub(1);
        let lead = match block {
            Block::Item => self.join_list(indent, last),
            Block::Verbatim => last,
            Block::Columns => {
                self.lists.clear();
                last.filter(|&last| {
                    self.settings[last].block == Block::Heading || Words(&self.lexer.tokens).ends(Colon)
                })
            }
            _ => {
                if self.lists.last().is_some_and(|list| indent <= list.0) {
                    self.lists.clear();
                }
                self.lists.last().and_then(|list| list.1)
            }
        };
        let start = self.lexer.tokens.len();
        let setting = Setting {
            block,
            opens: true,
            pasted: block == Block::Verbatim || block == Block::Paragraph && indent > 0 && self.lists.is_empty(),
            stance: Stance { quoted: block == Block::Verbatim, ..Stance::default() },
            senses: Senses::default(),
            tokens: start..start,
            lead,
            section: self.sections.last().map(|section| section.1),
        };
        self.open = Some(Open { indent, bare: false, setting });
        self.lexer.begin_block();
    }

    /// Puts an item in the list of its indent, which the sentence `last` may begin. Gives the list's lead.
    fn join_list(&mut self, indent: usize, last: Option<usize>) -> Option<usize> {
        // An item that ends in a colon leads those after it, even if they lost their indent.
        let relabelled =
            self.lists.last().is_some_and(|list| list.0 == indent) && Words(&self.lexer.tokens).ends(Colon);
        self.lists.retain(|list| list.0 < indent || list.0 == indent && !relabelled);
        if self.lists.last().is_none_or(|list| list.0 < indent) && self.lists.len() < DEEPEST_LIST {
            self.lists.push((indent, last));
        }
        self.lists.last()?.1
    }

    /// Adds part of a line to the open block, ending sentences on the way.
    fn add(&mut self, number: u32, from: usize, to: usize) {
        let first = self.lexer.tokens.len();
        self.lexer.line(number, from, to);
        let whole = matches!(self.block(), Some(Block::Verbatim | Block::Heading | Block::Columns));
        let mut start = self.open.as_ref().map_or(first, |open| open.setting.tokens.start);
        for end in first + 1..=self.lexer.tokens.len() {
            let (words, rest) = self.lexer.tokens[start..].split_at(end - start);
            if !whole && ends_sentence(words, Words(rest)) || words.len() > LONGEST_SENTENCE {
                self.end_sentence(end);
                start = end;
            }
        }
    }

    fn end_sentence(&mut self, end: usize) {
        let Some(Open { setting, .. }) = self.open.as_mut().filter(|open| open.setting.tokens.start < end) else {
            return;
        };
        let tokens = &mut self.lexer.tokens[setting.tokens.start..end];
        tag_phrases(tokens);
        let senses = tokens.iter().fold(Senses::default(), |all, token| all | token.senses);
        self.settings.push(Setting { tokens: setting.tokens.start..end, senses, ..*setting });
        (setting.tokens, setting.opens) = (end..end, false);
    }

    fn close(&mut self) {
        self.end_sentence(self.lexer.tokens.len());
        self.open = None;
        // A heading with no words has no sentence.
        self.sections.pop_if(|section| section.1 >= self.settings.len());
    }
}

/// Whether a sentence ends after these words, given the rest of their line.
fn ends_sentence(words: &[Token<'_>], rest: Words<'_>) -> bool {
    let [.., previous, last] = words else { return false };
    if last.is(CloseParen) {
        // In flattened text a label begins a sentence: "… (built in) Files:".
        return words.len() > 4 && matches!(rest.0, [label, colon] if label.is(Capital) && colon.is(Colon));
    }
    // Terraform prints "Apply complete! Resources: …".
    let runs_on = || rest.starts(CloseParen | Colon | Comma) || last.text == "!" && rest.starts(Resource);
    last.is(Stop) && !last.is(Code | Quoted) && !previous.is(Abbreviation) && !runs_on()
}
