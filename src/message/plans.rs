//! The counts of Terraform plans and applies, as the programs print them and as people abbreviate them.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{not, opt};
use nom::multi::many_m_n;

use super::layout::RECORD;
use super::lexicon::Sense::*;
use super::lexicon::{Senses, senses};
use super::stance::Stance;
use super::text::{Block, Sentence, Text};
use super::token::{Token, digits};
use super::words::{NO_MATCH, Parsed, Words, any_of, aside, but, number, pause, plain_but, some, soon, token};
use crate::model::{At, Plan, Stage, Tally};

/// Tokens before the counts that may say what they are of.
const CONTEXT: usize = 24;
/// Sentences with "no changes" that are read. Each may take a search for a trailer.
const MOST_IDLE: usize = 300;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Counted {
    Adds,
    Changes,
    Destroys,
    Imports,
    Forgets,
}

/// One count.
#[derive(Clone, Copy)]
struct Part {
    number: u64,
    counted: Counted,
    /// The senses of its verb.
    verb: Senses,
    /// "3 to add".
    planned: bool,
}

/// The words for what a plan does to a resource.
fn actions() -> Senses {
    PlanWord | Add | Modify | InPlace | Remove
}

impl Part {
    fn new(number: u64, verb: Senses, planned: bool) -> Option<Self> {
        let counted = match verb.has(actions()).then_some(verb)? {
            verb if verb.has(Modify | InPlace) => Counted::Changes,
            verb if verb.has(Destroy | Remove) => Counted::Destroys,
            verb if verb.has(Importing) => Counted::Imports,
            verb if verb.has(Add) || !verb.has(Verb) => Counted::Adds,
            _ => Counted::Forgets,
        };
        Some(Self { number, counted, verb, planned })
    }
}

/// Adds a count, unless its action has one already.
fn extend(parts: &mut Vec<Part>, next: Part) -> bool {
    let is_new = parts.iter().all(|part| part.counted != next.counted);
    parts.extend(is_new.then_some(next));
    is_new
}

/// ```text
/// part = number, { word }, [ To, [ Be ] ], action      "3 to add", "2 buckets created", "3 in-place updates"
///      | action, ( ":" | "=" ), number                 "add: 3", "destroy=0"
/// ```
fn part(input: Words<'_>) -> Parsed<'_, Part> {
    let adjectives = plain_but(3, actions() | To | And | Of | FileNoun | LineUnit | Test | IssueNoun);
    let in_place = alt(((InPlace, opt(Modify)).map(|it| it.1), (Modify, InPlace).map(|it| Some(it.0))));
    let action = alt((
        in_place.map(|verb| verb.map_or(Senses::default(), |verb| verb.senses) | InPlace | PlanWord),
        actions().map(|verb| verb.senses),
    ));
    let number_first = (number, adjectives, opt((To, opt(Be))), action)
        .map_opt(|(number, _, to, verb)| Part::new(number, verb, to.is_some()));
    let spaced = (actions(), Colon | Equals, number).map_opt(|(verb, _, number)| Part::new(number, verb.senses, false));
    let joined = token(|token| {
        let (verb, number) = token.text.split_once('=')?;
        Part::new(digits(number)?, senses(verb), false)
    });
    alt((number_first, spaced, joined)).parse(input)
}

/// `counts = part, { [ aside ], [ separator ], part }`, with each action once.
fn counts(input: Words<'_>) -> Parsed<'_, Vec<Part>> {
    let (mut rest, first) = part(input)?;
    let mut parts = vec![first];
    while let Ok((more, (_, _, next))) = (opt(aside), some(2, Comma | Slash | Semicolon | And | Bar), part).parse(rest)
        && extend(&mut parts, next)
    {
        rest = more;
    }
    Ok((rest, parts))
}

/// `signs = "+", number, "~", number, "-", number`
fn signs(input: Words<'_>) -> Parsed<'_, Vec<Part>> {
    let signed = |word: &str| {
        let action = [Add, Modify, Destroy]["+~-".find(word.chars().next()?)?];
        Part::new(digits(&word[1..])?, action | PlanWord, false)
    };
    let group = token(move |token| token.text.split('/').map(signed).collect::<Option<Vec<_>>>());
    let (rest, groups) = many_m_n(1, 3, (opt(Comma | Slash), group).map(|(_, group)| group)).parse(input)?;
    let mut parts = Vec::new();
    let are_distinct = groups.concat().into_iter().all(|part| extend(&mut parts, part));
    Some((rest, parts)).filter(|(_, parts)| are_distinct && parts.len() == 3).ok_or(NO_MATCH)
}

/// Adds the counts that open the next items of the same list, and gives the place of the last.
fn listed_parts(sentence: Sentence<'_>, parts: &mut Vec<Part>) -> Option<At> {
    let items = sentence.later().take(20).take_while(|next| next.block == Block::Item);
    let siblings = items.filter(|item| item.opens && item.label().at() == sentence.label().at());
    let parsed = siblings.map_while(|item| part(item.words).ok().map(|(rest, part)| (item.words.before(rest), part)));
    parsed.take_while(|(_, part)| extend(parts, *part)).last().map(|(words, _)| words.at())
}

fn tally(parts: &[Part]) -> Tally {
    use Counted::*;
    let [add, change, destroy, import, forget] = [Adds, Changes, Destroys, Imports, Forgets]
        .map(|counted| parts.iter().find(|part| part.counted == counted).map(|part| part.number));
    Tally { add, change, destroy, import, forget }
}

/// Whether counts are Terraform's and not, say, a sync job's "3 created, 1 deleted".
///
/// One count needs a plan right before it: "Plan verified: 2 destroys", "tofu plan shows 1 change."
fn is_terraform(parts: &[Part], context: Words<'_>, rest: Words<'_>, text: &Text<'_>) -> bool {
    let staged = context.has(PlanStage | Resource | Terraform);
    let introduced =
        context.ends_as((but(PlanStage, OtherPlan), some(4, Plain | Colon | Equals | Dash | Arrow | OpenParen)));
    let labelled = context.ends(Colon) && (introduced || context.ends_as((Destroy, soon(2, Colon, Resource), Colon)));
    let own_words = parts.iter().all(|part| part.verb.has(PlanWord));
    if let [only] = parts {
        let is_typical = only.planned || only.verb.has(InPlace | Destroy);
        return own_words && labelled && (is_typical || only.verb.has(Past))
            || introduced
                && context.has(Planning)
                && (only.verb.has(InPlace | Destroy) || text.has(Terraform) && (is_typical || rest.at_pause()));
    }
    parts.iter().any(|part| part.verb.has(Destroy))
        || own_words && (staged || parts.iter().all(|part| part.planned))
        || staged && (labelled || text.has(Terraform))
}

/// `stage = ImportStage | Planning | Applying`; the nearest counts, and else the tense.
fn stage(parts: &[Part], context: Words<'_>) -> Stage {
    let nearest = |stage| context.iter().rfind(|token| token.is(stage) && !token.continues);
    let planned = parts.iter().any(|part| part.planned);
    let applied = match nearest(PlanStage) {
        _ if parts.is_empty() => false,
        Some(word) if word.is(Applying) => !planned || context.ends(Colon) && context.len() <= 3,
        Some(word) if word.is(Planning) => false,
        _ => !planned && parts.iter().all(|part| part.verb.has(Past)),
    };
    match nearest(ImportStage) {
        _ if applied => Stage::Apply,
        Some(word) if word.has_part(Before) => Stage::PreImport,
        Some(_) => Stage::PostImport,
        None => Stage::Plan,
    }
}

/// "Expected: 0 to add, …" says what a reader should see, not what happened.
fn is_expectation(sentence: Sentence<'_>, context: Words<'_>, rest: Words<'_>) -> bool {
    let wishes = |words: Words<'_>| words.holds(but(Modal, Affirming | PlanOutput));
    let is_to_do = |label: Sentence<'_>| label.words.len() <= 5 && label.has(PlanLabel);
    wishes(context)
        || rest.starts_as((opt(Be), but(Modal, Affirming)))
        || sentence.label().len() <= 6 && wishes(sentence.label())
        || sentence.block == Block::Item && sentence.labels().any(is_to_do)
}

/// `stack = path | "[", name, "]" | "(", name, ")" | ( For | In | On | To ), name | name, ( ":" | PlanStage | Stack )`
fn stack(words: Words<'_>) -> Option<&str> {
    let is_name = |token: &Token<'_>| {
        let of_the_run =
            PlanStage | Terraform | Resource | Stack | other_run() | Determiner | Preposition | Be | Filler;
        token.text.starts_with(char::is_alphabetic)
            && !token.is(of_the_run)
            && !token.has_part(Applying)
            && !token.text.contains("://")
    };
    let names = || words.places(Plain | Digit | Dotted | Joined).filter(|(_, rest)| is_name(&rest[0]));
    let set_off = |(before, rest): &(Words<'_>, Words<'_>)| {
        let next = rest.skip(1);
        before.ends(OpenBracket | OpenParen) && next.starts(CloseBracket | CloseParen)
            || before.ends(For | In | On | To | Stack) && next.at_pause()
            || before.only(Mark | Symbol) && (next.at_pause() || next.starts(PlanStage | Terraform))
            || next.starts(Stack)
    };
    let path = names().find(|(_, rest)| rest[0].text.contains('/'));
    path.or_else(|| names().find(set_off)).map(|(_, rest)| rest.0[0].text.trim_end_matches('/'))
}

/// The words that place a plan or an apply beside the one that the commit is about.
fn other_run() -> Senses {
    AfterApply | Before | After | OtherChange | Each | Further
}

/// Whether counts are of another run: "Before:", "every plan shows", "(was 3 to add)", "the plan was showing".
fn is_aside(sentence: Sentence<'_>, context: Words<'_>) -> bool {
    let is_of_old = context.has(Was) && !context.holds((Planning, Was, not(Gerund)));
    // What Terraform prints above its counts is in the future tense, and supposes nothing.
    let is_printed = sentence.labels().chain([sentence]).any(|it| it.has(PlanOutput));
    let stance = Stance { supposed: sentence.stance.supposed && !is_printed, ..sentence.stance };
    is_of_old || !stance.happened() || context.iter().any(|word| word.is(other_run()) || word.has_part(Before))
}

/// The plan with these counts, or with none for "No changes".
fn plan(sentence: Sentence<'_>, context: Words<'_>, parts: &[Part], at: At) -> Plan {
    let stage = stage(parts, context);
    let zero = Tally { add: Some(0), change: Some(0), destroy: Some(0), ..Tally::default() };
    // Only a short label is about the plan alone.
    let mut labels = sentence.labels().map(|label| label.words).filter(|label| label.len() <= 6);
    Plan {
        stage,
        tally: if parts.is_empty() { zero } else { tally(parts) },
        aside: matches!(stage, Stage::Plan | Stage::Apply) && is_aside(sentence, context),
        vague: false,
        no_changes: parts.is_empty(),
        post_apply: stage != Stage::Apply && context.has(AfterApply),
        stack: stack(context).or_else(|| labels.find_map(stack)).map(str::to_owned),
        at,
    }
}

/// The words before counts: on their line if that names a stage, or else in their sentence, or else in their label.
fn context<'a>(sentence: Sentence<'a>, before: Words<'a>) -> Words<'a> {
    let Some(last) = before.last() else { return sentence.label().tail(CONTEXT) };
    let line = before.skip(before.partition_point(|token| token.line < last.line));
    if line.has(PlanStage) && line.has(Colon | Equals) { line } else { before }.tail(CONTEXT)
}

/// `plan = [ stage, { word } ], ( counts | signs )`
fn counted(sentence: Sentence<'_>, plans: &mut Vec<Plan>) {
    // Pasted output wraps, so a verbatim statement may run on into the next line.
    let wraps = sentence.block == Block::Verbatim && !sentence.words.ends(Stop);
    let reach = sentence
        .later()
        .next()
        .filter(|next| wraps && !next.opens)
        .map_or(sentence.words, |next| sentence.through(next));
    for (before, _) in sentence.words.places(actions() | Digit | Numeral) {
        let input = reach.skip(before.len());
        if plans.last().is_some_and(|last| input[0].start < last.at.span.1) {
            continue;
        }
        let Ok((rest, mut parts)) = alt((counts, signs)).parse(input) else { continue };
        let mut at = input.before(rest).at();
        if before.is_empty() && parts.len() == 1 && sentence.block == Block::Item {
            at.span.1 = listed_parts(sentence, &mut parts).unwrap_or(at).span.1;
        }
        let context = context(sentence, before);
        let is_idle = parts.len() == 1 && input.starts(NoChanges);
        if !is_idle && is_terraform(&parts, context, rest, sentence.text) && !is_expectation(sentence, context, rest) {
            plans.push(plan(sentence, context, &parts, at));
        }
    }
}

/// Whether the message names Terraform, or a trailer shows that it ran. Bare words are then about its plan.
fn is_about_terraform(text: &Text<'_>) -> bool {
    let mut runs = text.source.lines().filter_map(|line| line.strip_prefix(RECORD)?.strip_prefix(' '));
    text.has(Terraform) || runs.any(|fields| matches!(fields.split(' ').nth(2), Some("plan" | "apply")))
}

/// Whether the word that `rest` follows plainly says that a plan has nothing to do.
///
/// ```text
/// idle = NoChanges, ".", "Your", PlanOutput                          as Terraform prints it
///      | PlanStage, { word }, NoChanges                              "tofu plan confirms a no-op"
///      | Planning, { Be | Filler }, Clean                            "the plan is clean"
///      | ( NoChanges | Clean ), { word }, Planning                   "an empty plan", "no drift on the next plan"
/// ```
fn is_idle(sentence: Sentence<'_>, before: Words<'_>, word: &Token<'_>, rest: Words<'_>) -> bool {
    let context = context(sentence, before).since(Conjunction | Semicolon);
    let terraform = || is_about_terraform(sentence.text);
    let of_this_plan = |words: Words<'_>| words.holds(but(Planning | ImportStage, OtherPlan));
    // "No changes to the schema" and "for the replica" are about a part, unlike "in production".
    let ends = rest.starts_as(any_of!(pause, And | After | Conjunction | Be)) || rest.starts(Needed) && terraform();
    let whole = (For | On | In, soon(2, Mark, All | Each | Environment | This));
    let is_placed = rest.starts_as(any_of!(With, whole)) && context.last_clause().has(Planning);
    let plan_follows =
        any_of!(Planning, (On | In | Origin | After | Condition, soon(2, Mark, Planning)), (Terraform, Planning));
    match word.is(Clean) {
        _ if rest.starts_as(plan_follows) => of_this_plan(rest.head(4)) && (word.is(NoChanges) || terraform()),
        true => {
            (ends || is_placed)
                && !word.is(Filler)
                && before.ends_as((but(Planning, OtherPlan), some(2, Be | Filler | Colon)))
                && terraform()
        }
        false if of_this_plan(context) => {
            let is_label = context.len() <= 6 || context.ends_as((Colon, Planning, Colon));
            (ends || is_placed) && (is_label || sentence.text.has(Terraform | Applying | Stack))
        }
        false => {
            let is_printed = sentence.has(PlanOutput) || sentence.later().next().is_some_and(|it| it.has(PlanOutput));
            let is_alone = before.is_empty() && sentence.words.len() <= 3;
            ends && (is_printed || (is_alone || context.last_clause().has(Applying)) && terraform())
        }
    }
}

/// Whether it says so in words that may also mean less: that the plan did not fail, or left one part alone.
///
/// ```text
/// vague = Planning, { Showing | Be | Filler | All }, Clean           "the stack plans cleanly", "the plan runs clean"
///       | ( Terraform | Planning ), { Filler }, Showing, NoChanges   "Terraform reports no changes in the north"
///       | NoChanges, Preposition, { word }, Planning                 "no changes to the Terraform plan"
///       | "no-op", Preposition, Terraform                            "a no-op for Terraform"
/// ```
fn is_vaguely_idle(sentence: Sentence<'_>, before: Words<'_>, word: &Token<'_>, rest: Words<'_>) -> bool {
    let (text, plan) = (sentence.text, || but(Planning, OtherPlan));
    let is_of_infrastructure = text.has(Terraform | Applying | Stack | Importing);
    if word.is(Clean) {
        return rest.starts_as(any_of!(pause, And | Conjunction | Preposition | Filler | Exception | Next))
            && before.ends_as((plan(), some(3, Showing | Be | Filler | All)))
            && (is_of_infrastructure || before.ends(Showing));
    }
    let is_shown = before.ends_as((any_of!(Terraform, plan()), some(1, Filler), Showing, opt(Article)));
    let of_a_part = rest.starts(To | For) && !rest.starts_as((To | For, soon(2, Mark, Resource | Environment)));
    is_shown && !of_a_part && is_of_infrastructure
        || text.has(Terraform) && rest.starts_as((Preposition, soon(2, Mark, plan())))
        || before.ends(Article) && rest.starts_as((In | For | Origin, Terraform))
}

fn idle(sentence: Sentence<'_>) -> Option<Plan> {
    sentence.words.places(NoChanges | Clean).find_map(|(before, input)| {
        let (rest, word) = (NoChanges | Clean).parse(input).ok().filter(|(_, word)| !word.continues)?;
        let vague = !is_idle(sentence, before, word, rest);
        if vague && !input.before(rest).has(Planning) && !is_vaguely_idle(sentence, before, word, rest) {
            return None;
        }
        let context = context(sentence, before).since(Conjunction | Semicolon);
        // Beside counts, "0 changes" is one of them, and "clean" says that they are the expected ones.
        let is_counted = word.is(Digit | Clean) && (before.holds(part) || rest.holds(part));
        let is_awaited = before.has(Condition) || before.last_clause().holds((Pending, After));
        let is_stated = !(is_counted || word.stance.negated || is_awaited || is_expectation(sentence, context, rest));
        let plan = plan(sentence, context, &[], input.before(rest).at());
        is_stated.then_some(Plan { vague, aside: plan.aside || vague, ..plan })
    })
}

pub fn parse(text: &Text<'_>) -> Vec<Plan> {
    let mut plans = Vec::new();
    text.with(Digit | Numeral).for_each(|sentence| counted(sentence, &mut plans));
    plans.extend(text.with(NoChanges | Clean).take(MOST_IDLE).filter_map(idle));
    plans.sort_by_key(|plan| plan.at.span);
    // "No changes" after an apply shows that the apply left nothing to do.
    let mut applied = false;
    for plan in &mut plans {
        plan.post_apply |= applied && plan.no_changes;
        plan.aside |= plan.post_apply && plan.stage == Stage::Plan;
        applied |= plan.stage == Stage::Apply;
    }
    plans
}
