//! The command line of the `git commit` or `git merge` that runs the hook.
//!
//! git tells a hook neither `--amend` nor `--cleanup`, so they are read from the process itself.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// Hook managers put git up to five processes above the hook.
const MOST_ANCESTORS: usize = 16;

/// git's own options that take their value as the next argument.
const GLOBAL_WITH_VALUE: [&str; 7] =
    ["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"];

/// An option's name, its letter (a space for none), and whether it needs a value.
type Known = (&'static str, char, bool);

/// The options of `git commit` that take a value or bear on the result.
const COMMIT: &[Known] = &[
    ("all", 'a', false),
    ("allow-empty", ' ', false),
    ("allow-empty-message", ' ', false),
    ("amend", ' ', false),
    ("author", ' ', true),
    ("cleanup", ' ', true),
    ("date", ' ', true),
    ("edit", 'e', false),
    ("file", 'F', true),
    ("fixup", ' ', true),
    ("gpg-sign", 'S', false),
    ("include", 'i', false),
    ("inter-hunk-context", ' ', true),
    ("interactive", ' ', false),
    ("message", 'm', true),
    ("only", 'o', false),
    ("patch", 'p', false),
    ("pathspec-file-nul", ' ', false),
    ("pathspec-from-file", ' ', true),
    ("reedit-message", 'c', true),
    ("reset-author", ' ', false),
    ("reuse-message", 'C', true),
    ("squash", ' ', true),
    ("template", 't', true),
    ("trailer", ' ', true),
    ("unified", 'U', true),
    ("untracked-files", 'u', false),
    ("verbose", 'v', false),
];

/// The same for `git merge`.
const MERGE: &[Known] = &[
    ("cleanup", ' ', true),
    ("edit", 'e', false),
    ("file", 'F', true),
    ("gpg-sign", 'S', false),
    ("into-name", ' ', true),
    ("message", 'm', true),
    ("strategy", 's', true),
    ("strategy-option", 'X', true),
];

/// The options that a second try needs again. The others only shape the message, which is saved.
const REPEATED: [&str; 12] = [
    "all",
    "allow-empty",
    "allow-empty-message",
    "amend",
    "author",
    "date",
    "gpg-sign",
    "include",
    "interactive",
    "only",
    "patch",
    "pathspec-from-file",
];

/// One option as it was given.
#[derive(Debug)]
struct Given {
    name: &'static str,
    negated: bool,
    value: Option<String>,
}

/// A parsed `git commit` or `git merge`.
#[derive(Debug, Default)]
pub struct Invocation {
    /// Whether `git merge` makes the commit itself.
    pub merge: bool,
    options: Vec<Given>,
    paths: Vec<String>,
}

impl Invocation {
    /// The nearest such command among this process's ancestors. `None` where there is no `/proc`.
    pub fn find() -> Option<Self> {
        let mut process = "self".to_owned();
        let mut stat = [0; 128];
        for _ in 0..MOST_ANCESTORS {
            // `pid (name) state parent …`, where the name may hold anything.
            let length = File::open(format!("/proc/{process}/stat")).ok()?.read(&mut stat).ok()?;
            let stat = String::from_utf8_lossy(&stat[..length]);
            let (name, rest) = stat.split_once('(')?.1.rsplit_once(')')?;
            // No other program's arguments are any of the hook's business.
            if ["git", "git-commit", "git-merge"].contains(&name) {
                let line = std::fs::read(format!("/proc/{process}/cmdline")).ok()?;
                if let Some(invocation) = Self::parse(String::from_utf8_lossy(&line).split_terminator('\0')) {
                    return Some(invocation);
                }
            }
            process = rest.split_whitespace().nth(1)?.to_owned();
        }
        None
    }

    fn parse<'a>(mut args: impl Iterator<Item = &'a str>) -> Option<Self> {
        let command = match Path::new(args.next()?).file_name()?.to_str()? {
            "git" => loop {
                match args.next()? {
                    option if GLOBAL_WITH_VALUE.contains(&option) => _ = args.next(),
                    option if option.starts_with('-') => {}
                    command => break command,
                }
            },
            program => program.strip_prefix("git-")?,
        };
        let known = match command {
            "commit" => COMMIT,
            "merge" => MERGE,
            _ => return None,
        };
        let mut invocation = Self { merge: command == "merge", ..Self::default() };
        while let Some(arg) = args.next() {
            match (arg.strip_prefix("--"), arg.strip_prefix('-')) {
                (Some("" | "end-of-options"), _) => invocation.paths.extend(args.by_ref().map(str::to_owned)),
                // `git merge --continue` is a plain `git commit` in the same process.
                (Some(name), _) if invocation.merge && name.len() > 2 && "continue".starts_with(name) => {
                    return Some(Self::default());
                }
                (Some(option), _) => invocation.options.extend(long(known, option, &mut args)),
                (_, Some(letters)) => invocation.options.extend(short(known, letters, &mut args)),
                _ => invocation.paths.push(arg.to_owned()),
            }
        }
        if invocation.merge {
            invocation.paths.clear();
        }
        Some(invocation)
    }

    fn last(&self, name: &str) -> Option<&Given> {
        self.options.iter().rfind(|given| given.name == name)
    }

    /// Whether an option is on or, by `--no-…`, off; `None` if it is not given.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.last(name).map(|given| !given.negated)
    }

    pub fn has(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.last(name)?.value.as_deref()
    }

    pub fn names_paths(&self) -> bool {
        !self.paths.is_empty() || self.has("pathspec-from-file")
    }

    /// Whether git opens the editor. A merge decides that by its terminal, unless it is told.
    pub fn edits(&self) -> Option<bool> {
        let plain_fixup = self.value("fixup").is_some_and(|of| !of.starts_with("amend:") && !of.starts_with("reword:"));
        let given = plain_fixup || ["message", "file", "reuse-message"].iter().any(|name| self.has(name));
        self.flag("edit").or((!self.merge).then_some(!given))
    }

    /// The arguments with which `git commit` makes the same commit from a saved message.
    pub fn repeat(&self) -> Vec<String> {
        let repeated = |given: &&Given| match given.name {
            "reset-author" => self.has("amend"),
            "pathspec-file-nul" => true,
            name => REPEATED.contains(&name),
        };
        let spell = |Given { name, negated, value }: &Given| match value {
            Some(value) => format!("--{name}={value}"),
            None => format!("--{}{name}", if *negated { "no-" } else { "" }),
        };
        let mut args: Vec<String> = self.options.iter().filter(repeated).map(spell).collect();
        match self.value("fixup").and_then(|of| of.split_once(':')) {
            Some(("reword", _)) => args.extend(["--allow-empty".to_owned(), "--only".to_owned()]),
            Some(("amend", _)) => args.push("--allow-empty".to_owned()),
            _ => {}
        }
        if !self.paths.is_empty() {
            args.push("--".to_owned());
            args.extend(self.paths.iter().cloned());
        }
        args
    }
}

/// `name`, `name=value` or `no-name`. git has accepted the line, so an abbreviation fits one option only.
fn long<'a>(known: &[Known], option: &str, rest: &mut impl Iterator<Item = &'a str>) -> Option<Given> {
    let (word, value) = option.split_once('=').map_or((option, None), |(word, value)| (word, Some(value)));
    let (word, negated) = word.strip_prefix("no-").map_or((word, false), |word| (word, true));
    // The table is sorted, so a whole name comes before the names that it begins.
    let &(name, _, needs_value) = known.iter().find(|(name, ..)| name.starts_with(word))?;
    let value = value.or_else(|| if needs_value && !negated { rest.next() } else { None });
    Some(Given { name, negated, value: value.map(str::to_owned) })
}

/// Letters run together, as in `-am text` or `-mtext`.
fn short<'a>(known: &[Known], letters: &str, rest: &mut impl Iterator<Item = &'a str>) -> Vec<Given> {
    let mut options = Vec::new();
    for (at, letter) in letters.char_indices() {
        let Some(&(name, _, needs_value)) = known.iter().find(|known| known.1 == letter) else { continue };
        // These two take a value only if it is attached.
        let takes_value = needs_value || matches!(letter, 'S' | 'u');
        let attached = Some(&letters[at + 1..]).filter(|value| takes_value && !value.is_empty());
        let value = attached.or_else(|| if needs_value { rest.next() } else { None });
        options.push(Given { name, negated: false, value: value.map(str::to_owned) });
        if takes_value {
            break;
        }
    }
    options
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(line.split(' ')).unwrap()
    }

    #[test]
    fn an_amend_is_told_from_its_look_alikes() {
        for line in ["git commit --amend", "/bin/git -C commit -c a=b commit -qm x --amen", "git-commit a --amend"] {
            assert!(parse(line).has("amend"), "{line}");
        }
        for end in ["-m --amend", "-am --amend", "--mess --amend", "-- --amend", "--amend --no-amend", "--all"] {
            assert!(!parse(&format!("git commit {end}")).has("amend"), "{end}");
        }
        assert!(Invocation::parse("git audit hook commit-msg".split(' ')).is_none());
        assert!([COMMIT, MERGE].iter().all(|table| table.is_sorted()));
    }

    #[test]
    fn a_second_try_repeats_all_but_the_message() {
        assert_eq!(parse("git commit -samtext -Skey --author A").repeat(), ["--all", "--gpg-sign=key", "--author=A"]);
        assert_eq!(parse("git commit a -F file --amend -- b").repeat(), ["--amend", "--", "a", "b"]);
        assert!(parse("git merge -s ort side -m text").repeat().is_empty());
    }
}
