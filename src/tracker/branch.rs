//! The closing branch: the one whose commits close issues.

use anyhow::{Context, Result, bail};

use crate::git::Repo;
use crate::model::Id;

/// The branch whose commits close issues.
#[derive(Default)]
pub struct Branch {
    pub name: String,
    /// The branch's tip, and any others whose history counts as shipped.
    pub tips: Vec<Id>,
}

impl Branch {
    /// The branch that `named` or git's configuration gives; `None` if neither does.
    pub fn named(repo: &Repo, named: Option<&str>) -> Result<Option<Self>> {
        let Some(name) = named.map(str::to_owned).or_else(|| repo.setting("audit.branch")) else { return Ok(None) };
        let on_remote = repo.remote_name().map(|remote| format!("{remote}/{name}"));
        let found = [Some(name.clone()), on_remote].into_iter().flatten().find(|name| repo.resolve(name).is_ok());
        Ok(Some(Self::at(repo, found.with_context(|| format!("the closing branch '{name}' does not exist"))?)))
    }

    /// The remote's default branch, or with no remote the current one. Fails, with the remedy, if that cannot be told.
    pub fn default_of(repo: &Repo) -> Result<Self> {
        /// A checkout in CI does not record the default branch. If the remote has just one of these, it is that.
        const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];
        let current = || Self::at(repo, repo.branch_at("HEAD").unwrap_or_else(|| "HEAD".to_owned()));
        let Some(remote) = repo.remote_name() else { return Ok(current()) };
        let exists = |name: &String| repo.resolve(&format!("refs/remotes/{name}")).is_ok();
        if let Some(head) = Some(format!("{remote}/HEAD")).filter(exists) {
            return Ok(Self::at(repo, repo.branch_at(&format!("refs/remotes/{head}")).unwrap_or(head)));
        }
        let mut usual = USUAL.iter().map(|name| format!("{remote}/{name}")).filter(exists);
        match (usual.next(), usual.next()) {
            (Some(only), None) => Ok(Self::at(repo, only)),
            // A bare clone has the remote's branches, and its HEAD, as its own.
            (None, _) if repo.work_tree().is_none() => Ok(current()),
            _ => bail!(
                "cannot tell the default branch of {remote}, whose commits close issues; run \
                 `git fetch {remote} && git remote set-head {remote} --auto`, or name it with `--branch {remote}/NAME`"
            ),
        }
    }

    fn at(repo: &Repo, name: String) -> Self {
        // A local branch or a tag called `origin/main` does not stand in for the remote's.
        let on_remote = name.contains('/').then(|| repo.resolve(&format!("refs/remotes/{name}")).ok()).flatten();
        Self { tips: on_remote.or_else(|| repo.resolve(&name).ok()).into_iter().collect(), name }
    }
}
