//! Cuts a file of HCL down to the statements that say what it declares.
//!
//! Nearly all of a file is the settings of its resources, which say nothing of that and take long to parse.

use memchr::{memchr, memchr_iter, memmem};

use crate::files::{Part, blanked, language_named};

/// The attributes and blocks, directly inside a block, that [`Declarations`](super::Declarations) is made from.
const READ: [&str; 6] = ["count", "for_each", "from", "lifecycle", "source", "to"];

/// The text with only those statements inside its blocks, and each line at its old number. All that stands outside the
/// blocks is kept, so that the parser still refuses what is no HCL. `None` where the structure is unclear.
pub(super) fn skeleton(text: &str) -> Option<String> {
    let code = blanked(language_named("hcl")?, text.as_bytes(), &[Part::Comment, Part::String]);
    // A quotation mark that is left in the code opens a string that never ends.
    (heredocs_are_plain(text, &code) && !code.contains(&b'"')).then_some(())?;
    let (mut kept, mut rest, mut brackets) = (String::new(), 0, Vec::new());
    while let Some(brace) = memchr(b'{', &code[rest..]) {
        kept += &text[rest..=rest + brace];
        rest += brace + 1;
        while *code.get(rest)? != b'}' {
            let statement = &code[rest..rest + statement_length(&code[rest..], &mut brackets)?];
            let words = statement.trim_ascii_start();
            let first = words.split(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte)).next()?;
            if READ.iter().any(|name| name.as_bytes() == first) {
                kept += &text[rest..rest + statement.len()];
            } else {
                kept.extend(memchr_iter(b'\n', statement).map(|_| '\n'));
            }
            rest += statement.len();
        }
    }
    Some(kept + &text[rest..])
}

/// The length up to the end of a line that closes all of its brackets, or up to the brace that closes the block.
/// `awaited` is room for the closing brackets that are due, and is empty before and after.
fn statement_length(code: &[u8], awaited: &mut Vec<u8>) -> Option<usize> {
    for (at, &byte) in code.iter().enumerate() {
        match byte {
            b'\n' if awaited.is_empty() => return Some(at + 1),
            b'}' if awaited.is_empty() => return Some(at),
            b'(' => awaited.push(b')'),
            b'[' => awaited.push(b']'),
            b'{' => awaited.push(b'}'),
            b')' | b']' | b'}' => _ = awaited.pop_if(|due| *due == byte)?,
            _ => {}
        }
    }
    None
}

/// Whether the lexer has taken each `<<` for a heredoc, and has ended it at the next place of its word, on a line that
/// holds no more. Readers of HCL differ on any other.
fn heredocs_are_plain(text: &str, code: &[u8]) -> bool {
    let is_plain = |at: usize| {
        let (opening, rest) = text[at + "<<".len()..].split_once('\n')?;
        let (body, after) = rest.split_once(opening.strip_prefix('-').unwrap_or(opening))?;
        let body = &code[text.len() - rest.len()..][..body.len()];
        let is_closed = code[text.len() - after.len() - 1] != b' ' && after.starts_with('\n');
        Some(is_closed && body.iter().all(u8::is_ascii_whitespace))
    };
    memmem::find_iter(code, "<<").all(|at| is_plain(at) == Some(true))
}

#[cfg(test)]
mod tests {
    use super::skeleton;

    #[test]
    fn only_the_statements_that_are_read_stay_and_keep_their_lines() {
        let text =
            "resource \"a\" \"b\" {\n  tags = {\n    count = \"}\"\n  }\n  count = max(\n1)\n}\nlocals { x = 1 }\n";
        assert_eq!(skeleton(text).unwrap(), "resource \"a\" \"b\" {\n\n\n\n  count = max(\n1)\n}\nlocals {}\n");
        let script = "module \"a\" {\n  script = <<-EOT\n    count = {\n  EOT\n}\n";
        assert_eq!(skeleton(script).unwrap(), "module \"a\" {\n\n\n\n}\n");
    }

    #[test]
    fn a_doubtful_structure_is_left_to_the_parser() {
        for text in [
            "a {\n  b = (\n}\n",
            "a {\n  b = )\n}\n",
            "a {\n  b = (\n}\nc {\n  d = )\n}\n",
            "a {\n  b = \"c\n}\n",
            "a {\n  b = <<end\n  count = 1\n  end\n}\n",
            "a {\n<<<<<<< x\n}",
        ] {
            assert_eq!(skeleton(text), None, "{text}");
        }
    }
}
