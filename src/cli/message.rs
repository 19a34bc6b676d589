//! `git-audit check --message` and `--pull-request`: a text that is not a commit's yet.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde::Deserialize;

use super::context::read;
use super::destination::replace;
use super::tell;
use crate::engine::Auditor;
use crate::engine::correction::correct;
use crate::git::Repo;
use crate::hook::commit_msg::Attempt;
use crate::hook::rejection::replacement;
use crate::model::wording::some_of;
use crate::model::{Audit, Commit, Severity, limits};

/// The options that choose commits one by one or ask a tracker about them, which a text has no use for.
const OF_COMMITS: [&str; 13] = [
    "max_count",
    "since",
    "until",
    "first_parent",
    "no_merges",
    "no_walk",
    "all",
    "paths",
    "read_tracker",
    "tracker",
    "url",
    "project",
    "branch",
];

#[derive(clap::Args)]
#[group(id = "text-options")]
#[command(next_help_heading = "Checking a text")]
pub struct Args {
    /// Audit the text in FILE (`-` is standard input) against what is staged, or against the net change of A..B
    #[arg(long, value_name = "FILE", conflicts_with_all = OF_COMMITS)]
    message: Option<PathBuf>,
    /// The same for the title and description in the event file of GitHub, Forgejo or Gitea Actions
    #[arg(long, value_name = "FILE", requires = "revs", conflicts_with_all = OF_COMMITS)]
    #[arg(conflicts_with_all = ["message", "fix"])]
    pull_request: Option<PathBuf>,
    /// Audit the text as the message of `git commit --amend`: against HEAD's changes and what is staged
    #[arg(long, requires = "message", conflicts_with_all = ["revs", "pull_request"])]
    amend: bool,
    /// Correct the counts and hashes in the file of --message where that is certain, and audit the result
    #[arg(long, requires = "message")]
    fix: bool,
}

#[derive(Deserialize)]
struct Event {
    pull_request: PullRequest,
}

#[derive(Deserialize)]
struct PullRequest {
    title: String,
    body: Option<String>,
}

impl Args {
    /// The file that holds the text, if one is given.
    pub fn file(&self) -> Option<&Path> {
        self.message.as_deref().or(self.pull_request.as_deref())
    }

    /// Audits the text in `file` against the range in `revs`, or else against the index.
    pub fn audit(&self, file: &Path, repo: &Repo, auditor: &Auditor<'_>, revs: &[String]) -> Result<Audit> {
        let branch = match revs {
            [] => None,
            [range] => Some(repo.branch(range)?),
            _ => bail!("a text is checked against one range, such as main..HEAD"),
        };
        ensure!(branch.is_some() || repo.work_tree().is_some(), "a bare repository stages nothing; name a range A..B");
        let is_stream = file == Path::new("-") || (file.exists() && !file.is_file());
        ensure!(!(self.fix && is_stream), "--fix needs a regular file to rewrite");
        let (attempt, content) = (Attempt::by_hand(repo, self.amend)?, self.read(file)?);
        let (text, template) = content.split_at(if branch.is_some() { content.len() } else { attempt.typed(&content) });
        ensure!(text.len() <= limits::MESSAGE, "the text is longer than the limit of {} MiB", limits::MESSAGE >> 20);
        let judge = |text: &[u8]| match &branch {
            Some(branch) => auditor.net_change(branch, Commit::decode(text, None)),
            None => Ok(attempt.audit_text(auditor, Commit::decode(text, None))?.audit),
        };
        let mut audit = judge(text)?;
        if branch.is_none() && !audit.findings.is_empty() && attempt.may_amend(&audit.commit) {
            tell(Severity::Note, "the text has HEAD's subject, so --fix leaves it alone; for an amend, add --amend");
            audit.findings.iter_mut().for_each(|finding| finding.edit = None);
        }
        let unstaged = branch.is_none() && audit.footprint.changes.is_empty() && !audit.commit.is_merge();
        if unstaged && !audit.skipped {
            tell(Severity::Note, "nothing is staged; to check the text against a branch, name a range such as main..");
            return Ok(audit);
        }
        if !self.fix {
            return Ok(audit);
        }
        let left_behind = || match &branch {
            Some(branch) if Some(branch.tip) != repo.head() => Ok(Vec::new()),
            _ => repo.left_behind(branch.is_some(), file),
        };
        let correction = correct(text, audit, left_behind, judge)?;
        if !correction.made.is_empty() {
            replace(&file.canonicalize()?, &[&correction.bytes, template].concat()[..])?;
        }
        correction.made.iter().for_each(|made| tell(Severity::Note, &format!("corrected {}", replacement(made))));
        for (held, paths) in &correction.held {
            let (held, paths) = (replacement(held), some_of(paths, 3));
            tell(Severity::Note, &format!("not corrected, {held}; first settle whether the change is to hold {paths}"));
        }
        Ok(correction.audit)
    }

    fn read(&self, file: &Path) -> Result<Vec<u8>> {
        let content = read(file)?;
        if self.message.is_some() {
            return Ok(content);
        }
        let event = serde_json::from_str(&Commit::decode(&content, None));
        // The parser's own error would quote the file.
        let Event { pull_request } =
            event.ok().with_context(|| format!("{} is no pull request's event", file.display()))?;
        Ok(format!("{}\n\n{}", pull_request.title, pull_request.body.unwrap_or_default()).into_bytes())
    }
}
