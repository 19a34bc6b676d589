//! References to issues, and whether each closes, updates or only mentions its issue.

mod id;
mod keyword;

use self::id::{Candidate, Shape};
use self::keyword::{Keyword, Weight, keyword, limits, qualifies_a_noun, withdraws};
use super::lexicon::Sense::*;
use super::lexicon::{Senses, senses};
use super::subject::{borrowed, is_unfinished, undone_steps};
use super::text::{Block, Sentence, Text};
use super::token::Token;
use super::words::{Words, aside};
use crate::model::{IssueAction, IssueKind, IssueRef, Subject};

/// In characters. Most hashes of beads are this short, and most English words that end a compound are longer.
const SHORT_HASH: usize = 4;
/// Prefixes that one message may teach by using them after a keyword.
const MOST_LEARNED: usize = 4;

/// The words before "#7" that name no other numbered thing.
fn introduces_a_number() -> Senses {
    PullRequest | Preposition | And | Or | Revert | Replace | Filler
}

struct Reader<'a> {
    /// The prefixes of ids that are configured, or that the message has shown.
    prefixes: Vec<&'a str>,
    /// Whether the message numbers other things with `#`: pipelines, checks, steps.
    numbers_things: bool,
}

impl Reader<'_> {
    /// Whether something that looks like an id is one, where it stands. The less its shape says, the more the words
    /// around it must.
    fn accepts(
        &self,
        id: &Candidate<'_>,
        weight: Option<Weight>,
        sentence: Sentence<'_>,
        before: Words<'_>,
        rest: Words<'_>,
    ) -> bool {
        let configured = self.prefixes.iter().any(|prefix| prefix.eq_ignore_ascii_case(id.prefix));
        let known = || configured || senses(id.prefix).has(BeadsName);
        let (term, label) = (weight >= Some(Weight::Term), weight == Some(Weight::Label));
        let ends = rest.at_pause() || rest.starts(And | Slash);
        let enclosed = before.ends(OpenParen | OpenBracket) && rest.starts(CloseParen | CloseBracket | Comma);
        let in_subject = sentence.block == Block::Subject;
        let placed =
            || enclosed || in_subject && (before.is_empty() || sentence.opens_with(sentence.words.skip(before.len())));
        // A small number there is a count, as in "attempt #2".
        let ends_subject =
            in_subject && (rest.is_empty() || aside(rest).is_ok()) && id.number.or(id.suffix.parse().ok()) >= Some(100);
        let short = id.suffix.len() <= SHORT_HASH;
        let keyword_opens =
            || before.since(Mark | And).only(Closing | Referring | IssueNoun | This | ChangeNoun | Filler);
        // A folder's name may have capitals and many hyphens, but so may a title or a branch.
        let odd = id.prefix.contains(char::is_uppercase) || id.prefix.matches('-').count() > 2;
        match id.shape {
            Shape::Sure => true,
            Shape::Number if weight.is_some() || enclosed && in_subject && rest.len() == 1 => true,
            Shape::Number | Shape::Key if ends_subject && !sentence.text.has(NumberedThing) => true,
            Shape::Number => {
                !self.numbers_things
                    && (placed() || before.ends(introduces_a_number() | Comma | Colon) || sentence.words.len() == 1)
            }
            Shape::Placeholder => {
                label || weight.is_some() && before.len() == 1 && before.starts(Closing) && rest.len() <= 1
            }
            Shape::Key => weight.is_some() || known() || placed() || senses(id.prefix).has(IssueNoun),
            Shape::Mixed | Shape::Digits if known() => true,
            Shape::Mixed if odd => weight.is_some() && ends,
            _ if odd && !configured => label && short && ends && id.shape != Shape::Compound,
            Shape::Mixed => {
                let is_version = id.suffix.len() == SHORT_HASH && id.suffix.ends_with(|c: char| c.is_ascii_digit());
                term || ends && weight.is_some() || enclosed && short && id.suffix.len() >= 3 && !is_version
            }
            Shape::Digits => label || term && (ends || before.ends(BeadsName)),
            Shape::Letters if configured => short || term,
            Shape::Letters if known() => label || short && (enclosed || weight.is_some() && (ends || term)),
            Shape::Letters if short => term && ends && keyword_opens() || before.ends(BeadsName),
            Shape::Letters => label && rest.is_empty() && id.prefix.len() <= SHORT_HASH,
            Shape::Compound => configured && term || label && known(),
        }
    }

    /// Whether `input` may begin with an id that needs no keyword. Most hyphenated words are ruled out here.
    fn may_stand_alone(&self, before: Words<'_>, input: Words<'_>) -> bool {
        input.starts(Digit | GitHubShort)
            || input.starts(Dotted) && input[0].text.contains("://")
            || before.ends(OpenParen | OpenBracket | BeadsName)
            || !self.prefixes.is_empty()
    }

    /// `issue = [ keyword ], issue-id, { [ aside ], separator, issue-id }`
    fn sentence(&self, sentence: Sentence<'_>, found: &mut Vec<IssueRef>) {
        // `words` begins anew after each issue that is closed, so that "closes #1 closes #2" is two statements.
        let (mut words, mut input) = (sentence.words, sentence.words);
        let (mut governing, mut trailer) = (heading(sentence), None);
        while !input.is_empty() {
            let of_interest = Joined | Digit | GitHubShort | Closing | Referring | See | IssueNoun;
            let before = sentence.words.before(input);
            if governing.is_none() && !input.starts(of_interest) {
                input = input.skip(input.until(of_interest).len());
            } else if !input.starts(of_interest) {
                // In "Closes #1, tracker #2" the second is an issue too, though not the first one's equal.
                let named = before.ends(Comma | And) && input.get(1).is_some_and(|next| next.text.starts_with('#'));
                let mention = |it| Keyword { action: IssueAction::Mentions, ..it };
                (governing, input) = (governing.filter(|_| named).map(mention), input.skip(1));
            } else if let Ok((rest, next)) = keyword(sentence, words.before(input), input) {
                trailer =
                    trailer.or(Some(next).filter(|it| it.weight == Weight::Label && it.action == IssueAction::Updates));
                (governing, input) = (Some(next), rest);
            } else if (governing.is_some() || self.may_stand_alone(before, input))
                && let Ok((rest, id)) = id::parse(input, &self.prefixes)
                // Every id in a `Refs:` trailer is referred to, whatever words stand between.
                && let keyword = governing.or(trailer.filter(|_| id.shape == Shape::Mixed))
                && self.accepts(&id, keyword.map(|it| it.weight), sentence, before, rest)
            {
                // In `[#7](https://…/7)` the address repeats the id.
                let is_target =
                    id.kind == IssueKind::Url && id.number.is_some() && before.short_of(OpenParen).ends(CloseBracket);
                if !is_target || found.last().is_none_or(|last| last.number != id.number) {
                    found.push(reference(sentence, &id, keyword, before, rest));
                }
                words = if found.last().is_some_and(IssueRef::closes) { rest } else { words };
                governing = keyword.map(|it| Keyword { weight: it.weight.max(Weight::Term), ..it });
                input = if governing.is_some() { next_member(rest) } else { rest };
            } else {
                (governing, input) = (None, input.skip(1));
            }
        }
    }

    fn all(&self, text: &Text<'_>) -> Vec<IssueRef> {
        let mut found = Vec::new();
        // An address alone on its line is often indented.
        let is_read = |it: &Sentence<'_>| {
            it.block != Block::Verbatim || it.words.len() == 1 && it.words[0].text.starts_with("http")
        };
        text.with(Joined | Digit).filter(is_read).for_each(|sentence| self.sentence(sentence, &mut found));
        found
    }
}

/// Where the next member of a list would begin, past a remark that holds no reference of its own.
fn next_member(rest: Words<'_>) -> Words<'_> {
    let rest = rest.past(CloseBracket);
    let may_be_id = |word: &Token<'_>| word.is(Joined) && word.is(Digit) && !word.text.contains("://");
    let remark =
        aside(rest).ok().filter(|(_, remark)| !remark.iter().any(may_be_id) && !remark.has(Closing | Referring));
    remark.map_or(rest, |(after, _)| after).past(Comma | Slash | And | Or).past(IssueNoun | OpenBracket)
}

/// The keyword that is the label of an item's list: "Closes:", "Related issues:".
fn heading(sentence: Sentence<'_>) -> Option<Keyword<'_>> {
    let lead = sentence.lead().filter(|_| sentence.opens && (1..=4).contains(&sentence.label().len()))?;
    let places = lead.words.places(Closing | Referring | IssueNoun);
    let mut keywords = places.filter_map(|(before, input)| keyword(lead, before, input).ok());
    let (_, keyword) = keywords.find(|(rest, _)| rest.is_empty())?;
    // "Critical fixes:" heads a list of anything, and an unticked box closes nothing.
    let most = if lead.words.len() > 2 && lead.has(Fix) { Weight::Everyday } else { Weight::Term };
    let action = if sentence.stance.happened() { keyword.action } else { IssueAction::Mentions };
    Some(Keyword { weight: keyword.weight.min(most), action, ..keyword })
}

fn reference(
    sentence: Sentence<'_>,
    id: &Candidate<'_>,
    keyword: Option<Keyword<'_>>,
    before: Words<'_>,
    rest: Words<'_>,
) -> IssueRef {
    let source = sentence.text.source;
    let verb = keyword.and_then(|it| it.verb);
    let partial = keyword.is_some_and(|it| it.partial) || limits(rest);
    let possessive = source[id.at.range().end..].starts_with("'s");
    let action = match keyword.map_or(IssueAction::Mentions, |it| it.action) {
        _ if id.kind == IssueKind::Placeholder || possessive || rest.starts(Question) => IssueAction::Mentions,
        IssueAction::Closes if verb.is_some_and(|verb| withdraws(verb, rest)) => IssueAction::Mentions,
        // A forge closes "fix #41 typo" all the same.
        IssueAction::Closes
            if matches!(id.kind, IssueKind::Beads | IssueKind::Jira)
                && verb.is_some_and(|verb| qualifies_a_noun(verb, rest)) =>
        {
            IssueAction::Updates
        }
        action => action,
    };
    let implements = action == IssueAction::Closes && verb.is_some_and(|verb| verb.is(Implement));
    IssueRef {
        id: source[id.at.range()].to_owned(),
        action: if implements { IssueAction::Updates } else { action },
        kind: id.kind,
        repository: id.repository.map(str::to_owned),
        number: id.number,
        negated: keyword.is_some_and(|it| it.negated),
        partial,
        implements: implements && !partial,
        keyword: before.short_of(Colon).last().filter(|last| last.is(Closing)).map(|last| last.text.to_owned()),
        at: id.at,
    }
}

/// A closing reference to the issue with this id, where the id comes from a command line or a forge.
pub fn closed(id: &str, prefixes: &[String]) -> Option<IssueRef> {
    let (text, prefixes) = (Text::new(id), Vec::from_iter(prefixes.iter().map(|it| it.trim_end_matches('-'))));
    let sentence = text.sentences().next()?;
    let (rest, id) = id::parse(sentence.words, &prefixes).ok()?;
    Some(IssueRef { action: IssueAction::Closes, ..reference(sentence, &id, None, Words::default(), rest) })
}

pub fn parse(text: &Text<'_>, subject: &Subject, prefixes: &[String]) -> Vec<IssueRef> {
    let numbers_a_thing = |(before, rest): (Words<'_>, Words<'_>)| {
        let of_issues = introduces_a_number() | GitHubShort | Closing | Referring | See | IssueNoun;
        rest[0].text.starts_with('#') && before.ends(Plain) && !before.ends(of_issues)
    };
    let mut reader = Reader {
        prefixes: prefixes.iter().map(|prefix| prefix.trim_end_matches('-')).collect(),
        numbers_things: text.has(NumberedThing)
            || text.with(Digit).any(|it| it.words.places(Digit).any(numbers_a_thing)),
    };
    let mut found = reader.all(text);
    // An id that a keyword vouches for shows the tracker's prefix, and so the other ids in the message.
    let is_named = |issue: &&IssueRef| matches!(issue.kind, IssueKind::Beads | IssueKind::Jira);
    let vouched = found.iter().filter(is_named).filter(|issue| issue.action != IssueAction::Mentions);
    for (prefix, _) in vouched.filter_map(|issue| text.source[issue.at.range()].rsplit_once('-')) {
        let is_new = !reader.prefixes.contains(&prefix) && !senses(prefix).has(BeadsName);
        if is_new && reader.prefixes.len() < prefixes.len() + MOST_LEARNED {
            reader.prefixes.push(prefix);
        }
    }
    if reader.prefixes.len() > prefixes.len() {
        found = reader.all(text);
    }
    if found.iter().any(|issue| issue.action != IssueAction::Mentions) {
        withhold(text, subject, &mut found);
    }
    found
}

/// Takes back what another commit's subject or an undone step says, and what unfinished work would close.
fn withhold(text: &Text<'_>, subject: &Subject, found: &mut [IssueRef]) {
    let (borrowed, undone) = (borrowed(text, subject), undone_steps(text));
    let unfinished = is_unfinished(text) || subject.autosquash;
    for issue in found {
        let at = issue.at.range().start;
        let step = undone.get(undone.partition_point(|step| step.end <= at));
        if borrowed.contains(&at) || step.is_some_and(|step| step.contains(&at)) {
            (issue.action, issue.implements) = (IssueAction::Mentions, false);
        } else if unfinished && (issue.action == IssueAction::Closes || issue.implements) {
            (issue.action, issue.partial, issue.implements) = (IssueAction::Updates, true, false);
        }
    }
}
