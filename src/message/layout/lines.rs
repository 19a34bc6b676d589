//! The marks by which a line shows its kind.

use crate::message::markdown;
use crate::message::token::colour_code;

/// The width of a line's indent, and what follows it. Colour codes have no width.
pub fn margin(mut line: &str) -> (usize, &str) {
    let mut indent = 0;
    while let Some(first) = line.chars().next() {
        let (width, length) = match colour_code(line) {
            Some(length) => (0, length),
            None if first == '\t' => (4, 1),
            None if first.is_whitespace() => (first.len_utf8(), first.len_utf8()),
            None => break,
        };
        (indent, line) = (indent + width, &line[length..]);
    }
    (indent, line)
}

/// Whether a line is empty, or a rule.
pub fn is_blank(line: &str) -> bool {
    line.is_empty() || line.len() > 2 && line.bytes().all(|byte| byte == b'-' || byte == b'=')
}

/// A line of the status that git puts in the editor as a comment, and that was left in: `#<tab>modified:   a.py`
pub fn is_status_comment(line: &str) -> bool {
    line.strip_prefix('#')
        .is_some_and(|rest| (rest.starts_with('\t') || rest.starts_with("  ")) && is_labelled(rest.trim_start()))
}

/// The total that ends git's diffstat: `3 files changed, …`
pub fn is_diffstat_total(line: &str) -> bool {
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < line.len() && (rest.starts_with(" file changed") || rest.starts_with(" files changed"))
}

/// What follows a bullet, number or letter. Prose wraps before a plus sign too, so that is a bullet only where a list is likely.
pub fn bullet(line: &str, list_likely: bool) -> Option<&str> {
    match line.as_bytes() {
        [b'A'..=b'H', b'.' | b')', b' ' | b'\t', ..] => Some(line[2..].trim_start()),
        [b'+', ..] if !list_likely => None,
        _ => markdown::item(line),
    }
}

/// The level and the words of `## Title`. A line that is bold from end to end has the lowest rank.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    if let Some((level, words)) = markdown::heading(line) {
        return Some((level.into(), words));
    }
    let bold = line.strip_prefix("**")?.trim_end_matches(':').strip_suffix("**")?;
    (!bold.contains("**")).then_some((usize::MAX, line))
}

/// Whether a line begins with a few words and a colon.
pub fn is_labelled(line: &str) -> bool {
    let Some(colon) = line.bytes().take(40).position(|byte| byte == b':') else { return false };
    let (label, rest) = (&line[..colon], &line[colon + 1..]);
    label.split(' ').count() <= 4
        && !label.contains(['.', ',', '`'])
        && (rest.is_empty() || rest.starts_with([' ', '*']))
}

/// Whether a line is a path or an address, alone or with a description. In `columns`, anything may follow it.
pub fn is_bare_entry(line: &str, columns: bool) -> bool {
    let mut words = line.split_whitespace();
    // `git status --short` puts a letter first.
    let first = words.next().filter(|word| !matches!(*word, "A" | "M" | "D")).or_else(|| words.next());
    let Some(first) = first.filter(|it| it.contains(['.', '/']) && !it.ends_with(['.', ',']) && !it.contains("://"))
    else {
        return false;
    };
    columns || first.ends_with(':') || words.next().is_none_or(|next| next.starts_with(['(', '-', '—', '|', '→', '=']))
}
