//! `git-audit check`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, bail, ensure};

use super::context::read_plans;
use super::destination::{Output, format_for, protect};
use super::range::{Progress, Range};
use super::{Context, Status};
use crate::config::Config;
use crate::engine::Auditor;
use crate::git::{Repo, Walk, is_zero_id};
use crate::model::{Audit, Severity, Summary};
use crate::output::{self, Format};
use crate::release::report::markdown::WithRisks;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    range: Range,
    /// The output format [default: by the ending of -o, else text]
    #[arg(long, ignore_case = true)]
    format: Option<CheckFormat>,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", ignore_case = true)]
    fail_on: FailOn,
    /// End with 2 if the range holds no commit
    #[arg(long)]
    fail_on_empty: bool,
    /// Write to FILE, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Check one commit, or the net change of A..B, against a saved plan; may be repeated
    #[arg(long, value_name = "[STACK=]FILE")]
    plan: Vec<PathBuf>,
    /// Read the configuration as REV has it, so that the audited commits cannot change their own check
    #[arg(long, value_name = "REV")]
    config_from: Option<String>,
    #[command(flatten)]
    missing: Missing,
    #[command(flatten)]
    text: super::message::Args,
    #[command(flatten)]
    trackers: super::trackers::Reading,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum CheckFormat {
    Text,
    Json,
    Sarif,
    #[value(alias = "xml")]
    Junit,
    Github,
    #[value(alias = "md")]
    Markdown,
}

/// The value of `--fail-on`.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum FailOn {
    Error,
    Warning,
    Never,
}

/// What to do about objects that a partial or damaged clone lacks.
#[derive(Clone, Copy, clap::Args)]
pub struct Missing {
    /// Pass even if missing or damaged objects, as in a partial clone, or an unreadable tracker left something unchecked
    #[arg(long, env = "GIT_AUDIT_ALLOW_MISSING", value_parser = clap::builder::FalseyValueParser::new())]
    pub(super) allow_missing: bool,
    #[arg(skip)]
    pub(super) tracker_failed: bool,
}

impl Missing {
    pub const ALLOWED: Self = Self { allow_missing: true, tracker_failed: false };

    /// Why an audit of `repo` that has ended cannot pass.
    pub fn failure(self, repo: &Repo) -> Option<&'static str> {
        let objects = "missing or damaged objects left something unchecked; use a full clone, or pass --allow-missing";
        let tracker = "a tracker that could not be read left something unchecked; fix that, or pass --allow-missing";
        repo.lacks_objects()
            .then_some(objects)
            .or(self.tracker_failed.then_some(tracker))
            .filter(|_| !self.allow_missing)
    }
}

impl FailOn {
    /// Whether a finding of this severity makes the exit status 1.
    pub fn fails(self, severity: Option<Severity>) -> bool {
        match self {
            Self::Error => severity >= Some(Severity::Error),
            Self::Warning => severity >= Some(Severity::Warning),
            Self::Never => false,
        }
    }

    /// How a run with this summary ends. A history that was cut short is an error.
    pub fn status(self, summary: &Summary) -> Result<Status> {
        if let Some(cause) = &summary.incomplete {
            bail!("{cause}");
        }
        let found = [(summary.errors, Severity::Error), (summary.warnings, Severity::Warning)];
        let failed = found.into_iter().any(|(count, severity)| count > 0 && self.fails(Some(severity)));
        if failed { Ok(Status::Findings) } else { without_findings(summary) }
    }
}

/// How a run ends in which no finding fails.
pub fn without_findings(summary: &Summary) -> Result<Status> {
    summary.failure().map_or(Ok(Status::Clean), |cause| bail!("{cause}"))
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let config = match &args.config_from {
        Some(rev) => trusted_config(&repo, rev, context).with_context(|| format!("--config-from {rev}"))?,
        None => context.config(Some(&repo))?,
    };
    let mut auditor = Auditor::new(&repo, config)?;
    auditor.plans = read_plans(&args.plan)?;
    let mut of_plans = None;
    if !auditor.plans.is_empty() && args.text.file().is_none() && args.range.walk(&repo)?.nth(1).is_some() {
        let range = args.range.revs.first().filter(|range| args.range.revs.len() == 1 && range.contains(".."));
        let range = range.context("a saved plan belongs to one commit or to one range, such as main..HEAD")?;
        of_plans = Some(auditor.plans_of_branch(&repo.branch(range)?)?);
        auditor.plans.clear();
    }
    if let Some(file) = args.text.file() {
        protect(file);
        let (mut format, mut out) = args.open(&repo)?;
        let (audit, mut summary) = (args.text.audit(file, &repo, &auditor, &args.range.revs)?, Summary::default());
        summary.add(&audit);
        summary.missing = args.missing.failure(&repo);
        format.commit(&mut out, &audit)?;
        format.finish(&mut out, &summary)?;
        out.finish()?;
        return args.fail_on.status(&summary);
    }
    args.trackers.inform(&mut auditor, &repo, || args.range.walk(&repo), None)?;
    let mut walk = args.range.walk(&repo)?;
    let (mut format, out) = args.open(&repo)?;
    let summary =
        report(&auditor, &mut walk, of_plans, &mut *format, out, args.fail_on, args.trackers.add_to(args.missing))?;
    if summary.commits == 0 && args.fail_on_empty {
        bail!("the range is empty");
    }
    args.fail_on.status(&summary)
}

impl Args {
    /// The format, and where it goes.
    fn open<'r>(&self, repo: &'r Repo) -> Result<(Box<dyn Format + 'r>, Output)> {
        let file = self.output.as_deref();
        Ok(match format_for(self.format, file)?.unwrap_or(CheckFormat::Text) {
            CheckFormat::Text if self.text.file().is_some() => {
                (Box::<output::claims::Message>::default(), Output::styled(file)?)
            }
            CheckFormat::Text => (Box::new(output::text::Text), Output::styled(file)?),
            CheckFormat::Json => (Box::<output::json::Json>::default(), Output::plain(file)?),
            CheckFormat::Sarif => (Box::new(output::sarif::Sarif::new(repo)), Output::plain(file)?),
            CheckFormat::Junit => {
                let failing =
                    if self.fail_on.fails(Some(Severity::Warning)) { Severity::Warning } else { Severity::Error };
                (Box::new(output::junit::Junit::new(failing)), Output::plain(file)?)
            }
            CheckFormat::Github => (Box::<output::github::Github>::default(), Output::styled(file)?),
            CheckFormat::Markdown => (Box::new(WithRisks::new(repo)), Output::plain(file)?),
        })
    }
}

/// The configuration at a revision. The zero id of a first push means what it means at the start of a range.
fn trusted_config(repo: &Repo, rev: &str, context: &Context) -> Result<Config> {
    ensure!(context.config.is_none(), "it cannot be used with --config");
    ensure!(!rev.is_empty(), "the revision is empty");
    let commit = match is_zero_id(rev) {
        true => repo.head().and_then(|tip| repo.first_push_base(tip)).map(|(_, base)| base),
        false => Some(repo.resolve(rev)?),
    };
    context.config_at(repo, commit)
}

/// Audits a walk and writes each result as it arrives, and then the `last` one.
pub fn report(
    auditor: &Auditor<'_>,
    walk: &mut Walk<'_>,
    last: Option<Audit>,
    format: &mut dyn Format,
    mut out: Output,
    fail_on: FailOn,
    missing: Missing,
) -> Result<Summary> {
    let (mut progress, mut failed) = (Progress::new(), false);
    let mut summary = auditor.run(walk, |audit| {
        progress.advance(&audit.commit);
        failed |= fail_on.fails(audit.worst());
        if audit.findings.is_empty() {
            format.commit(&mut out, &audit)?;
        } else {
            progress.aside(|| format.commit(&mut out, &audit).and_then(|()| out.flush()))?;
        }
        // With no reader left, go on only until the exit status is known.
        Ok(!(failed && out.is_closed()))
    })?;
    drop(progress);
    if let Some(audit) = last {
        summary.add(&audit);
        summary.commits -= 1;
        format.commit(&mut out, &audit)?;
    }
    summary.missing = missing.failure(auditor.repo());
    format.finish(&mut out, &summary)?;
    out.finish()?;
    Ok(summary)
}
