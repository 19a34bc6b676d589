//! The rules' documentation, for the terminal and as the page of the manual.

use std::io::{self, Write};

use super::terminal::{BOLD, paint};
use crate::rules::{self, Rule, accuracy};

pub(super) fn default_level(rule: &Rule) -> String {
    rule.severity.map_or("off".to_owned(), |severity| severity.to_string())
}

/// A line for each rule.
pub fn list(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        writeln!(out, "{}  {:<7}  {}", paint(BOLD, format!("{:width$}", rule.id)), default_level(rule), rule.summary)?;
    }
    writeln!(out, "\nTo read about a rule or a family: git-audit explain NAME")
}

/// Each rule's reason, examples and remedy.
pub fn describe(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    rules.iter().try_for_each(|rule| {
        writeln!(out, "{} ({})\n{}\n\n{}\n", paint(BOLD, rule.id), default_level(rule), rule.summary, rule.doc.trim())?;
        accuracy::of(rule.id).try_for_each(|row| writeln!(out, "Accuracy of its {row}.\n"))
    })
}

/// Why the rules that `name` once stood for are gone.
pub fn retired(out: &mut dyn Write, name: &str) -> io::Result<()> {
    let mut named = rules::RETIRED.iter().filter(|(id, _)| rules::names(name, id));
    named.try_for_each(|(id, reason)| writeln!(out, "{} (retired)\n{reason}\n", paint(BOLD, id)))
}

/// The manual's page of rules.
pub fn markdown(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    writeln!(out, "{}", PAGE_HEAD.trim())?;
    rules.iter().try_for_each(|rule| {
        let rows: Vec<String> = accuracy::of(rule.id).map(ToString::to_string).collect();
        writeln!(out, "| `{}` | {} | {} | {} |", rule.id, default_level(rule), rule.summary, rows.join("; "))
    })
}

const PAGE_HEAD: &str = "
# Rules

`git-audit explain RULE` gives a rule's reason, an example, what it leaves alone and the remedy. This page is the output
of `git-audit explain --markdown`.

The default is the worst that a rule raises; [configuration](configuration.md) changes it. The last column says how many
findings were real on [repositories that the rule was not tuned to](accuracy.md). An error must be right 19 times in 20,
and a warning 4 times in 5. A hook warning must be right half the time, and is a note outside the hook.

| rule | default | finds | accuracy |
|---|---|---|---|
";
