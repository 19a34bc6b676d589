//! `git-audit notes`.

use std::io::Write;

use anyhow::{Context as _, Result};

use super::destination::Output;
use super::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Send this clone's notes to a remote, merged with those that it has
    Push(Remote),
    /// Merge a remote's notes into this clone's
    Fetch(Remote),
}

#[derive(clap::Args)]
pub struct Remote {
    /// The remote's name or address
    #[arg(default_value = "origin")]
    remote: String,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let outcome = match args {
        Args::Push(Remote { remote }) => {
            let failure = "the notes are not pushed; this clone keeps them, so run `git-audit notes push` here again";
            if repo.push_notes(&remote).context(failure)? { "Pushed the notes." } else { "No notes to push." }
        }
        Args::Fetch(Remote { remote }) => match repo.fetch_notes(&remote).context("cannot fetch the notes")? {
            Some(_) => "Fetched the notes.",
            None => "The remote has no notes.",
        },
    };
    let mut out = Output::plain(None)?;
    writeln!(out, "{outcome}")?;
    out.finish()?;
    Ok(Status::Clean)
}
