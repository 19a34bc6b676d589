//! A survey as a configuration file, with the evidence for each setting in a comment.

use crate::init::survey::Survey;
use crate::model::wording::{counted, grouped, one_line};
use crate::output::terminal::plain;

/// A TOML string on one line. JSON's escapes are TOML's.
fn string(text: &str) -> String {
    if text.contains('\\') && !text.contains('\'') && plain(text) == text {
        return format!("'{text}'");
    }
    String::from_utf8_lossy(&crate::output::json::to_bytes(&text).unwrap_or_default()).into_owned()
}

fn list<'a>(items: impl IntoIterator<Item = &'a String>) -> String {
    format!("[{}]", items.into_iter().map(|item| string(item)).collect::<Vec<_>>().join(", "))
}

/// One table of the file. A setting that silences findings is only offered, as a comment.
fn table(evidence: impl IntoIterator<Item = String>, settings: &[String], offered: bool) -> String {
    let evidence = evidence.into_iter().take(12).map(|line| format!("# {}\n", plain(&line)));
    let settings = settings.iter().map(|line| format!("{}{line}\n", if offered { "# " } else { "" }));
    std::iter::once("\n".to_owned()).chain(evidence).chain(settings).collect()
}

/// The text of `.git-audit.toml`.
pub fn configuration(survey: &Survey) -> String {
    let Survey { head, summary, prefixes, stacks, routines, generated, bots } = survey;
    let mut text =
        format!("# git-audit settings, proposed from {}. Every key is optional.\n", counted(summary.commits, "commit"));
    if !prefixes.is_empty() {
        let evidence = prefixes
            .iter()
            .map(|(_, (count, id))| format!("Commits close or update ids like {id} {}.", counted(*count, "time")));
        text += &table(evidence, &["[issues]".to_owned(), format!("prefixes = {}", list(prefixes.keys()))], false);
    }
    if !stacks.is_empty() {
        let evidence = stacks.iter().map(|(glob, count)| format!("{glob} holds {}.", counted(*count, "root module")));
        text += &table(evidence, &["[terraform]".to_owned(), format!("stacks = {}", list(stacks.keys()))], false);
    }
    for routine in routines {
        let (keeping, commits) = (grouped(routine.keeping), grouped(routine.commits));
        let evidence = format!(
            "{keeping} of {commits} commits like \"{}\" touch only {}",
            one_line(&routine.example, 60),
            routine.folder
        );
        let paths = list([&format!("/{}", globset::escape(&routine.folder))]);
        text += &table(
            [evidence],
            &["[[contract]]".to_owned(), format!("subject = {}", string(&routine.pattern)), format!("paths = {paths}")],
            false,
        );
    }
    if !generated.is_empty() {
        let evidence = generated
            .iter()
            .map(|(name, count)| format!("Still tracked: {} named {name}.", counted(*count, "generated file")));
        let evidence = std::iter::once("If these are kept on purpose, allow them.".to_owned()).chain(evidence);
        text +=
            &table(evidence, &["[generated]".to_owned(), format!("allow = {}", list(generated.keys().take(11)))], true);
    }
    if !bots.is_empty() {
        let evidence = bots.iter().map(|(name, count)| format!("{name} wrote {}.", counted(*count, "commit")));
        text += &table(evidence, &["[skip]".to_owned(), format!("authors = {}", list(bots.keys()))], true);
    }
    if let Some(head) = head.filter(|_| summary.errors + summary.warnings > 0) {
        let evidence = format!(
            "The history has {} and {}. A baseline waives them all.",
            counted(summary.errors, "error"),
            counted(summary.warnings, "warning")
        );
        text += &table(
            [evidence],
            &["[baseline]".to_owned(), format!("commit = \"{head}\""), "reason = \"before git-audit\"".to_owned()],
            true,
        );
    }
    text
}
