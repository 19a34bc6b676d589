//! `git-audit show`.

use std::path::PathBuf;

use anyhow::Result;

use super::check::{FailOn, Missing, report};
use super::context::read_plans;
use super::destination::Output;
use super::{Context, Status};
use crate::engine::Auditor;
use crate::git::Revs;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The commit
    #[arg(default_value = "HEAD")]
    rev: String,
    /// Check plan counts and imports against a saved plan: `show -json` output, or the plan's text; may be repeated
    #[arg(long, value_name = "[STACK=]FILE")]
    plan: Vec<PathBuf>,
    /// The output format
    #[arg(long, default_value = "text", ignore_case = true)]
    format: ShowFormat,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", ignore_case = true)]
    fail_on: FailOn,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ShowFormat {
    Text,
    Json,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let mut auditor = Auditor::new(&repo, context.config(Some(&repo))?)?;
    auditor.plans = read_plans(&args.plan)?;
    let commit = repo.resolve(&args.rev)?;
    let mut walk = repo.walk(&Revs { specs: vec![commit.to_string()], no_walk: true, ..Revs::default() })?;
    let (mut format, out): (Box<dyn Format>, _) = match args.format {
        ShowFormat::Text => {
            (Box::new(output::show::Show { attached: crate::runs::attached_to(&repo, commit)? }), Output::styled(None)?)
        }
        ShowFormat::Json => (Box::<output::json::Json>::default(), Output::plain(None)?),
    };
    args.fail_on.status(&report(&auditor, &mut walk, None, &mut *format, out, args.fail_on, Missing::ALLOWED)?)
}
