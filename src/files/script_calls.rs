//! How a line of a shell script, a Makefile or a CI job uses a script.

use super::language;
use crate::model::path::{components, file_name};

/// What a line does with a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScriptUse {
    /// It runs it as a command, which takes the executable bit.
    Called,
    /// It reads it with `.` or `source`.
    Sourced,
    /// It hands it to an interpreter.
    Interpreted,
}

/// The words after which a command begins.
const BEFORE_COMMAND: &[&str] =
    &["run:", "script:", "entry:", "RUN", "&&", "||", "if", "!", "then", "do", "else", "exec", "sudo", "time"];

/// Whether the lines of a file may be commands for a shell.
pub fn may_hold_commands(path: &str) -> bool {
    let holds = |name| ["Shell", "Make", "YAML", "Dockerfile"].contains(&name);
    language(path).map_or(!file_name(path).contains('.'), |it| holds(it.name)) || file_name(path) == "package.json"
}

/// The program that the `#!` line of a script names.
pub fn interpreter(script: &[u8]) -> Option<&str> {
    let line = str::from_utf8(script.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?).ok()?;
    line.split_whitespace().map(file_name).rfind(|word| !word.starts_with('-'))
}

/// Whether a line may give the script its executable bit.
pub fn may_change_mode(line: &str, script: &str) -> bool {
    let may_be_it =
        |word: &str| word == "-R" || word.contains(file_name(script)) || file_name(word).contains(['*', '$', '{']);
    line.split_once("chmod").is_some_and(|(_, arguments)| arguments.split_whitespace().any(may_be_it))
}

/// What `line` does with the `script`, which is for `interpreter`. `above` is the line before it.
pub fn script_use(above: &str, line: &str, script: &str, interpreter: &str) -> Option<ScriptUse> {
    let words = line.split([' ', '\t', '"', '\'', '`']).filter(|word| !word.is_empty());
    let words: Vec<&str> = words.take_while(|word| !word.starts_with('#')).collect();
    let at = words.iter().position(|word| file_name(word.trim_end_matches([';', ')'])) == file_name(script))?;
    let (before, written, after) = (&words[..at], words[at].trim_start_matches('@'), &words[at + 1..]);
    let folders = components(written).collect::<Vec<_>>().into_iter().rev().skip(1);
    let folders = folders.take_while(|name| !name.contains(['$', '}', ')']) && !name.ends_with('.'));
    folders.zip(script.rsplit('/').skip(1).chain([""])).all(|(written, real)| written == real).then_some(())?;
    match before.iter().rfind(|word| **word == "-" || !word.starts_with('-')).map(|word| file_name(word)) {
        Some("." | "source") => Some(ScriptUse::Sourced),
        Some(word) if [interpreter, "sh", "bash"].contains(&word) => Some(ScriptUse::Interpreted),
        // After `$(cd … && pwd)`, what stands before the path is part of it.
        _ if !written.contains('/') || written.contains('=') || written.starts_with("pwd)") => None,
        Some(word) if BEFORE_COMMAND.contains(&word) => Some(ScriptUse::Called),
        // A script of `package.json`.
        Some(":") => (written.starts_with("./") && written.ends_with(".sh")).then_some(ScriptUse::Called),
        // A path alone may be an item of a list.
        None | Some("-") if !above.ends_with('\\') => {
            let has_arguments = after.first().is_some_and(|word| ![":", ",", "\\", "|", ")"].contains(word));
            (written.starts_with("./") || has_arguments).then_some(ScriptUse::Called)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::ScriptUse::*;

    #[test]
    fn a_call_is_told_from_other_uses() {
        let table = [
            ("      - run: ./ci/pack.sh", Some(Called)),
            ("make && ci/pack.sh", Some(Called)),
            ("\"$ROOT/ci/pack.sh\" --fast", Some(Called)),
            ("  \"pack\": \"./ci/pack.sh\",", Some(Called)),
            ("run: bash -e ./ci/pack.sh", Some(Interpreted)),
            (". \"$HERE/pack.sh\"", Some(Sourced)),
            ("      - 'ci/pack.sh'", None),
            ("run: ./other/pack.sh", None),
            ("shellcheck ./ci/pack.sh", None),
            ("    \"ci/pack.sh\",", None),
            ("LIB=\"$(cd .. && pwd)/ci/pack.sh\"", None),
            ("# ./ci/pack.sh", None),
        ];
        for (line, wanted) in table {
            assert_eq!(super::script_use("", line, "ci/pack.sh", "bash"), wanted, "{line}");
        }
    }
}
