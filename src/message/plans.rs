//! The counts of Terraform plans and applies, as the programs print them and as people abbreviate them.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::opt;
use nom::multi::many_m_n;

use super::layout::RECORD;
use super::lexicon::Sense::{self, *};
use super::lexicon::{Senses, senses};
use super::text::{Block, Sentence, Text};
use super::token::{Token, digits};
use super::words::{NO_MATCH, Parsed, Words, aside, plain_but, some, token};
use crate::model::{At, Plan, Stage, Tally};

const ACTIONS: [Sense; 5] = [PlanAdd, PlanChange, PlanDestroy, PlanImport, PlanForget];
/// Tokens before the counts that may say what they are of.
const CONTEXT: usize = 24;
/// Sentences with "no changes" that are read. Each may take a search for a trailer.
const MOST_IDLE: usize = 300;

/// One count.
#[derive(Clone, Copy)]
struct Part {
    number: u64,
    /// The senses of its verb.
    verb: Senses,
    /// "3 to add".
    planned: bool,
}

/// Adds a count, unless its action has one already.
fn extend(parts: &mut Vec<Part>, next: Part) -> bool {
    let is_new = |action: &Sense| next.verb.has(*action) && !parts.iter().any(|part| part.verb.has(*action));
    let is_new = ACTIONS.iter().any(is_new);
    parts.extend(is_new.then_some(next));
    is_new
}

/// `part = number, { word }, [ To, [ Be ] ], PlanAction, [ InPlace ] | PlanAction, ( ":" | "=" ), number`
fn part(input: Words<'_>) -> Parsed<'_, Part> {
    let amount = || token(|token| digits(token.text));
    let adjectives = plain_but(3, PlanAction | To | And | Of | CountedElsewhere);
    let number_first = (amount(), adjectives, opt((To, opt(Be))), PlanAction, opt(InPlace))
        .map(|(number, _, to, verb, _)| Part { number, verb: verb.senses, planned: to.is_some() });
    let spaced = (PlanAction, Colon | Equals, amount()).map(|(verb, _, number)| Part {
        number,
        verb: verb.senses,
        planned: false,
    });
    let joined = token(|token| {
        let (verb, number) = token.text.split_once('=')?;
        Some(Part { number: digits(number)?, verb: senses(verb), planned: false }).filter(|it| it.verb.has(PlanAction))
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
        let action = ACTIONS["+~-".find(word.chars().next()?)?];
        Some(Part { number: digits(&word[1..])?, verb: action | PlanOwnWord, planned: false })
    };
    let group = token(move |token| token.text.split('/').map(signed).collect::<Option<Vec<_>>>());
    let (rest, groups) = many_m_n(1, 3, (opt(Comma | Slash), group).map(|(_, group)| group)).parse(input)?;
    Some((rest, groups.concat())).filter(|(_, parts)| parts.len() == 3).ok_or(NO_MATCH)
}

/// Adds the counts that open the next items of the same list, and gives the place of the last.
fn listed_parts(sentence: Sentence<'_>, parts: &mut Vec<Part>) -> Option<At> {
    let items = sentence.later().take(20).take_while(|next| next.block == Block::Item);
    let siblings = items.filter(|item| item.opens && item.label().at() == sentence.label().at());
    let parsed = siblings.map_while(|item| part(item.words).ok().map(|(rest, part)| (item.words.before(rest), part)));
    parsed.take_while(|(_, part)| extend(parts, *part)).last().map(|(words, _)| words.at())
}

fn tally(parts: &[Part]) -> Tally {
    let [add, change, destroy, import, forget] =
        ACTIONS.map(|action| parts.iter().find(|part| part.verb.has(action)).map(|part| part.number));
    Tally { add, change, destroy, import, forget }
}

/// Whether counts are Terraform's and not, say, a sync job's "3 created, 1 deleted".
fn is_terraform(parts: &[Part], context: Words<'_>, text: &Text<'_>) -> bool {
    let staged = context.has(PlanStage | Resource | Terraform);
    let label = context.short_of(Colon);
    let labelled =
        context.ends(Colon) && (label.ends(PlanStage) || label.ends(Resource) && label.has(Destroy | Applying));
    let own_words = parts.iter().all(|part| part.verb.has(PlanOwnWord));
    if let [only] = parts {
        return labelled && own_words && (only.planned || only.verb.has(Past));
    }
    parts.iter().any(|part| part.verb.has(Destroy))
        || own_words && (staged || parts.iter().all(|part| part.planned))
        || staged && (labelled || text.has(Terraform))
}

/// `stage = PreImportPlan | PostImportPlan | Planning | Applying`; the nearest counts, and else the tense.
fn stage(parts: &[Part], context: Words<'_>) -> Stage {
    let nearest = |any: Senses| context.iter().rfind(|token| token.is(any));
    let planned = parts.iter().any(|part| part.planned);
    let applied = match nearest(Senses::from(PlanStage)) {
        _ if parts.is_empty() => false,
        Some(word) if word.is(Applying) => !planned || context.ends(Colon) && context.len() <= 3,
        Some(word) if word.is(Planning) => false,
        _ => !planned && parts.iter().all(|part| part.verb.has(Past)),
    };
    match nearest(PreImportPlan | PostImportPlan) {
        _ if applied => Stage::Apply,
        Some(word) if word.is(PreImportPlan) => Stage::PreImport,
        Some(_) => Stage::PostImport,
        None => Stage::Plan,
    }
}

/// "Expected: 0 to add, …" says what a reader should see, not what happened.
fn is_expectation(sentence: Sentence<'_>, context: Words<'_>, rest: Words<'_>) -> bool {
    let wishes = |words: Words<'_>| words.iter().any(|token| token.is(Wish) && !token.is(AsExpected));
    let shows_a_fault = |label: Sentence<'_>| label.words.len() <= 5 && label.has(ReproduceLabel);
    wishes(context)
        || rest.starts(Expect)
        || sentence.label().len() <= 6 && wishes(sentence.label())
        || sentence.block == Block::Item && sentence.labels().any(shows_a_fault)
}

/// `stack = path | "[", name, "]" | "(", name, ")" | ( For | In | On | To ), name | name, ( ":" | PlanStage | Stack )`
fn stack(words: Words<'_>) -> Option<&str> {
    let is_name = |token: &Token<'_>| {
        let of_the_run = PlanStage | Terraform | Resource | Stack | OtherRun | Determiner | Preposition | Be | Filler;
        token.text.starts_with(char::is_alphabetic) && !token.is(of_the_run) && !token.text.contains("://")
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

/// The plan with these counts, or with none for "No changes".
fn plan(sentence: Sentence<'_>, context: Words<'_>, parts: &[Part], at: At) -> Plan {
    let stage = stage(parts, context);
    let zero = Tally { add: Some(0), change: Some(0), destroy: Some(0), ..Tally::default() };
    // Only a short label is about the plan alone.
    let mut labels = sentence.labels().map(|label| label.words).filter(|label| label.len() <= 6);
    Plan {
        stage,
        tally: if parts.is_empty() { zero } else { tally(parts) },
        aside: matches!(stage, Stage::Plan | Stage::Apply) && (context.has(OtherRun) || !sentence.stance.happened()),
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
    if line.has(PlanStage) && line.has(Colon) { line } else { before }.tail(CONTEXT)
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
    for (before, _) in sentence.words.places(Digit | PlanAction) {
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
        if is_terraform(&parts, context, sentence.text) && !is_expectation(sentence, context, rest) {
            plans.push(plan(sentence, context, &parts, at));
        }
    }
}

/// Whether the message names Terraform, or a trailer shows that it ran. Bare words are then about its plan.
fn is_about_terraform(text: &Text<'_>) -> bool {
    let mut runs = text.source.lines().filter_map(|line| line.strip_prefix(RECORD)?.strip_prefix(' '));
    text.has(Terraform) || runs.any(|fields| matches!(fields.split(' ').nth(2), Some("plan" | "apply")))
}

/// `idle = NoChanges, ".", "Your", PlanMatches | Planning, { word }, NoChanges`
fn idle(sentence: Sentence<'_>) -> Option<Plan> {
    sentence.words.places(NoChanges | CleanPlan).find_map(|(before, input)| {
        let (rest, _) = (NoChanges | CleanPlan).parse(input).ok()?;
        let context = context(sentence, before).since(Conjunction | Semicolon);
        let printed = input.starts(CleanPlan) && !sentence.has(NotTerraformPlan) && is_about_terraform(sentence.text)
            || sentence.has(PlanMatches)
            || sentence.later().next().is_some_and(|next| next.has(PlanMatches));
        let of_a_plan = context.has(Planning | PreImportPlan | PostImportPlan)
            && !context.has(NotTerraformPlan)
            && (context.len() <= 6 || sentence.text.has(Terraform | Applying | Stack));
        let alone = before.is_empty() && sentence.words.len() <= 3 && is_about_terraform(sentence.text);
        // "No changes to the schema" is about something else.
        let whole = rest.at_pause() || rest.starts(And | After | Conjunction);
        let stated = !input[0].stance.negated && !before.has(Condition) && !is_expectation(sentence, context, rest);
        (stated && whole && (printed || of_a_plan || alone))
            .then(|| plan(sentence, context, &[], input.before(rest).at()))
    })
}

pub fn parse(text: &Text<'_>) -> Vec<Plan> {
    let mut plans = Vec::new();
    text.with(Digit).for_each(|sentence| counted(sentence, &mut plans));
    plans.extend(text.with(NoChanges | CleanPlan).take(MOST_IDLE).filter_map(idle));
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
