//! `git-audit init`.

use std::io::Write;

use anyhow::{Result, ensure};

use super::destination::{Output, replace};
use super::{Context, Status, tell};
use crate::config::{Config, FILE_NAME};
use crate::engine::Auditor;
use crate::init::proposal;
use crate::model::Severity;

#[derive(clap::Args)]
pub struct Args {
    /// Print the proposal and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Replace the file if there is one
    #[arg(long)]
    force: bool,
    /// Print the JSON schema of the configuration instead
    #[arg(long, exclusive = true)]
    schema: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let mut out = Output::plain(None)?;
    if args.schema {
        out.write_all(Config::schema().as_bytes())?;
        return out.finish().map(|()| Status::Clean);
    }
    let repo = context.repo()?;
    let file = context.config.clone().or_else(|| Some(repo.work_tree()?.join(FILE_NAME))).filter(|_| !args.dry_run);
    if let Some(file) = file.as_ref().filter(|_| !args.force) {
        ensure!(
            file.symlink_metadata().is_err(),
            "{} exists; compare with `git-audit init --dry-run`, or replace it with --force",
            file.display()
        );
    }
    let text = proposal::configuration(&Auditor::new(&repo, Config::default())?.survey()?);
    out.write_all(text.as_bytes())?;
    out.finish()?;
    match file {
        Some(file) => {
            ensure!(!file.is_symlink(), "{} is a symbolic link; remove it first", file.display());
            replace(&file, text.as_bytes())?;
            tell(Severity::Note, &format!("wrote {}", file.display()));
        }
        None if args.dry_run => {}
        None => tell(Severity::Note, &format!("a bare repository has no work tree, so commit this as {FILE_NAME}")),
    }
    Ok(Status::Clean)
}
