//! `git-audit draft`.

use std::io::Write;

use anyhow::{Result, ensure};

use super::destination::Output;
use super::{Context, Status, tell};
use crate::git::Snapshot;
use crate::model::wording::some_of;
use crate::model::{Commit, Severity};
use crate::runs::attach;
use crate::terraform::{Parsed, Tree};

#[derive(clap::Args)]
pub struct Args {
    /// Describe the commit that `git commit --amend` would make
    #[arg(long)]
    amend: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    ensure!(repo.work_tree().is_some(), "a bare repository has nothing staged");
    let (config, mut reader) = (context.config(Some(&repo))?, repo.reader());
    let parents = match repo.head() {
        Some(head) if args.amend => reader.commit(head)?.parents.clone(),
        head => Vec::from_iter(head),
    };
    reader.look_at_work_tree();
    let commit = Commit { tree: reader.staged_tree()?, parents, ..Commit::default() };
    let (attached, changes) = (attach(&repo, &reader, &config, &commit)?, reader.changes(&commit)?);
    for stale in attached.stale.iter().filter(|stale| stale.is_latest) {
        let files = some_of(&stale.files, 5);
        tell(
            Severity::Warning,
            &format!("{} was of other content: what is staged differs in {files}", stale.run.name()),
        );
    }
    ensure!(!changes.is_empty() || !attached.trailers.is_empty(), "nothing is staged, and no run is recorded");
    let (evidence, parsed) = (Snapshot::new(&reader, &commit), Parsed::default());
    let mut out = Output::plain(None)?;
    out.write_all(
        crate::output::draft::draft(&changes, &attached.trailers, &Tree::new(&evidence, &config, &parsed)).as_bytes(),
    )?;
    out.finish()?;
    Ok(Status::Clean)
}
