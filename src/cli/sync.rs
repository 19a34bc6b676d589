//! `git-audit sync`.

use std::io::{IsTerminal, Write, stderr, stdin};

use anyhow::{Result, bail, ensure};
use indicatif::ProgressBar;

use super::destination::Output;
use super::range::{Progress, Range};
use super::trackers::TrackerOptions;
use super::{Context, Status, tell};
use crate::engine::Auditor;
use crate::model::Severity;
use crate::sync::{self, IssueCommits, Plan, Report};
use crate::tracker::Branch;

/// The writes that are made without asking.
const UNASKED: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    range: Range,
    /// Write the comments and close the issues; without it, this is a dry run
    #[arg(long)]
    apply: bool,
    /// Do not ask before more than 50 writes
    #[arg(long, short)]
    yes: bool,
    /// The output format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    #[command(flatten)]
    trackers: TrackerOptions,
    /// The Jira transition that closes an issue [default: the only one, or one with a name such as Done]
    #[arg(long, value_name = "NAME")]
    transition: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let mut walk = args.range.walk_by_landing(&repo)?;
    let (trackers, named) = args.trackers.locate(&repo, args.transition)?;
    let branch = named.map_or_else(|| Branch::default_of(&repo), Ok)?;
    let auditor = Auditor::new(&repo, context.config(Some(&repo))?)?;

    let (mut commits, mut progress) = (IssueCommits::new(&trackers, auditor.config()), Progress::new());
    let summary = auditor.run(&mut walk, |audit| {
        progress.advance(&audit.commit);
        commits.add(audit);
        Ok(true)
    })?;
    drop(progress);
    let plan = Plan::make(commits, &branch, args.apply)?;

    let writes = plan.report.summary.writes();
    if args.apply && !args.yes && writes > UNASKED {
        confirm(&plan.report, args.format)?;
    }
    let report = if args.apply {
        let _lock = sync::lock(&repo, || tell(Severity::Note, "waiting for another sync in this clone to finish"))?;
        let bar = ProgressBar::new(plan.issues() as u64);
        let report = plan.apply(|| bar.inc(1));
        bar.finish_and_clear();
        report
    } else {
        plan.report
    };
    print(&report, args.format)?;
    if !args.apply && writes > 0 {
        tell(Severity::Note, "this was a dry run; add --apply to write");
    }

    let mut problems = report.errors;
    problems.extend(summary.incomplete);
    let Some(last) = problems.pop() else {
        return Ok(if report.summary.failed > 0 { Status::Findings } else { Status::Clean });
    };
    problems.iter().for_each(|problem| tell(Severity::Error, problem));
    bail!(last)
}

/// Shows the plan, and fails unless a person agrees to it.
fn confirm(plan: &Report, format: Format) -> Result<()> {
    let writes = plan.summary.writes();
    if !stdin().is_terminal() || !stderr().is_terminal() {
        print(plan, format)?;
        plan.errors.iter().for_each(|problem| tell(Severity::Error, problem));
        bail!(
            "nothing was written: {writes} writes are more than {UNASKED}, and there is no terminal to ask on; add --yes"
        );
    }
    sync::table::write(&mut anstream::stderr(), plan)?;
    write!(stderr(), "Make these {writes} writes? [y/N] ")?;
    let mut answer = String::new();
    stdin().read_line(&mut answer)?;
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was written");
    Ok(())
}

fn print(report: &Report, format: Format) -> Result<()> {
    report.notices.iter().for_each(|notice| tell(Severity::Note, notice));
    let mut out = if format == Format::Text { Output::styled(None)? } else { Output::plain(None)? };
    match format {
        Format::Text => sync::table::write(&mut out, report)?,
        Format::Json => crate::output::json::write(&mut out, report).and_then(|()| writeln!(out))?,
    }
    out.finish()
}
