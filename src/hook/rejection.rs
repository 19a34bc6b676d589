//! What a hook says after its findings: the commands and the trailer with which to go on.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::engine::WAIVER_TRAILER;
use crate::engine::correction::Replacement;
use crate::model::inert::is_control;
use crate::model::wording::{counted, grouped, one_line, some_of};
use crate::model::{Audit, Id, Severity};
use crate::output::terminal::{BOLD, paint, plain, shell_word};
use crate::output::text;

/// The most findings that a hook prints of each severity.
const MOST_FINDINGS: usize = 10;
/// The most paths that a command spells out.
const MOST_PATHS: usize = 12;

/// The findings that a hook has printed, and those that it has held back.
#[derive(Default)]
pub struct Findings {
    errors: usize,
    warnings: usize,
    /// The rules behind the errors.
    rules: BTreeSet<&'static str>,
    /// Whether any error is about state or a secret.
    sensitive: bool,
    /// The number of commits with errors.
    commits: usize,
    /// The oldest of them, with its first parent.
    oldest: Option<(Id, Option<Id>)>,
}

impl Findings {
    /// Prints the errors and warnings of a commit.
    pub fn print(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        for finding in &audit.findings {
            let count = match finding.severity {
                Severity::Error => {
                    self.rules.insert(finding.rule);
                    self.sensitive |= finding.is_sensitive();
                    &mut self.errors
                }
                Severity::Warning => &mut self.warnings,
                Severity::Note => continue,
            };
            *count += 1;
            if *count <= MOST_FINDINGS {
                writeln!(out, "{}\n", text::finding(&audit.commit, finding))?;
            }
        }
        if audit.worst() == Some(Severity::Error) {
            self.commits += 1;
            self.oldest = Some((audit.commit.id, audit.commit.parents.first().copied()));
        }
        Ok(())
    }

    /// Counts what was held back, and names what was left unchecked: `examples`, out of `unchecked` items.
    pub fn finish(&self, out: &mut dyn Write, unchecked: usize, examples: &[String]) -> io::Result<()> {
        for (count, noun) in [(self.errors, "more error"), (self.warnings, "more warning")] {
            if count > MOST_FINDINGS {
                writeln!(out, "… and {}\n", counted(count - MOST_FINDINGS, noun))?;
            }
        }
        let shown = &examples[..examples.len().min(3)];
        shown.iter().try_for_each(|item| writeln!(out, "git-audit left unchecked: {}", plain(item)))?;
        if unchecked > shown.len() {
            writeln!(out, "git-audit left unchecked: {} more", grouped(unchecked - shown.len()))?;
        }
        Ok(())
    }

    pub fn blocks(&self) -> bool {
        self.errors > 0
    }

    /// The trailers that would waive the errors. Whoever is in a hurry takes what is offered, so this comes last,
    /// and not at all beside state or a secret.
    pub fn waiver(&self, out: &mut dyn Write, config: &Config) -> io::Result<()> {
        if config.forbid_waiver_trailers || self.sensitive {
            return Ok(());
        }
        let trailers: Vec<String> =
            self.rules.iter().map(|rule| format!("{WAIVER_TRAILER}: {rule} <reason>")).collect();
        step(out, "Only if the finding is wrong, end the message with a blank line and:", &trailers.join("\n    "))
    }

    /// How to fix the commits of a push that ends at `tips`.
    pub fn rewrite(&self, out: &mut dyn Write, tips: &[Id]) -> io::Result<()> {
        let command = match self.oldest {
            Some((id, _)) if self.commits == 1 && tips == [id] => "git commit --amend".to_owned(),
            Some((_, Some(parent))) => format!("git rebase -i {}", parent.short()),
            _ => "git rebase -i --root".to_owned(),
        };
        let (errors, commits) = (counted(self.errors, "error"), counted(self.commits, "commit"));
        step(out, &format!("git-audit stopped the push: {errors} in {commits}. To fix that, on the branch:"), &command)
    }
}

/// Why `git restore --staged` is not enough.
#[derive(Clone, Copy)]
pub enum Restaging {
    /// `git commit --all` stages the paths itself.
    All,
    /// `git commit PATH` does.
    Paths,
}

/// Paths to take out of a commit.
pub struct Unstage {
    pub paths: Vec<String>,
    /// The commit or tree to restore them from, where that is not HEAD.
    pub source: Option<Id>,
    /// Whether the user stands below the root of the work tree.
    pub in_subfolder: bool,
    pub restaging: Option<Restaging>,
    /// The file that holds [`Unstage::listing`].
    pub list: Option<PathBuf>,
}

impl Unstage {
    fn pathspecs(&self) -> impl Iterator<Item = String> {
        self.paths.iter().map(|path| crate::model::inert::pathspec(path, self.in_subfolder))
    }

    /// The content of a file for `--pathspec-from-file`, where the paths are too many or too odd for a command line.
    pub fn listing(&self) -> Option<String> {
        let needed = self.paths.len() > MOST_PATHS || self.paths.iter().any(|path| path.contains(is_control));
        needed.then(|| self.pathspecs().map(|pathspec| pathspec + "\0").collect())
    }

    pub fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut words = vec!["git restore --staged".to_owned()];
        words.extend(self.source.map(|source| format!("--source={source}")));
        match &self.list {
            Some(list) => words.push(format!("--pathspec-file-nul --pathspec-from-file={}", shell_path(list))),
            None => {
                words.extend(self.paths.iter().any(|path| path.starts_with('-')).then(|| "--".to_owned()));
                words.extend(self.pathspecs().map(|pathspec| shell_word(&pathspec)));
            }
        }
        let (first, then) = match self.restaging {
            Some(Restaging::All) => ("git add --update && ", " (and then commit without --all)"),
            Some(Restaging::Paths) => ("", " (and then do not name them to git commit)"),
            None => ("", ""),
        };
        let purpose = format!("To keep {} out of the commit{then}:", counted(self.paths.len(), "file"));
        step(out, &purpose, &format!("{first}{}", words.join(" ")))
    }
}

/// Why a warning has stopped the commit.
pub fn stopped_once(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "A warning stops a commit once. Fix what it says; if it is wrong, make the same commit again.")
}

/// The command that commits a saved message. `args` repeat the options of the first try, where they are known.
pub fn retry(out: &mut dyn Write, saved: &Path, args: &[String], options_unknown: bool) -> io::Result<()> {
    let again = if options_unknown { "; repeat any --amend, --all or paths" } else { "" };
    let purpose = format!("Nothing was committed. To reuse the saved message (without -e, no editor opens{again}):");
    step(out, &purpose, &commit_again(saved, args))
}

/// The command that commits the message with its corrections.
pub fn corrected(out: &mut dyn Write, made: &[Replacement], saved: &Path, args: &[String]) -> io::Result<()> {
    let made = some_of(&made.iter().map(replacement).collect::<Vec<_>>(), 5);
    step(out, &format!("To use the corrected message ({}):", plain(&made)), &commit_again(saved, args))
}

/// `line 3: 12 -> 3`.
pub fn replacement(Replacement { line, old, new }: &Replacement) -> String {
    format!("line {line}: {} -> {}", one_line(old, 60), one_line(new, 60))
}

fn commit_again(saved: &Path, args: &[String]) -> String {
    let args: String = args.iter().map(|arg| format!(" {}", shell_word(arg))).collect();
    format!("git commit -e -F {}{args}", shell_path(saved))
}

fn step(out: &mut dyn Write, purpose: &str, command: &str) -> io::Result<()> {
    writeln!(out, "{purpose}\n    {}", paint(BOLD, command))
}

fn shell_path(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
