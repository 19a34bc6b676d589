//! `git-audit explain`.

use anyhow::Result;

use super::Status;
use super::destination::Output;
use crate::output::explain;
use crate::rules;

#[derive(clap::Args)]
pub struct Args {
    /// A rule, such as `generated/undisclosed`, or a family, such as `files`
    rule: Option<String>,
    /// Print Markdown, as in the manual
    #[arg(long)]
    markdown: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let named = args.rule.as_deref().map(rules::lookup).transpose().map_err(anyhow::Error::msg)?;
    let mut out = Output::styled(None)?;
    match named {
        _ if args.markdown => explain::markdown(&mut out, named.as_deref().unwrap_or(rules::ALL))?,
        Some(named) => {
            explain::describe(&mut out, &named)?;
            explain::retired(&mut out, args.rule.as_deref().unwrap_or_default())?;
        }
        None => explain::list(&mut out, rules::ALL)?,
    }
    out.finish().map(|()| Status::Clean)
}
