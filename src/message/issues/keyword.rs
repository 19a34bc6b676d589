//! The words around an id that say what a commit does to the issue.
//!
//! An issue is closed only by a plain statement that this commit does it. Other talk of a fix updates or mentions it.

use nom::Parser;
use nom::combinator::{not, opt};

use crate::message::lexicon::Sense::*;
use crate::message::text::{Block, Sentence};
use crate::message::token::Token;
use crate::message::words::{NO_MATCH, Parsed, Words, any_of, but, some};
use crate::model::IssueAction;

/// Words before a verb within which a negation or a doubt is about that verb.
const NEAR: usize = 4;

/// The words that govern a reference, and those after it in the same list.
#[derive(Clone, Copy)]
pub struct Keyword<'a> {
    pub action: IssueAction,
    pub negated: bool,
    pub partial: bool,
    pub weight: Weight,
    pub verb: Option<&'a Token<'a>>,
}

/// How sure a keyword makes it that an id follows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// An everyday verb: fix, update, see.
    Everyday,
    /// A word that is mostly said of issues: closes, refs, ticket.
    Term,
    /// A trailer.
    Label,
}

/// `keyword = ( Closing | Referring | See | IssueNoun ), [ ":" ], { IssueNoun }`
///
/// The action of "implements" is that of a closing verb here, since it takes as plain a statement.
pub fn keyword<'a>(sentence: Sentence<'_>, before: Words<'_>, input: Words<'a>) -> Parsed<'a, Keyword<'a>> {
    let fillers = some(4, IssueNoun | Colon | OpenBracket | Article);
    let (rest, (verb, fillers)) = (opt(Closing | Referring | See), fillers).parse(input)?;
    let mention = Keyword { action: IssueAction::Mentions, negated: false, partial: false, weight: Weight::Term, verb };
    let Some(verb) = verb else {
        let trailer = Keyword { action: IssueAction::Updates, weight: Weight::Label, ..mention };
        let labels = fillers.has(Colon) && before.tail(1).only(Mark);
        return if input.starts(IssueNoun) {
            Ok((rest, if labels { trailer } else { mention }))
        } else {
            Err(NO_MATCH)
        };
    };
    // "fix:" is the type of a subject.
    let is_type = verb.is(Fix) && !verb.is(Third | Past);
    let labels = fillers.has(Colon) && before.len() <= 1 && !is_type;
    let weight = match verb.is(EverydayKeyword) && !fillers.has(IssueNoun) {
        _ if labels => Weight::Label,
        true => Weight::Everyday,
        false => Weight::Term,
    };
    let clause = before.since(Mark | Conjunction | And);
    let negated = verb.stance.negated && clause.tail(NEAR).has(Negation);
    let partial = clause.tail(NEAR).has(Doubt);
    let quoted = verb.is(Code | Quoted);
    let supposed = !partial && clause.has(Modal | Later | Example) || before.head(2).has(Later);
    let closes = verb.is(Closing | Implement);
    let action = match closes {
        _ if verb.is(See) || negated || quoted || supposed || is_noun(clause, verb) => IssueAction::Mentions,
        true if is_off_topic(sentence, verb, before, weight) => IssueAction::Mentions,
        true if !partial && is_plain(sentence, before, verb) => IssueAction::Closes,
        _ => IssueAction::Updates,
    };
    Ok((rest, Keyword { action, negated, partial, weight, verb: Some(verb) }))
}

/// "The earlier fix #3" is a noun, and "to fix #3" a verb.
fn is_noun(clause: Words<'_>, verb: &Token<'_>) -> bool {
    verb.is(Fix | Modify)
        && !verb.is(Third | Past | Gerund)
        && clause.ends(Determiner | Preposition | See | Past | OtherChange)
        && !clause.ends(To | This)
}

/// Whether a sentence is a plan, a question or of other work. A closing footer is none, though it falls under the last heading.
fn is_off_topic(sentence: Sentence<'_>, verb: &Token<'_>, before: Words<'_>, weight: Weight) -> bool {
    let is_footer = sentence.block == Block::Paragraph
        && !sentence.words.ends(Question)
        && (weight == Weight::Label || verb.is(Third) && (before.is_empty() || !sentence.stance.elsewhere));
    !is_footer && !sentence.stance.happened()
}

/// Whether the words before a closing verb make this commit the one that does it.
///
/// ```text
/// plain = [ { word }, pause ], [ This, [ ChangeNoun ] | It | Author ], { Filler }, Closing    (* "This fixes" *)
///       | edit, ( ",", Relative | To | ), Closing                            (* "Round totals to fix" *)
/// ```
fn is_plain(sentence: Sentence<'_>, before: Words<'_>, verb: &Token<'_>) -> bool {
    let clause = before.since(Mark | Conjunction | And).short_of(Filler | Affirming);
    let earlier = before.short_of(Filler | Affirming).before(clause);
    // An infinitive takes its mood from a verb that may stand far before it: "We must retry, and fix #3".
    let is_aim = before.has(Modal | Intent) || before.len() <= 3 && before.has(Next);
    if !verb.is(Third | Past) && is_aim
        || clause.has(OtherChange | Intent)
        || earlier.ends(And) && earlier.has(OtherChange)
    {
        return false;
    }
    let statement = sentence.statement();
    let tells_an_edit = statement.starts(Edit)
        || sentence.block == Block::Subject && !statement.starts(Determiner | Revert | ChangeNoun | Digit);
    let of_this = clause.starts(This) && clause.ends(ChangeNoun) && !clause.has(Relative | Preposition);
    match clause.last() {
        _ if of_this || clause.only(This | ChangeNoun | It | Author | IssueNoun | Filler | Both | Symbol) => true,
        Some(last) if last.is(Relative) => clause.len() == 1 && (tells_an_edit || sentence.words.starts(This)),
        Some(last) if last.is(To) => statement.starts(Edit) && clause.len() > 2,
        // With no punctuation: "Round totals fixes #3".
        Some(last) => {
            tells_an_edit && clause.len() > 1 && !last.is(Preposition | Be | Condition) && !clause.has(Relative)
        }
        None => true,
    }
}

/// Whether the words after a reference limit it: "(partial)", "in part", "part 2".
pub fn limits(rest: Words<'_>) -> bool {
    let rest = rest.past(OpenParen | OpenBracket | Dash | Comma).past(Conjunction | Only);
    rest.starts_as(any_of!(but(Doubt, Verb | Modal | Referring), (Portion, Digit, not(Colon))))
}

/// Whether the words after a reference show that this commit does not close it after all: "fix #3 later", "fixed #3
/// upstream", "closing #3 takes time", "fixes #2, and #3 is next".
pub fn withdraws(verb: &Token<'_>, rest: Words<'_>) -> bool {
    let is_subject = rest.starts(Be | Modal | Intent | Yet)
        || verb.is(Gerund) && rest.starts(Plain) && !rest.starts(Preposition | And);
    // "Fix #3 when the list is empty" says when the fault shows.
    let waits = rest.starts(Condition | After) && !verb.is(Third | Past) && !verb.is(Fix);
    let adverbial = rest.until(Mark).head(3);
    is_subject
        || waits
        || adverbial.starts(Preposition) && adverbial.has(Later | OtherChange)
        || adverbial.len() == 1 && adverbial.has(Later | OtherChange)
}

/// Whether the id before these words only says which thing is fixed: "fix OPS-41 runbook typo".
pub fn qualifies_a_noun(verb: &Token<'_>, rest: Words<'_>) -> bool {
    let goes_on = Preposition | And | Or | Conjunction | Condition | Relative | Determiner | Filler;
    let is_noun = |next: &Token<'_>| {
        next.line == verb.line && next.is(Plain) && !next.is(goes_on | Capital | Closing | Referring | See)
    };
    verb.is(Fix) && rest.first().is_some_and(is_noun)
}
