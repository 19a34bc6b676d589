//! The table and the verdict that end a run.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::table::table;
use super::terminal::{GOOD, paint, plain, severity_style};
use crate::model::wording::{counted, grouped, one_line};
use crate::model::{Severity, Standing, Summary};

/// Claims and findings by family, what was left unchecked, and the totals.
pub fn write(out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
    if summary.commits == 0 {
        return writeln!(out, "0 commits audited: the range is empty");
    }
    let family_of = |rule: &str| rule.split('/').next().unwrap_or_default().to_owned();
    let families: BTreeSet<String> = summary
        .claims
        .keys()
        .map(ToString::to_string)
        .chain(summary.rules.keys().map(|rule| family_of(rule)))
        .collect();
    let mut rows =
        table(&["family", "confirmed", "consistent", "contradicted", "unverifiable", "errors", "warnings"], 1);
    for family in &families {
        let of_claims = summary.claims.keys().find(|key| key.to_string() == *family);
        let claims = Standing::ALL.map(|standing| of_claims.map_or(0, |&family| summary.count(family, standing)));
        let findings = [Severity::Error, Severity::Warning].map(|severity| {
            let rules = summary.rules.iter().filter(|(rule, _)| family_of(rule) == *family);
            rules.filter_map(|(_, counts)| counts.get(&severity)).sum::<usize>()
        });
        let cells = claims.into_iter().chain(findings).map(|n| if n == 0 { "-".to_owned() } else { grouped(n) });
        rows.add_row(std::iter::once(family.clone()).chain(cells).collect::<Vec<_>>());
    }
    if !families.is_empty() {
        writeln!(out, "{rows}")?;
    }
    causes(summary).try_for_each(|cause| writeln!(out, "{}", plain(&cause)))?;
    if summary.unchecked > 0 {
        writeln!(out, "{} left unchecked:", counted(summary.unchecked, "item"))?;
        summary.unchecked_examples.iter().try_for_each(|item| writeln!(out, "  {}", plain(item)))?;
        if let more @ 1.. = summary.unchecked - summary.unchecked_examples.len() {
            writeln!(out, "  and {} more, which `--format json` lists", grouped(more))?;
        }
    }
    writeln!(out, "{}", totals(summary))?;
    let worst = summary.rules.iter().max_by_key(|(_, counts)| counts.last_key_value());
    worst.map_or(Ok(()), |(rule, _)| writeln!(out, "To read about a rule: git-audit explain {rule}"))
}

/// A line for each cause that was reported once and has more findings.
pub fn causes(summary: &Summary) -> impl Iterator<Item = String> {
    summary.causes.iter().map(|((rule, cause), &count)| {
        format!("{rule}: {} with the same cause: {}", counted(count, "more finding"), one_line(cause, 100))
    })
}

/// `12 commits audited: 1 error, 2 warnings (1 fixed later, 1 waived)`, in colour.
pub fn totals(summary: &Summary) -> String {
    let count = |number, noun, severity| match number {
        0 => counted(0, noun),
        _ => paint(severity_style(severity), counted(number, noun)),
    };
    let findings = match (summary.errors, summary.warnings) {
        (0, 0) if summary.failure().is_none() => paint(GOOD, "no errors or warnings"),
        (errors, warnings) => {
            format!("{}, {}", count(errors, "error", Severity::Error), count(warnings, "warning", Severity::Warning))
        }
    };
    let asides = [
        (summary.fixed, "fixed later"),
        (summary.repeated, "more of the same cause"),
        (summary.waived, "waived"),
        (summary.skipped, "skipped"),
    ];
    let asides: Vec<String> =
        asides.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("{} {what}", grouped(*n))).collect();
    let asides = if asides.is_empty() { String::new() } else { format!(" ({})", asides.join(", ")) };
    format!("{} audited: {findings}{asides}", counted(summary.commits, "commit"))
}
