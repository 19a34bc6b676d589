//! `git-audit log`.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::destination::{Output, format_for};
use super::range::{Progress, Range};
use super::{Context, Status, tell};
use crate::ledger::report;
use crate::ledger::{Kind, Query};
use crate::model::Severity;
use crate::model::wording::{counted, some_of};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    range: Range,
    /// Only this resource or module, under every address that `moved` blocks give it
    #[arg(long, value_name = "ADDRESS")]
    resource: Option<String>,
    /// Only this stack, given by its folder or its short name, or the stacks below this folder
    #[arg(long, value_name = "DIR")]
    stack: Option<String>,
    /// Only this workspace, or the environment that variable files, folders or messages call so
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// Only what the commits that name this issue did
    #[arg(long, value_name = "ID")]
    issue: Option<String>,
    /// Only events of this kind; repeat it for more
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<Kind>,
    /// Only commits whose author has this in their name or address
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// The output format [default: by the ending of -o, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to FILE, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    trackers: super::trackers::Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let Args { range, resource, stack, workspace, issue, kind: kinds, author, format, output, trackers } = args;
    let repo = context.repo()?;
    let (config, file) = (context.config(Some(&repo))?, output.as_deref());
    let format = format_for(format, file)?.unwrap_or(Format::Text);
    let mut out = if format == Format::Text { Output::styled(file) } else { Output::plain(file) }?;

    let tip = if trackers.is_asked() { range.walk(&repo)?.tips.first().copied() } else { None };
    let arrivals =
        tip.map(|tip| trackers.arrivals(&repo, || range.walk_by_landing(&repo), tip, &config.issues.prefixes));
    let arrivals = arrivals.transpose()?.flatten();
    let (query, mut progress) = (Query { resource, stack, workspace, issue, kinds, author, arrivals }, Progress::new());
    let answer = query.run(&repo, &config, &|| range.walk_by_landing(&repo), &mut |commit| progress.advance(commit))?;
    drop(progress);
    match format {
        Format::Text => report::text(&mut out, &answer, file.is_none() && std::io::stdout().is_terminal()),
        Format::Json => report::json(&mut out, &answer),
        Format::Csv => report::csv(&mut out, &answer),
    }?;
    out.finish()?;
    if !answer.unchecked.is_empty() {
        let (count, examples) = (counted(answer.unchecked.len(), "item"), some_of(&answer.unchecked, 3));
        tell(Severity::Warning, &format!("events may be missing, since {count} could not be read: {examples}"));
    }
    match answer.incomplete {
        Some(cause) => bail!("{cause}"),
        None if trackers.failed.get() => {
            bail!("the forge did not answer, so the runs of squashed commits may be missing")
        }
        None => Ok(Status::Clean),
    }
}
