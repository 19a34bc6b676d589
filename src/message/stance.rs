//! Whether words state what this commit does, or deny it, put it off, quote it, or say it of something else.

use std::ops::BitOrAssign;

use super::lexicon::Sense::*;
use super::text::{Block, Setting};
use super::token::Token;
use super::words::Words;

/// Why words may be no statement about this commit. With nothing set, they are asserted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stance {
    /// A negation stands before them in their clause.
    pub negated: bool,
    /// They are a plan, a condition, a question, advice, an example or an unticked task.
    pub supposed: bool,
    /// They stand in quotation marks, or in a verbatim block.
    pub quoted: bool,
    /// They describe other work: upstream's, an earlier state, a bot's summary.
    pub elsewhere: bool,
    /// They tell what was done by hand or to test, which leaves no trace in the diff.
    pub trial: bool,
}

impl Stance {
    /// Whether the author says that the diff does this.
    pub fn is_asserted(self) -> bool {
        self == Self::default()
    }

    /// Whether this was done for this commit, in the diff or by hand. Pasted output counts.
    pub fn happened(self) -> bool {
        !(self.negated || self.supposed || self.elsewhere)
    }
}

impl BitOrAssign for Stance {
    fn bitor_assign(&mut self, more: Self) {
        self.negated |= more.negated;
        self.supposed |= more.supposed;
        self.quoted |= more.quoted;
        self.elsewhere |= more.elsewhere;
        self.trial |= more.trial;
    }
}

/// In tokens. A longer sentence above a list, or one with a full stop, is no label, and may hold a label's word by chance.
const LONGEST_LABEL: usize = 8;

/// Whether a label says that what stands under it is not in this commit.
pub fn excludes(label: Words<'_>) -> bool {
    let label = label.until(OpenParen);
    let is_short = label.len() <= LONGEST_LABEL / 2;
    // In a longer label one word, such as "deferred", describes a noun, and so does a phrase that comes late.
    label.head(LONGEST_LABEL / 2 + 2).iter().any(|word| word.is(ExclusionLabel) && (is_short || word.continues))
}

/// What a label does to the sentences under it.
fn under(label: Words<'_>) -> Stance {
    let short = if label.len() <= LONGEST_LABEL && !label.ends(Stop) { label } else { Words::default() };
    let introduces = !short.is_empty() || label.ends(Colon);
    Stance {
        supposed: introduces && (excludes(label) || label.tail(14).has(Supposition))
            || short.has(PlanLabel)
            || short.starts(To),
        elsewhere: short.has(OtherWorkLabel),
        trial: short.has(TrialLabel),
        ..Stance::default()
    }
}

pub(super) fn begins_clause(previous: &Token<'_>, token: &Token<'_>) -> bool {
    token.is(Mark | Conjunction | And | Condition) || token.is(Quoted) != previous.is(Quoted)
}

/// Gives each sentence and each token its stance.
pub(super) fn assign(tokens: &mut [Token<'_>], settings: &mut [Setting]) {
    let cues = Supposition | ExclusionLabel | PlanLabel | OtherWorkLabel | TrialLabel | To;
    // For each sentence so far, what it would do as a label, together with the labels above it.
    let mut handed_down: Vec<Stance> = Vec::with_capacity(settings.len());
    for setting in settings {
        let words = Words(&tokens[setting.tokens.clone()]);
        let mut inherited = Stance { supposed: setting.stance.supposed, ..Stance::default() };
        setting.lead.into_iter().chain(setting.section).for_each(|label| inherited |= handed_down[label]);
        let is_label = !matches!(setting.block, Block::Subject | Block::Columns) && setting.senses.has(cues);
        let mut as_label = if is_label { under(words) } else { Stance::default() };
        as_label |= inherited;
        handed_down.push(as_label);

        let in_body = setting.block != Block::Subject;
        let inline_label = words.head(4).until(Colon);
        setting.stance |= inherited;
        setting.stance |= Stance {
            supposed: words.ends(Question)
                || in_body && setting.senses.has(Reader)
                || in_body && is_label && words.skip(inline_label.len()).starts(Colon) && under(inline_label).supposed,
            trial: in_body && setting.senses.has(Checked),
            ..Stance::default()
        };
        assign_words(&mut tokens[setting.tokens.clone()], setting.stance);
    }
}

/// A negation reaches to the end of its clause. A supposition reaches to a semicolon, or to the end of the
/// parentheses that hold it.
fn assign_words(tokens: &mut [Token<'_>], sentence: Stance) {
    let (mut negated, mut supposed, mut supposed_outside) = (false, false, false);
    for at in 0..tokens.len() {
        negated &= at > 0 && !begins_clause(&tokens[at - 1], &tokens[at]);
        let token = &mut tokens[at];
        token.stance = Stance { negated, supposed, quoted: token.is(Quoted), ..Stance::default() };
        token.stance |= sentence;
        if token.is(OpenParen) {
            supposed_outside = supposed;
        } else if token.is(CloseParen | Semicolon) {
            supposed = supposed_outside && token.is(CloseParen);
        } else if token.is(Negation | Supposition) && !token.is(Code) {
            negated |= token.is(Negation) && !token.is(Affirming);
            supposed |= token.is(Supposition) && !token.is(Affirming);
        }
    }
}
