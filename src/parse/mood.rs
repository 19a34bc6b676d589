//! Whether words state what this commit does, or speak of the future, the past, a condition or an example.

use super::layout::{Kind, Message, Sentence};
use super::token::Token;
use super::words::{has, is};

/// Whether any token negates.
pub fn negates(tokens: &[Token<'_>]) -> bool {
    let negation = |word: &str| {
        is!(
            word,
            "not" | "never" | "without" | "no" | "nor" | "neither" | "cannot" | "dont" | "doesnt" | "didnt" | "wont"
        )
    };
    tokens.iter().any(|token| negation(token.word) || token.word.ends_with("n't") || token.word.ends_with("n’t"))
}

/// Whether any token puts a statement in the future or under a condition.
pub fn supposes(tokens: &[Token<'_>]) -> bool {
    has!(
        tokens,
        "will"
            | "would"
            | "should"
            | "could"
            | "might"
            | "may"
            | "must"
            | "if"
            | "when"
            | "once"
            | "unless"
            | "until"
            | "todo"
            | "later"
            | "future"
            | "eventually"
            | "expect"
            | "expected"
            | "expects"
            | "expecting"
            | "e.g"
            | "example"
            | "we'll"
            | "i'll"
            | "planned-for"
            | "attempted"
            | "tried"
            | "whenever"
    )
}

/// Whether a label says that what stands under it is not in this commit.
pub fn excludes(label: &[Token<'_>]) -> bool {
    let label = &label[..label.iter().take(12).take_while(|token| token.word != "(").count()];
    let phrase = |pair: &[Token<'_>]| {
        matches!(
            (pair[0].word, pair[1].word),
            (
                "not",
                "in" | "included"
                    | "done"
                    | "covered"
                    | "addressed"
                    | "yet"
                    | "part"
                    | "touched"
                    | "changed"
                    | "modified"
            ) | ("out", "of")
                | ("left", "alone" | "out" | "untouched" | "unchanged")
        )
    };
    label.windows(2).any(phrase)
        || label.len() <= 4 && has!(label, "out-of-scope" | "non-goals" | "excluded" | "exclusions" | "deferred")
}

/// Whether a label introduces something other than the work of this commit.
fn digresses(label: &[Token<'_>]) -> bool {
    let short = label.len() <= 8;
    let introduces = short || label.last().is_some_and(|token| token.word == ":");
    let tail = &label[label.len().saturating_sub(14)..];
    introduces && (excludes(label) || supposes(tail))
        || short
            && has!(
                label,
                "next"
                    | "follow-up"
                    | "follow-ups"
                    | "followup"
                    | "followups"
                    | "remaining"
                    | "planned"
                    | "pending"
                    | "before"
                    | "previously"
                    | "usage"
                    | "examples"
                    | "reproduce"
                    | "repro"
                    | "steps"
                    | "rollback"
                    | "alternatives"
                    | "options"
                    | "conflicts"
                    | "roadmap"
                    | "todos"
                    | "instructions"
                    | "manual"
                    | "manually"
                    | "workaround"
                    | "migration"
            )
}

impl Message<'_> {
    /// Whether a sentence stands under a label such as "Next steps", "To reproduce" or "Not in this change".
    pub fn is_digression(&self, sentence: &Sentence) -> bool {
        sentence.unticked || self.labels(sentence).any(digresses)
    }

    /// Whether it does that, or stands under a label of steps to try, where "edit a.yaml" is no account of the diff.
    pub fn is_not_of_the_diff(&self, sentence: &Sentence) -> bool {
        let instructs = |label: &[Token<'_>]| {
            label.len() <= 6
                && (has!(label[..1], "how" | "to")
                    || has!(label, "testing" | "tested" | "verification" | "verify" | "validation")
                    || has!(label, "test") && has!(label, "plan"))
        };
        self.is_digression(sentence) || self.labels(sentence).any(instructs)
    }

    /// Whether the words at `at` in a sentence are the author's own statement about this commit.
    pub fn asserts(&self, sentence: &Sentence, at: usize) -> bool {
        let tokens = self.words(sentence);
        sentence.kind != Kind::Code
            && tokens[tokens.len() - 1].word != "?"
            && !tokens[at].quoted
            && !supposes(&tokens[..at])
            && !self.is_not_of_the_diff(sentence)
    }
}

/// Where a sentence's statement begins, past a subject's tag and type, a label, and "This commit also".
pub fn opening(kind: Kind, tokens: &[Token<'_>]) -> usize {
    let mut at = 0;
    while tokens.get(at).is_some_and(|token| token.word == "[") {
        at += tokens[at..].iter().position(|token| token.word == "]").map_or(1, |close| close + 1);
    }
    if kind == Kind::Subject
        && let Some(colon) = tokens[at..].iter().take(4).position(|token| token.word == ":")
    {
        at += colon + 1;
    }
    let filler = |token: &Token<'_>| {
        is!(
            token.word,
            "this" | "we" | "i" | "also" | "and" | "now" | "just" | "finally" | "additionally" | "simply" | ","
        ) || !token.word.starts_with(|c: char| c.is_ascii_alphanumeric())
            && !token.word.is_ascii()
            && !token.word.contains(char::is_alphanumeric)
    };
    while let Some(token) = tokens.get(at) {
        let noun = at > 0 && tokens[at - 1].word == "this" && is!(token.word, "commit" | "change" | "pr" | "patch");
        if !filler(token) && !noun {
            break;
        }
        at += 1;
    }
    at
}
