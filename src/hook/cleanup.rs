//! What git will make of the message file once the hook has passed it.

use super::invocation::Invocation;
use crate::git::Settings;
use crate::model::Commit;
use crate::runs::{SCISSORS, Trailer};

/// The characters from which `core.commentChar=auto` picks.
const CANDIDATES: &[u8] = b"#;@!$%^&|:";

/// The message that git will store, in the bytes of the file.
pub struct Cleaned {
    pub bytes: Vec<u8>,
    /// Whether it has a line that an editing session would drop as a comment.
    pub resembles_comment: bool,
    /// What begins a comment.
    pub comment: Vec<u8>,
    /// Whether git takes it for an aborted commit, once it has no recorded run. One of those would let that commit through.
    pub aborts: bool,
}

/// Applies the cleanup mode, the comment prefix and the scissors line, as `git commit` does. `template` is the content
/// of the file that `--template` or `commit.template` names.
pub fn clean(file: &[u8], template: &[u8], settings: &Settings, invocation: Option<&Invocation>) -> Cleaned {
    let (prefix, automatic) = comment_prefix(file, settings);
    // git sets the editor to `:` for the hook when it opens none, but users set it to that too.
    let edited = super::variable("GIT_EDITOR").is_none_or(|editor| editor != ":")
        || invocation.and_then(Invocation::edits).unwrap_or_else(|| ends_with_template(file, prefix));
    let mode = invocation.and_then(|git| git.value("cleanup")).or(settings.last(&["commit.cleanup"]));
    let verbose = invocation.is_none_or(|git| {
        let configured = settings.last(&["commit.verbose"]).is_some_and(is_on);
        !git.merge && git.flag("verbose").unwrap_or(configured)
    });
    // Left to choose, git picks a character that begins no line of a message that it was given.
    let has_comments = edited || !automatic;
    let cut = has_comments && (verbose || (edited && mode == Some("scissors")));
    let kept = lines(file).take_while(|line| !(cut && line.strip_prefix(prefix) == Some(SCISSORS)));
    let strips = match mode {
        Some("strip") => has_comments,
        Some("verbatim" | "whitespace" | "scissors") => false,
        _ => edited,
    };
    let stays = |line: &&[u8]| !(strips && line.starts_with(prefix));
    let kept = kept.filter(stays);
    let bytes = if mode == Some("verbatim") { kept.flatten().copied().collect() } else { tidy(kept) };
    let resembles_comment = lines(&bytes).any(|line| line.starts_with(prefix));
    let amends = invocation.is_none_or(|git| git.has("fixup")) && bytes.starts_with(b"amend! ");
    let written = match amends {
        true => memchr::memmem::find(&bytes, b"\n\n").map_or(&[][..], |end| &bytes[end..]),
        false => bytes.strip_prefix(&tidy(lines(template).filter(stays))[..]).unwrap_or(&bytes),
    };
    let is_unwritten = lines(written)
        .all(|line| line.trim_ascii().is_empty() || line.starts_with(b"Signed-off-by: ") || Trailer::is_line(line));
    let aborts = bytes.is_empty() || is_unwritten && mode != Some("verbatim");
    Cleaned { bytes, resembles_comment, comment: prefix.to_vec(), aborts }
}

/// The length of a text without git's template at its end. Other lines that look like comments may be headings.
pub fn typed(file: &[u8], settings: &Settings) -> usize {
    let (prefix, _) = comment_prefix(file, settings);
    if !ends_with_template(file, prefix) {
        return file.len();
    }
    let above: Vec<&[u8]> = lines(file).take_while(|line| line.strip_prefix(prefix) != Some(SCISSORS)).collect();
    let template = above.iter().rev().take_while(|line| line.starts_with(prefix) || line.trim_ascii().is_empty());
    above[..above.len() - template.count()].iter().map(|line| line.len()).sum()
}

/// What begins a comment, and whether git was left to choose it.
fn comment_prefix<'a>(file: &'a [u8], settings: &'a Settings) -> (&'a [u8], bool) {
    match settings.last(&["core.commentChar", "core.commentString"]).unwrap_or("#") {
        automatic if automatic.eq_ignore_ascii_case("auto") => (template_prefix(file).unwrap_or(b"#"), true),
        configured => (configured.as_bytes(), false),
    }
}

/// The text that `check` will read from the commit.
pub fn decode(message: &[u8], settings: &Settings) -> String {
    let is_utf8 = |name: &&str| ["utf-8", "utf8"].iter().any(|utf8| name.eq_ignore_ascii_case(utf8));
    if let Some(encoding) = settings.last(&["i18n.commitEncoding"]).filter(|name| !is_utf8(name)) {
        return Commit::decode(message, Some(encoding.as_bytes()));
    }
    // git stores each byte that is not UTF-8 as the Latin-1 character of that number.
    let stored = message
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from)));
    Commit::decode(stored.collect::<String>().as_bytes(), None)
}

fn lines(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn is_on(value: &str) -> bool {
    !["", "0", "false", "no", "off"].iter().any(|off| value.eq_ignore_ascii_case(off))
}

/// The character that git chose, read off a blank line of its template.
fn template_prefix(file: &[u8]) -> Option<&[u8]> {
    lines(file).map(<[u8]>::trim_ascii_end).rfind(|line| matches!(line, [only] if CANDIDATES.contains(only)))
}

/// Whether git's own comments end the file: a block with a blank comment line in it, or the scissors line.
fn ends_with_template(file: &[u8], prefix: &[u8]) -> bool {
    let mut block = lines(file.trim_ascii_end()).rev().map_while(|line| line.strip_prefix(prefix));
    block.any(|rest| rest.trim_ascii().is_empty())
        || lines(file).any(|line| line.strip_prefix(prefix) == Some(SCISSORS))
}

/// `git stripspace`: no trailing blanks, no blank lines at either end, and no two in a row.
fn tidy<'a>(lines: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let (mut text, mut gap) = (Vec::new(), false);
    for line in lines {
        let Some(last) = line.iter().rposition(|byte| !b" \t\r\n".contains(byte)) else {
            gap = !text.is_empty();
            continue;
        };
        text.extend(std::mem::take(&mut gap).then_some(b'\n'));
        text.extend(&line[..=last]);
        text.push(b'\n');
    }
    text
}
