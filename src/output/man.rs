//! The man page. It is one page for all commands, since `git audit --help` opens only that one.

use std::io::{self, Write};

use clap::{Arg, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::rules::Rule;

const DESCRIPTION: &str = "\
git-audit parses what a commit message claims, checks each claim against the tree, and reports what the diff does \
that the message never says. A claim is confirmed, contradicted or unverifiable; missing evidence is never a \
contradiction. With no command, check runs.";

/// Sections that are lists of terms, each with its meaning.
const LISTS: [(&str, &[(&str, &str)]); 4] = [
    (
        "EXIT STATUS",
        &[
            ("0", "Nothing at or above --fail-on."),
            ("1", "Findings, or a failed sync action."),
            ("2", "The job could not be done."),
        ],
    ),
    (
        "ENVIRONMENT",
        &[
            ("GITEA_TOKEN, GITHUB_TOKEN, GITLAB_TOKEN, JIRA_TOKEN", "The token for an issue tracker."),
            ("GIT_AUDIT_ALLOW_MISSING", "If true, the same as --allow-missing."),
        ],
    ),
    ("FILES", &[(crate::config::FILE_NAME, "The configuration, at the root of the repository. It is optional.")]),
    (
        "EXAMPLES",
        &[
            ("git audit main..HEAD", "Audit the commits of a branch."),
            ("git audit show HEAD", "Show the last commit claim by claim."),
            ("git audit install", "Check each message before its commit is made."),
            ("git audit release v1.2.0 --format html -o audit.html", "Write the audit report of a release."),
        ],
    ),
];

/// Writes the page in roff. `program` is not yet built, so its commands do not repeat the global options.
pub fn page(out: &mut dyn Write, program: &Command, rules: &[&Rule]) -> io::Result<()> {
    let version = format!("git-audit {}", program.get_version().unwrap_or_default());
    let mut roff = Roff::new();
    roff.control("TH", ["GIT-AUDIT", "1", "\"\"", &version, "Git Manual"]).control("nh", []).control("ad", ["l"]);
    roff.control("SH", ["NAME"]).text([roman(format!("git-audit - {}", about(program)))]);
    roff.control("SH", ["SYNOPSIS"]).text([bold("git audit"), roman(" [OPTIONS] [REVS]... [-- PATH...]")]);
    roff.control("br", []).text([bold("git audit"), roman(" [OPTIONS] COMMAND [ARGUMENTS]")]);
    roff.control("SH", ["DESCRIPTION"]).text([roman(DESCRIPTION)]);
    roff.control("SH", ["OPTIONS"]).to_writer(out)?;
    options(out, program.clone())?;
    writeln!(out, ".SH COMMANDS")?;
    commands(out, program, "git audit")?;

    let mut roff = Roff::new();
    roff.control("SH", ["RULES"]).text([bold("git audit explain RULE"), roman(" gives a rule's reason and remedy.")]);
    for rule in rules {
        let level = roman(format!(" ({})", super::explain::default_level(rule)));
        roff.control("TP", []).text([bold(rule.id), level]).text([roman(rule.summary)]);
    }
    for (heading, terms) in LISTS {
        roff.control("SH", [heading]);
        for &(term, meaning) in terms {
            roff.control("TP", []).text([bold(term)]).text([roman(meaning)]);
        }
    }
    roff.control("SH", ["SEE ALSO"]).text([roman("git-log(1), gitrevisions(7), githooks(5)")]).to_writer(out)
}

fn about(command: &Command) -> String {
    command.get_long_about().or(command.get_about()).map(ToString::to_string).unwrap_or_default()
}

/// A subsection for each command under `parent`.
fn commands(out: &mut dyn Write, parent: &Command, prefix: &str) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let name = format!("{prefix} {}", command.get_name());
        if command.has_subcommands() {
            commands(out, command, &name)?;
            continue;
        }
        let mut command = command.clone().bin_name(name).disable_help_flag(true);
        let usage = command.render_usage().to_string();
        let mut roff = Roff::new();
        roff.control("SS", []).text([roman(usage.trim_start_matches("Usage: "))]).text([roman(about(&command))]);
        roff.to_writer(out)?;
        options(out, command)?;
    }
    Ok(())
}

/// The options of one command, less the headings that a page of its own would have.
fn options(out: &mut dyn Write, command: Command) -> io::Result<()> {
    let mut section = Vec::new();
    Man::new(command.mut_args(with_values_in_help)).render_options_section(&mut section)?;
    let section = String::from_utf8_lossy(&section);
    section.lines().filter(|line| !line.starts_with(".SH")).try_for_each(|line| writeln!(out, "{line}"))
}

/// Names an option's values in its help, in place of a list with a paragraph for each.
fn with_values_in_help(option: Arg) -> Arg {
    let values = option.get_possible_values();
    if !option.get_action().takes_values() || values.is_empty() || values.iter().any(|v| v.get_help().is_some()) {
        return option;
    }
    let names: Vec<_> = values.iter().map(|value| value.get_name()).collect();
    let help = option.get_help().map(ToString::to_string).unwrap_or_default();
    option.help(format!("{help} [values: {}]", names.join(", "))).hide_possible_values(true)
}
