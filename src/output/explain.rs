//! The rules' documentation, for the terminal and as the page of the manual.

use std::io::{self, Write};

use super::terminal::{BOLD, paint};
use crate::rules::{self, Rule};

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
        writeln!(out, "{} ({})\n{}\n\n{}\n", paint(BOLD, rule.id), default_level(rule), rule.summary, rule.doc.trim())
    })
}

/// Why the rules that `name` once stood for are gone.
pub fn retired(out: &mut dyn Write, name: &str) -> io::Result<()> {
    let mut named = rules::RETIRED.iter().filter(|(id, _)| rules::names(name, id));
    named.try_for_each(|(id, reason)| writeln!(out, "{} (retired)\n{reason}\n", paint(BOLD, id)))
}

/// The manual's page of rules.
pub fn markdown(out: &mut dyn Write, rules: &[&Rule]) -> io::Result<()> {
    writeln!(
        out,
        "# Rules\n\nThis page is the output of `git-audit explain --markdown`. The default is the worst that a rule raises;"
    )?;
    writeln!(out, "[configuration](configuration.md) changes it.\n\n| rule | default | finds |\n|---|---|---|")?;
    for rule in rules {
        writeln!(
            out,
            "| [`{}`](#{}) | {} | {} |",
            rule.id,
            rule.id.replace('/', ""),
            default_level(rule),
            rule.summary
        )?;
    }
    rules.iter().try_for_each(|rule| writeln!(out, "\n## {}\n\n{}\n\n{}", rule.id, rule.summary, rule.doc.trim()))
}
