//! Names to ids: refs and revision expressions, in files or in a reftable.

use anyhow::{Context, Result, anyhow, bail};
use gix::revision::plumbing::Spec;

use super::Repo;
use crate::model::Id;

/// A ref and the object that it points at, which for an annotated tag is the tag object.
#[derive(Clone, Debug)]
pub struct Ref {
    /// The full name, such as `refs/tags/v1.0.0`.
    pub name: String,
    pub target: Id,
}

/// The commits that a revision expression includes and excludes.
#[derive(Default)]
pub(super) struct Ends {
    pub tips: Vec<Id>,
    pub hidden: Vec<Id>,
}

impl Repo {
    /// The commit at HEAD; `None` before the first commit.
    pub fn head(&self) -> Option<Id> {
        if self.refs_by_git {
            return self.resolve("HEAD").ok();
        }
        // Resolving a revision would make gix load every pack index.
        let local = self.gix.to_thread_local();
        let direct = local.head().ok()?.id().map(|id| Id::new(id.as_bytes()));
        direct.or_else(|| self.resolve("HEAD").ok())
    }

    /// The commit that a single revision names.
    pub fn resolve(&self, rev: &str) -> Result<Id> {
        match self.ends(&self.gix.to_thread_local(), &self.reader(), rev)? {
            Ends { tips, hidden } if tips.len() == 1 && hidden.is_empty() => Ok(tips[0]),
            _ => bail!("'{rev}' is a range, but one commit is needed"),
        }
    }

    /// The refs whose names begin with `prefix`, which ends in a slash, sorted by name.
    pub fn refs(&self, prefix: &str) -> Result<Vec<Ref>> {
        if self.refs_by_git {
            let listing = self.git(["for-each-ref", "--format=%(objectname) %(refname)", prefix])?;
            let pairs = listing.lines().filter_map(|line| line.split_once(' '));
            return pairs.map(|(hex, name)| Ok(Ref { name: name.to_owned(), target: parse_id(hex)? })).collect();
        }
        let local = self.gix.to_thread_local();
        let references = local.references()?;
        let direct = references.prefixed(prefix)?.flatten().filter_map(|reference| {
            let target = Id::new(reference.try_id()?.as_bytes());
            Some(Ref { name: reference.name().as_bstr().to_string(), target })
        });
        Ok(direct.collect())
    }

    /// The objects that `git replace` swaps for others.
    pub(super) fn replacements(&self, local: &gix::Repository) -> Result<Vec<(gix::ObjectId, gix::ObjectId)>> {
        const PREFIX: &str = "refs/replace/";
        let off = local.config_snapshot().boolean("core.useReplaceRefs") == Some(false);
        if off || std::env::var_os("GIT_NO_REPLACE_OBJECTS").is_some() {
            return Ok(Vec::new());
        }
        let pair = |replace: Ref| {
            let old = gix::ObjectId::from_hex(replace.name.strip_prefix(PREFIX)?.as_bytes()).ok()?;
            Some((old, super::oid(&replace.target).to_owned()))
        };
        Ok(self.refs(PREFIX)?.into_iter().filter_map(pair).collect())
    }

    /// Reads one revision or range. What gix cannot resolve is passed to git.
    pub(super) fn ends(&self, local: &gix::Repository, reader: &super::Reader<'_>, rev: &str) -> Result<Ends> {
        let id = |oid: gix::ObjectId| Id::new(oid.as_bytes());
        let spec = if self.refs_by_git { None } else { local.rev_parse(rev).ok().map(|spec| spec.detach()) };
        let ends = match spec {
            Some(Spec::Include(tip)) => Ends { tips: vec![id(tip)], hidden: vec![] },
            Some(Spec::Exclude(base)) => Ends { tips: vec![], hidden: vec![id(base)] },
            Some(Spec::Range { from, to }) => Ends { tips: vec![id(to)], hidden: vec![id(from)] },
            _ => self.ends_by_git(rev)?,
        };
        let commits = |ids: Vec<Id>| -> Result<Vec<Id>> {
            ids.into_iter().map(|id| reader.peel(id).with_context(|| format!("bad revision '{rev}'"))).collect()
        };
        Ok(Ends { tips: commits(ends.tips)?, hidden: commits(ends.hidden)? })
    }

    fn ends_by_git(&self, rev: &str) -> Result<Ends> {
        let ask = |rev: &str| self.git(["rev-parse", "--revs-only", "--end-of-options", rev, "--"]);
        let listing = ask(rev).map_err(|_| {
            let mut sides = rev.split("..").map(|side| side.trim_start_matches(['.', '^']));
            match sides.find(|side| !side.is_empty() && ask(side).is_err()).unwrap_or(rev) {
                "HEAD" => anyhow!("the current branch has no commits yet"),
                side if self.is_shallow() => {
                    anyhow!("unknown revision '{side}'; this clone is shallow, so try `git fetch --unshallow`")
                }
                side => anyhow!("unknown revision '{side}'"),
            }
        })?;
        let mut ends = Ends::default();
        for line in listing.lines().filter(|line| !line.starts_with("--")) {
            match line.strip_prefix('^') {
                Some(hex) => ends.hidden.push(parse_id(hex)?),
                None => ends.tips.push(parse_id(line)?),
            }
        }
        Ok(ends)
    }
}

/// The id that 40 or 64 hexadecimal digits spell.
pub(super) fn parse_id(hex: &str) -> Result<Id> {
    let id = gix::ObjectId::from_hex(hex.as_bytes()).map_err(|_| anyhow!("'{hex}' is no object id"))?;
    Ok(Id::new(id.as_bytes()))
}
