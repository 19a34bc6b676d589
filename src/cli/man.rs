//! `git-audit man`.

use std::env::consts::EXE_SUFFIX;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use clap::CommandFactory;

use super::destination::Output;
use super::{Cli, Status};
use crate::output::terminal::plain;
use crate::{output, rules};

#[derive(clap::Args)]
pub struct Args {
    /// Put the page in share/man beside the folder on PATH that holds git-audit, where man and git find it
    #[arg(long)]
    install: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let file = args.install.then(make_place).transpose()?;
    let mut page = Output::plain(file.as_deref())?;
    output::man::page(&mut page, &Cli::command(), rules::ALL)?;
    page.finish()?;
    let Some(file) = file else { return Ok(Status::Clean) };
    let mut out = Output::plain(None)?;
    writeln!(out, "wrote {}", plain(&file.display().to_string()))?;
    out.finish().map(|()| Status::Clean)
}

/// Makes the folder for the page. man derives its search path from PATH, so a link there counts, not what it leads to.
fn make_place() -> Result<PathBuf> {
    ensure!(cfg!(not(windows)), "git for Windows shows no man pages; use `git audit -h`");
    let path = std::env::var_os("PATH").unwrap_or_default();
    let holds_program = |bin: &PathBuf| bin.is_absolute() && bin.join(format!("git-audit{EXE_SUFFIX}")).is_file();
    let bin = std::env::split_paths(&path).find(holds_program);
    let bin = bin.context("git-audit is not on PATH, where git looks for it; add its folder there first")?;
    let folder = bin.parent().unwrap_or(&bin).join("share/man/man1");
    std::fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    Ok(folder.join("git-audit.1"))
}
