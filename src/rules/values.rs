//! "Bump x from A to B" against the changed lines.

use std::rc::Rc;

use super::diff::{describe, is_documentation, is_lock_file};
use super::mentions::Mentions;
use super::{Case, Report, Rule};
use crate::model::wording::one_line;
use crate::model::{Change, Family, Form, LineDiff, Severity, Value};

pub static RULE: Rule = Rule {
    id: "values/mismatch",
    severity: Some(Severity::Warning),
    summary: "\"Bump x to B\" where the diff sets another value.",
    doc: "\
    Upgrade the proxy to 1.252.2                <- the diff goes from 1.124.2 to 1.125.2
    Raise the quota from 12Gi to 16Gi           <- the diff sets 14Gi

The new value is confirmed when an added line has it, with or without a `v`, with more digits (`4.51` for `4.51.0`),
or in other units (`4Gi` for `4096Mi`). It is contradicted only when no changed file has it and the diff puts another
value of the same kind where the message says, or when the subject gives a version and the diff changes no number at all.
Reverts, plans, values changed on a live system and versions pinned by hash are left alone.

Remedy: correct the message, or the value.",
    check: Some(check),
};

/// The most files whose lines are compared.
const MOST_FILES: usize = 60;
/// The same, for words that may not be about the diff at all.
const MOST_FOR_LOOSE: usize = 8;

/// The runs of characters that can be a value.
fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .map(|word| word.trim_matches('.'))
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
}

fn bare(value: &str) -> &str {
    value.trim_start_matches(['v', 'V', '^', '~', '=', '>', '@']).trim_end_matches('%')
}

/// An amount of memory or time in its smallest unit.
fn amount(value: &str) -> Option<f64> {
    let split = value.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(value.len());
    let scale = match value[split..].to_ascii_lowercase().as_str() {
        "" | "s" => 1_u64,
        "min" => 60,
        "h" => 3600,
        "d" => 86_400,
        "k" | "ki" | "kb" | "kib" => 1 << 10,
        "m" | "mi" | "mb" | "mib" => 1 << 20,
        "g" | "gi" | "gb" | "gib" => 1 << 30,
        "t" | "ti" | "tb" | "tib" => 1 << 40,
        _ => return None,
    };
    value[..split].parse::<f64>().ok().map(|number| number * scale as f64)
}

/// Whether a line has the value: as it stands, with more digits, or as the same amount.
fn has(line: &str, value: &str) -> bool {
    let value = bare(value);
    let unit = value.ends_with(|c: char| c.is_ascii_alphabetic());
    let digits = value.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    if !unit && !line.contains(digits) {
        return false;
    }
    let (line, value) = (&line.to_ascii_lowercase(), &value.to_ascii_lowercase());
    let is_hash = value.len() >= 7 && value.bytes().all(|b| b.is_ascii_hexdigit());
    let stands = line.match_indices(value.as_str()).any(|(at, _)| {
        let (before, after) = (line[..at].chars().next_back(), line[at + value.len()..].chars().next());
        // `10.3` is the end of 2025.10.3, but `3` is not.
        let continued = before.is_some_and(|c| c.is_ascii_digit() || c == '.' && !value.contains('.'));
        is_hash || !continued && !after.is_some_and(|c| c.is_ascii_digit())
    });
    stands || unit && amount(value).is_some_and(|wanted| words(line).any(|word| amount(word) == Some(wanted)))
}

/// Whether two values are of one kind: both versions, or both amounts with a unit.
fn alike(written: &str, real: &str) -> bool {
    let dotted = |value: &str| {
        value.starts_with(|c: char| c.is_ascii_digit())
            && (1..=2).contains(&value.matches('.').count())
            && !value.ends_with(|c: char| c.is_ascii_alphabetic())
    };
    let unit = |value: &str| value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').to_ascii_lowercase();
    let plain =
        |value: &str| !value.contains('.') && value.starts_with(|c: char| c.is_ascii_digit()) && value.len() < 7;
    dotted(written.split(['-', '+']).next().unwrap_or(written)) && dotted(real)
        || plain(written) && plain(real) && unit(written) == unit(real)
}

/// A value that the diff replaces: a removed and an added line that differ in it alone.
struct Swap<'a> {
    old: &'a str,
    new: &'a str,
    line: &'a str,
    path: &'a str,
}

fn swaps<'a>(path: &'a str, lines: &'a LineDiff) -> Vec<Swap<'a>> {
    let shape =
        |line: &str| line.split(|c: char| c.is_ascii_digit() || c.is_whitespace() || c == '.').collect::<String>();
    let removed: Vec<(String, &String)> = lines.removed.iter().take(200).map(|line| (shape(line), line)).collect();
    let swap = |line: &'a String| {
        let wanted = shape(line);
        let (_, old) = removed.iter().find(|(shape, _)| *shape == wanted)?;
        let (old, new) = words(old).zip(words(line)).find(|(old, new)| old != new)?;
        Some(Swap { old: bare(old), new: bare(new), line, path })
    };
    // `latest` to `1.2.3`.
    let pin = || match (&lines.removed[..], &lines.added[..]) {
        ([old], [line]) => words(line).find(|word| word.contains('.') && !old.contains(word)).map(|new| Swap {
            old: "no version",
            new: bare(new),
            line,
            path,
        }),
        _ => None,
    };
    let swaps: Vec<_> = lines.added.iter().take(200).filter_map(swap).collect();
    if swaps.is_empty() { pin().into_iter().collect() } else { swaps }
}

fn check(case: &Case<'_>, report: &mut Report) {
    let distinctive = |value: &&Value| {
        value.form > Form::Loose
            || !case.commit.is_merge()
                && (value.to.len() > 2 || value.from.is_some() && value.at.line == case.facts.subject.at.line)
    };
    let mut values = case.at_most(100, "values", case.facts.values.iter().filter(distinctive)).peekable();
    let Some(changes) = values.peek().and_then(|_| case.evidence.changes()) else {
        return values
            .filter(|value| value.form > Form::Loose)
            .for_each(|value| report.doubt(Family::Values, value.at, "the diff cannot be read"));
    };
    let mut files: Vec<&Change> = changes
        .iter()
        .filter(|change| change.new.is_some() && !change.path.ends_with(".enc") && !change.path.ends_with(".jsonl"))
        .collect();
    files.sort_by_cached_key(|change| (is_lock_file(&change.path), is_documentation(&change.path)));
    let mut diffs: Vec<Option<Rc<LineDiff>>> = Vec::new();
    for value in values {
        // A file is compared only until the value turns up, which is mostly in the first.
        let most = if value.form == Form::Loose { MOST_FOR_LOOSE } else { MOST_FILES };
        let sets = files.iter().take(most).enumerate().find_map(|(at, change)| {
            if diffs.len() == at {
                diffs.push(case.evidence.lines(change));
            }
            let lines = diffs[at].as_ref()?;
            let line = lines.added.iter().find(|line| has(line, &value.to))?;
            let from_too = || value.from.as_ref().is_some_and(|from| lines.removed.iter().any(|line| has(line, from)));
            (value.to.len() > 2 || from_too() || value.form > Form::Loose && lines.added.len() < 20)
                .then(|| format!("{} now has `{}`", change.path, one_line(line, 80)))
        });
        match sets {
            Some(evidence) => report.confirm(Family::Values, value.at, evidence),
            None if value.form == Form::Loose => {}
            None => match other_value(case, value, &files, &diffs).filter(|_| case.excuse().is_none()) {
                Some(swap) => {
                    let message = format!("the message says {}, but the diff sets {}", value.to, swap.new);
                    let evidence =
                        format!("{} goes from {} to {}: `{}`", swap.path, swap.old, swap.new, one_line(swap.line, 80));
                    let words = one_line(case.words(value.at), 200);
                    let corrected = words.strip_suffix(bare(&value.to)).map(|start| [start, swap.new].concat());
                    report
                        .contradict(Family::Values, value.at, Severity::Warning, message, evidence)
                        .paths([swap.path])
                        .help("correct the message, or the value")
                        .correction = corrected;
                }
                None if sets_no_number(changes, &diffs)
                    && is_plain_bump(case, value, changes)
                    && case.excuse().is_none()
                    && value.at.line == case.facts.subject.at.line
                    && value.to.contains('.') =>
                {
                    let message = format!("the message says {}, but the diff sets no version", value.to);
                    report
                        .contradict(Family::Values, value.at, Severity::Warning, message, describe(changes))
                        .help("stage the change, or correct the message");
                }
                None => report.doubt(
                    Family::Values,
                    value.at,
                    format!("no added line has {}, but it may be written in another way", value.to),
                ),
            },
        }
    }
}

/// "Bump x to 1.2", unlike "add a header to 1.2" or "update the release notes to 1.2".
fn is_plain_bump(case: &Case<'_>, value: &Value, changes: &[Change]) -> bool {
    let words = Mentions::new(case.words(value.at));
    let bumps = words.any_form(&["bump", "upgrad", "downgrad", "pin"])
        || words.any_form(&["updat"]) && value.name.split(' ').count() <= 2;
    bumps
        && !words.any_word(&["note", "changelog", "doc", "readme"])
        && changes.iter().all(|change| !change.path.contains(bare(&value.to)))
}

/// Whether every changed file is text that was read, and no line with a digit in it comes or goes.
fn sets_no_number(changes: &[Change], diffs: &[Option<Rc<LineDiff>>]) -> bool {
    let wordy = |lines: &LineDiff| {
        lines.added.len() + lines.removed.len() > 0
            && lines.added.iter().chain(&lines.removed).all(|line| words(line).next().is_none())
    };
    changes.len() == diffs.len() && diffs.iter().all(|lines| lines.as_deref().is_some_and(wordy))
}

/// The value that the diff sets where the message says another.
fn other_value<'a>(
    case: &Case<'_>,
    value: &Value,
    files: &[&'a Change],
    diffs: &'a [Option<Rc<LineDiff>>],
) -> Option<Swap<'a>> {
    let to = bare(&value.to);
    let mut all = Vec::new();
    for (change, lines) in files.iter().zip(diffs).filter(|(change, _)| !is_lock_file(&change.path)) {
        all.extend(swaps(&change.path, lines.as_ref()?));
    }
    // `2` pins 2.0, `1.2` may pin 1.2.3, and another claim of the message explains its own swap.
    let explained = |swap: &Swap<'_>| {
        case.facts
            .values
            .iter()
            .any(|other| has(swap.new, &other.to) || bare(&other.to).starts_with(&format!("{}.", swap.new)))
    };
    if files.len() > MOST_FILES || all.iter().any(|swap| to.starts_with(&format!("{}.", swap.new))) {
        return None;
    }
    all.retain(|swap| alike(to, swap.new) && !explained(swap));
    let name = Mentions::new(&value.name);
    let on_line = |swap: &Swap<'_>| {
        !value.name.is_empty()
            && value
                .name
                .split(' ')
                .filter(|word| *word != "the")
                .all(|word| Mentions::new(swap.line).word(&word.to_lowercase()))
    };
    let is_named = |swap: &Swap<'_>| {
        name.accounts_for(swap.path)
            || swap.line.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2 && name.names(word))
    };
    let from_matches = |swap: &Swap<'_>| value.from.as_ref().is_some_and(|from| bare(from) == swap.old);
    let one_change = all.iter().all(|swap| swap.new == all[0].new) && value.at.line == case.facts.subject.at.line;
    // A chart or package has its own version beside that of the program in it, so the two must look related.
    let slip = |swap: &Swap<'_>| {
        let (said, real) = (to.split_once('.').unwrap_or_default(), swap.new.split_once('.').unwrap_or_default());
        to.contains('.')
            && (said.0 == real.0 || said.1 == real.1 || real.0 == "0" && real.1.starts_with(&format!("{}.", said.0)))
    };
    let tests: [&dyn Fn(&Swap<'_>) -> bool; 3] = [
        &|swap| on_line(swap) && (from_matches(swap) || one_change && !to.bytes().all(|b| b.is_ascii_digit())),
        &|swap| from_matches(swap) && (is_named(swap) || one_change),
        &|swap| {
            value.from.is_none()
                && (one_change && slip(swap) && (is_named(swap) || files.len() <= 2)
                    || is_named(swap)
                        && to.rsplit_once('.').is_some_and(|(series, _)| {
                            series.contains('.') && swap.new.starts_with(&format!("{series}."))
                        }))
        },
    ];
    let at = tests.iter().find_map(|test| all.iter().position(test))?;
    let swap = all.swap_remove(at);
    // The value may already stand in the file, with the swap being about something else.
    let change = files.iter().find(|change| change.path == swap.path)?;
    let text = case.evidence.content(&change.path, change.new?)?;
    let elsewhere =
        to.contains('.') && !from_matches(&swap) && String::from_utf8_lossy(&text).lines().any(|line| has(line, to));
    (!elsewhere).then_some(swap)
}
