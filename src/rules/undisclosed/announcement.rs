//! How far a message lets a reader expect that files go.

use crate::model::Commit;
use crate::rules::mentions::Mentions;

/// Words that say that something goes, each without its final `e`.
const REMOVAL: &str = "remov delet drop purg prun retir untrack decommission deprecat obsolet replac migrat rewrit \
    rewrote consolidat mov relocat revert nuk rid teardown sunset archiv eliminat supersed unvendor excis wipe wiped \
    uninstall scrap ditch cull clean rm cruft rip";

/// Words that, at the start of a subject, say that the commit is about putting an end to something.
const ENDING: &str = "remov delet drop purg prun retir untrack decommission nuk sunset archiv scrap ditch kill rip";

/// Words that, in a subject, may come with deletions.
const CHANGE: &str = "renam merg split extract flatten inlin unif kill strip tear simplif dedup dedupe deduplicat \
    convert switch tidy trim slim discard abandon destroy gitignor ignor combin fold collaps dead unused goodbye bye \
    reset gone del port cut instead upgrad reduc disabl use repositor repo";

/// Words that, in a subject, let any file go.
const UPHEAVAL: &str = "refactor reorganis reorganiz reorg restructur undo rollback revert overhaul revamp rework \
    redesign rebrand regenerat vendor unvendor squash streamlin organis organiz rewrit rewrote migrat cleanup cruft \
    initial";

/// What a removal is said of when it takes files.
const BULK: &str = "file folder directory directories dir everything all stuff old legacy obsolete outdated stale \
    deprecated support asset image doc documentation test example sample script module package plugin submodule \
    source artifact junk translation repo repository project";

/// How words of removal begin in other languages that use this alphabet.
const FOREIGN: [&str; 12] = [
    "entfern",
    "lösch",
    "gelösch",
    "supprim",
    "suppression",
    "borra",
    "eliminar",
    "eliminad",
    "verwijder",
    "rimoss",
    "usun",
    "apaga",
];

/// What is removed from within a file.
const TRIFLES: &str = "typo variable line comment whitespace print parameter argument field label annotation \
    semicolon statement import button constant";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Announcement {
    None,
    /// The body speaks of removing something, which may or may not be these files.
    InBody,
    /// So does the subject.
    InSubject,
    /// The subject is about removing files, or about an upheaval.
    Sweeping,
}

fn has_form(text: &Mentions, stems: &str) -> bool {
    text.any_form(&stems.split_whitespace().collect::<Vec<_>>())
}

fn has_word(text: &Mentions, words: &str) -> bool {
    words.split_whitespace().any(|word| text.word(word))
}

fn removes(text: &Mentions) -> bool {
    has_form(text, REMOVAL)
        || [
            "no longer",
            "in favor",
            "in favour",
            "stop tracking",
            "no callers",
            "they go",
            "go away",
            "goes away",
            "are gone",
            "is gone",
        ]
        .iter()
        .any(|words| text.spells(words))
}

impl Announcement {
    /// `description` is the subject without its type and scope.
    pub fn of(commit: &Commit, description: &str) -> Self {
        let leads = has_form(&Mentions::new(description.split(' ').next().unwrap_or_default()), ENDING);
        let subject = Mentions::new(commit.subject());
        let trifle = has_word(&subject, TRIFLES) && !subject.any_word(&["file", "folder", "directory"]);
        let in_subject = removes(&subject) || has_form(&subject, CHANGE);
        let denies = |sentence: &str| {
            sentence.split_whitespace().take(4).any(|word| {
                matches!(word.to_ascii_lowercase().as_str(), "no" | "not" | "nothing" | "never" | "doesn't")
            })
        };
        let said: Vec<&str> = commit
            .message
            .split(['\n', ';'])
            .flat_map(|line| line.split(". "))
            .filter(|sentence| !denies(sentence) || sentence.contains("longer"))
            .collect();
        // There is no telling what a message in another language announces.
        let letters = || commit.subject().chars().filter(|c| c.is_alphabetic());
        let foreign = 5 * letters().filter(|c| !c.is_ascii()).count() > letters().count() || subject.any_stem(&FOREIGN);
        match () {
            () if foreign => Self::Sweeping,
            () if !trifle
                && (leads
                    || has_form(&subject, UPHEAVAL)
                    || [
                        "clean up",
                        "no more",
                        "start over",
                        "starting over",
                        "start again",
                        "starting again",
                        "from scratch",
                        "fresh start",
                    ]
                    .iter()
                    .any(|words| subject.spells(words))
                    || in_subject && has_word(&subject, BULK)) =>
            {
                Self::Sweeping
            }
            () if in_subject && !trifle => Self::InSubject,
            () if in_subject || removes(&Mentions::new(&said.join("\n"))) => Self::InBody,
            () => Self::None,
        }
    }
}
