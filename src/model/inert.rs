//! Escapes a repository's text for a terminal or Markdown. Each function takes one line at most.

/// Whether a character can move the cursor, break the line or reorder the text around it.
pub fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// The text with all that could be markup, or become a link by itself, behind a backslash.
/// A table cell must have its bars escaped too.
pub fn escaped(text: &str) -> String {
    let start = text.len() - text.trim_start().len();
    let after_number = text.len() - text[start..].trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut escaped = String::with_capacity(text.len() + 8);
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let acts = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '~' | '$' | '{' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '#' | '-' | '+' | '/' => at == start,
            '!' => after.is_empty(),
            ':' => after.starts_with("//"),
            '.' | ')' => (at == after_number && at > start) || before.ends_with("www"),
            _ => false,
        };
        escaped.extend(acts.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// The text with a word joiner after each `@` that begins a word. Bots that answer to a mention read the raw
/// comment, and take no notice of code spans.
pub fn without_mentions(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for c in text.chars() {
        let mentions = c == '@' && !result.ends_with(char::is_alphanumeric);
        result.extend([c].into_iter().chain(mentions.then_some('\u{2060}')));
    }
    result
}

/// A code span, fenced by more backticks than the text holds in a row.
pub fn code_span(text: &str) -> String {
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    let pad = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// An address with nothing in it that would end a link.
pub fn destination(url: &str) -> String {
    url.replace('(', "%28").replace(')', "%29").replace('|', "%7C")
}

/// The text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let bare = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-+=:,./@".contains(c));
    if bare { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// A path from the root as git's commands take it, whatever it holds and wherever the user is.
pub fn pathspec(path: &str, in_subfolder: bool) -> String {
    match path {
        _ if path.starts_with(':') || path.contains(['*', '?', '[', '\\']) => format!(":(top,literal){path}"),
        _ if in_subfolder => format!(":/:{path}"),
        _ => path.to_owned(),
    }
}
