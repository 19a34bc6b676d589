//! What a message is about, for the rules that look for accidents.

use super::Mentions;
use super::lexicon::Sense::*;
use super::lexicon::senses;
use crate::files::paths::generated::Kind;
use crate::model::{Commit, holds_version};

/// A script writes no longer subject.
const LONGEST_ROUTINE: usize = 100;

impl Mentions {
    /// Whether these words say that files of a kind are kept: "vendor the dependencies", "add the binaries".
    pub fn tell_of(&self, kind: Kind) -> bool {
        self.asserts(match kind {
            Kind::Cache | Kind::Dependencies | Kind::Environment => Vendoring,
            Kind::Bytecode => BytecodeWord,
            Kind::BuildOutput => BuildWord,
            Kind::Binary => ProgramWord,
            Kind::Database | Kind::Log | Kind::Capture => SampleWord,
            Kind::Leftover | Kind::Archive => ArchiveWord,
            _ => return false,
        })
    }
}

/// The lines of a message that are not blank and credit nobody.
fn own_lines(commit: &Commit) -> impl Iterator<Item = &str> {
    commit.message.lines().filter(|line| !line.trim().is_empty() && !line.contains("-by: ") && !line.contains("-By: "))
}

/// What is left of a subject without its numbers and its scope, if a script may have written the message.
pub fn routine_of(commit: &Commit) -> Option<String> {
    let subject = commit.subject();
    let is_brief = own_lines(commit).nth(1).is_none() && subject.len() <= LONGEST_ROUTINE && subject.contains(' ');
    // What a release or an update of a dependency touches varies with its content.
    if commit.is_merge()
        || !is_brief
        || subject.split(' ').any(|word| holds_version(word) || senses(word).has(VersionBump | VersionWord | Release))
    {
        return None;
    }
    let words =
        subject.split(' ').map(|word| word.split_once('(').filter(|_| word.ends_with("):")).map_or(word, |it| it.0));
    let routine = words.filter(|word| !word.contains(|c: char| c.is_ascii_digit())).collect::<Vec<_>>().join(" ");
    (!routine.is_empty()).then_some(routine)
}
