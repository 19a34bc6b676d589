//! Writes trailers into a message.

use bstr::ByteSlice;

use super::trailer::Trailer;

/// What follows the comment prefix on the line below which git ignores a message.
pub const SCISSORS: &[u8] = b" ------------------------ >8 ------------------------\n";
/// How the trailers begin that git writes itself.
const WRITTEN_BY_GIT: [&str; 2] = ["Signed-off-by: ", "(cherry picked from commit "];

/// The settings by which git tells trailers from other lines.
pub struct TrailerSyntax {
    /// What begins a comment.
    pub comment: Vec<u8>,
    /// `trailer.separators`.
    pub separators: String,
    /// The names and keys of the `trailer.NAME.*` settings, in lower case.
    pub keys: Vec<String>,
}

/// `file` with `trailers` in place of the recorded runs that it has, where `git interpret-trailers` would put them.
/// Every other line stays as it is. `message` is what git will keep of the file.
pub fn with_trailers(file: &[u8], message: &[u8], trailers: &[Trailer], syntax: &TrailerSyntax) -> Vec<u8> {
    let (message, mut file) = (without_runs(message), without_runs(file));
    let above = &message[..syntax.end_of_text(&message)];
    let (mut wanted, mut end) = (above.iter().filter(|line| !is_blank(line)).peekable(), 0);
    for (place, line) in file.iter().enumerate() {
        if wanted.next_if(|wanted| wanted.trim_ascii() == line.trim_ascii()).is_some() {
            end = place + 1;
        }
    }
    let line_end = if file[..end].last().is_none_or(|line| line.ends_with(b"\n")) { "" } else { "\n" };
    let gap = if syntax.ends_with_trailers(above) { "" } else { "\n" };
    let added = [line_end, gap, &lines_of(trailers)].concat();
    if !trailers.is_empty() {
        file.insert(end, added.as_bytes());
    }
    file.concat()
}

/// The message as it is audited before the trailers are written. Old trailers are blanked and not cut out, so that a
/// place in the result is the same place in what the author typed.
pub fn as_audited(message: &str, trailers: &[Trailer]) -> String {
    let mut text = message.to_owned();
    for (at, _) in Trailer::all_in(message).filter(|(_, trailer)| trailer.is_some()) {
        text.replace_range(at.range(), &" ".repeat(at.range().len()));
    }
    format!("{text}\n\n{}", lines_of(trailers))
}

fn lines_of(trailers: &[Trailer]) -> String {
    trailers.iter().map(|trailer| format!("{trailer}\n")).collect()
}

/// The lines of a text, except the recorded runs. A line that only begins like one is the author's.
fn without_runs(text: &[u8]) -> Vec<&[u8]> {
    text.lines_with_terminator().filter(|line| !Trailer::is_line(line)).collect()
}

impl Trailer {
    pub fn is_line(line: &[u8]) -> bool {
        line.to_str().is_ok_and(|line| Self::parse(line).is_some())
    }
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

impl TrailerSyntax {
    /// The number of lines above those that git ignores at the end: comments, blank lines, the list of conflicts that
    /// old versions wrote, and all below the scissors.
    fn end_of_text(&self, lines: &[&[u8]]) -> usize {
        let (mut end, mut lists_conflicts) = (0, false);
        for (place, &line) in lines.iter().enumerate() {
            let comment = line.strip_prefix(&self.comment[..]);
            if place > 0 && comment == Some(SCISSORS) {
                break;
            }
            lists_conflicts |= line == b"Conflicts:\n";
            let is_conflict = lists_conflicts && (line == b"Conflicts:\n" || line.starts_with(b"\t"));
            if place == 0 || !(comment.is_some() || is_blank(line) || is_conflict) {
                (end, lists_conflicts) = (place + 1, false);
            }
        }
        end
    }

    /// Whether git reads the last paragraph as trailers: it is not the subject, and it is all trailers, or a quarter
    /// trailers of which one is git's own or is configured.
    fn ends_with_trailers(&self, lines: &[&[u8]]) -> bool {
        let Some(gap) = lines.iter().rposition(|line| is_blank(line)) else { return false };
        let (mut trailers, mut others, mut has_known, mut may_fold) = (0, 0, false, false);
        for line in &lines[gap + 1..] {
            let (key, by_git) = (self.key(line), WRITTEN_BY_GIT.iter().any(|start| line.starts_with_str(start)));
            if line.starts_with(&self.comment) {
                may_fold = false;
            } else if by_git || key.is_some() {
                (trailers, may_fold) = (trailers + 1, true);
                has_known |= by_git || key.is_some_and(|key| self.keys.iter().any(|known| known.starts_with(&key)));
            } else if !(may_fold && line[0].is_ascii_whitespace()) {
                (others, may_fold) = (others + 1, false);
            }
        }
        trailers > 0 && (others == 0 || has_known && 3 * trailers >= others)
    }

    /// What stands before the separator, in lower case, if the line has the shape of a trailer.
    fn key(&self, line: &[u8]) -> Option<String> {
        let key = line[..line.find_byteset(&self.separators)?].to_str().ok()?;
        let name = key.trim_end_matches([' ', '\t']);
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        is_name.then(|| key.to_ascii_lowercase())
    }
}
