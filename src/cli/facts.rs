//! `git-audit facts`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::context::read;
use super::destination::Output;
use super::range::Range;
use super::{Context, Status, tell};
use crate::git::Reader;
use crate::message;
use crate::model::{Commit, Id, Severity};
use crate::output::json::facts_line;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    range: Range,
    /// Read one message from FILE (`-` is standard input); needs no repository
    #[arg(long, value_name = "FILE", conflicts_with = "range")]
    message: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let mut out = Output::plain(None)?;
    if let Some(file) = args.message {
        let config = context.config(context.repo().ok().as_ref())?;
        let facts = message::facts(&Commit::decode(&read(&file)?, None), &config.issues.prefixes)?;
        out.write_all(&facts_line(Id::default(), &facts)?)?;
        return out.finish().map(|()| Status::Clean);
    }
    let repo = context.repo()?.without_commit_cache();
    let prefixes = context.config(Some(&repo))?.issues.prefixes;
    let mut walk = args.range.walk(&repo)?;
    let work = |_: &Reader<'_>, (): &(), commit: &Commit| {
        let facts = message::facts(&commit.message, &prefixes);
        let refusal = facts.as_ref().err().map(|cause| format!("{}: {cause}", commit.id.short()));
        (facts_line(commit.id, &facts.unwrap_or_default()), refusal)
    };
    let mut empty = true;
    repo.map_commits(&mut walk, work, |(line, refusal)| {
        refusal.inspect(|refusal| tell(Severity::Warning, refusal));
        out.write_all(&line?)?;
        empty = false;
        Ok(!out.is_closed())
    })?;
    out.finish()?;
    match walk.incomplete() {
        Some(cause) => bail!("{cause}"),
        None if empty => tell(Severity::Note, "the range is empty"),
        None => {}
    }
    Ok(Status::Clean)
}
