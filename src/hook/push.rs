//! Which commits a push brings that are new, on the side that sends and on the side that receives.

use anyhow::{Context, Result, bail};

use super::variable;
use crate::git::{Reader, Ref, Repo, Walk, is_zero_id, parse_date};
use crate::model::Id;

/// Refs whose commits are git's own bookkeeping.
const NOTES: &str = "refs/notes/";

/// The git setting that keeps `pre-push` to what was committed from this date on, and was not fetched.
pub const SINCE_SETTING: &str = "audit.pushSince";

/// One ref that a push creates or moves to a commit.
pub struct Update {
    /// Its name on the receiving side.
    pub name: String,
    pub new: Id,
}

/// The refs of one push.
#[derive(Default)]
pub struct Push {
    pub updates: Vec<Update>,
    /// Commits that the receiving side has already.
    known: Vec<Id>,
    /// The committer date before which commits are not audited.
    since: Option<i64>,
}

impl Push {
    /// Reads the input of `pre-push`: `<local ref> <local id> <remote ref> <remote id>` on each line.
    ///
    /// `relayed` says that a hook manager stands between git and this program, and may have kept the input.
    pub fn outgoing(repo: &Repo, remote: Option<String>, input: &str, relayed: bool) -> Result<Self> {
        let since = repo.settings(&["audit"])?.last(&[SINCE_SETTING]).map(|date| parse_date(date, false)).transpose();
        let since = since.with_context(|| format!("git's setting {SINCE_SETTING} is bad"))?;
        let (reader, mut push) = (repo.reader(), Self { since, ..Self::default() });
        for line in input.lines().filter(|line| !line.trim().is_empty()) {
            // The local ref is as it was typed, and so can hold spaces.
            let [old, name, new, _] = line.trim_end().rsplitn(4, ' ').collect::<Vec<_>>()[..] else {
                bail!("expected `<local ref> <local id> <remote ref> <remote id>` on standard input, not `{line}`");
            };
            push.add(&reader, name, old, new)?;
        }
        // pre-commit keeps the input to itself, and passes on the first ref that has new commits.
        let passed_on = variable("PRE_COMMIT_TO_REF").or_else(|| variable("PRE_COMMIT_LOCAL_BRANCH"));
        // Where nothing at all is passed on, the current branch is the likeliest to be pushed.
        let passed_on = passed_on.or_else(|| repo.head().filter(|_| relayed).map(|head| head.to_string()));
        if let Some(new) = passed_on.filter(|_| input.trim().is_empty()) {
            let [name, old] = ["REMOTE_BRANCH", "FROM_REF"].map(|part| variable(&format!("PRE_COMMIT_{part}")));
            push.add(&reader, &name.unwrap_or_default(), &old.unwrap_or_default(), &repo.resolve(&new)?.to_string())?;
        }
        let remote = remote.or_else(|| variable("PRE_COMMIT_REMOTE_NAME"));
        let own = remote.map_or("refs/remotes/".to_owned(), |name| format!("refs/remotes/{name}/"));
        // What another remote has on its default branch, as the upstream of a fork does, can no longer be fixed.
        let published = |name: &str| matches!(name.splitn(4, '/').nth(3), Some("main" | "master"));
        let mut tracking = repo.refs("refs/remotes/")?;
        tracking.retain(|found| since.is_some() || found.name.starts_with(&own) || published(&found.name));
        push.know(&reader, &tracking);
        Ok(push)
    }

    /// Reads the input of `pre-receive`: `<old id> <new id> <ref>` on each line.
    pub fn incoming(repo: &Repo, input: &str) -> Result<Self> {
        let (reader, mut push) = (repo.reader(), Self::default());
        for line in input.lines().filter(|line| !line.trim().is_empty()) {
            let [old, new, name] = line.split_ascii_whitespace().collect::<Vec<_>>()[..] else {
                bail!("expected `<old id> <new id> <ref>` on standard input, not `{line}`");
            };
            push.add(&reader, name, old, new)?;
        }
        // Other refs, such as a forge's copies of pull requests, hold commits that never came through this hook.
        for prefix in ["refs/heads/", "refs/tags/"] {
            push.know(&reader, &repo.refs(prefix)?);
        }
        Ok(push)
    }

    fn add(&mut self, reader: &Reader<'_>, name: &str, old: &str, new: &str) -> Result<()> {
        if name.starts_with(NOTES) {
            return Ok(());
        }
        // Before a forced push, the old commit may never have been fetched.
        self.known.extend(reader.commit_at(old).ok());
        match reader.commit_at(new) {
            Ok(new) => self.updates.push(Update { name: name.to_owned(), new }),
            // A deletion, or a tag of a tree or a file.
            Err(_) if is_zero_id(new) || reader.holds(new) => {}
            Err(cause) => return Err(cause).with_context(|| format!("cannot read what is pushed to {name}")),
        }
        Ok(())
    }

    fn know(&mut self, reader: &Reader<'_>, refs: &[Ref]) {
        self.known.extend(refs.iter().filter_map(|found| reader.peel(found.target).ok()));
    }

    /// The new commits, each once.
    pub fn commits<'r>(&self, repo: &'r Repo) -> Walk<'r> {
        let (tips, since): (Vec<_>, _) = (self.updates.iter().map(|update| update.new).collect(), self.since);
        repo.walk_between(&tips, &self.known).only(move |commit| Some(commit.committer.time.timestamp()) >= since)
    }
}
