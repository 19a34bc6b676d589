//! The commit that git is about to make, put together for the same audit that `check` gives it afterwards.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, Utc};

use super::cleanup::{self, Cleaned};
use super::invocation::Invocation;
use super::person::{self, person};
use super::variable;
use crate::engine::Auditor;
use crate::git::{Reader, Repo, Settings};
use crate::hook::rejection::{Restaging, Unstage};
use crate::model::{Audit, Commit, Finding, Id, Person, Severity};
use crate::runs::{Attached, Trailer, TrailerSyntax, as_audited, attach, with_trailers};

/// A `git commit` under way.
pub struct Attempt<'r> {
    repo: &'r Repo,
    settings: Settings,
    invocation: Option<Invocation>,
    /// Whether a user asks about what is staged, with no commit under way.
    by_hand: bool,
    /// Whether the commit is known to replace HEAD.
    amends: bool,
}

/// The audit of a commit that is not made yet.
pub struct Outcome {
    pub audit: Audit,
    /// The `Audit-Run:` trailers that the message should have, if they are not the ones that it has.
    pub trailers: Option<Vec<Trailer>>,
    /// What to restore unwanted paths from, where that is not HEAD.
    source: Option<Id>,
}

impl<'r> Attempt<'r> {
    pub fn new(repo: &'r Repo) -> Result<Self> {
        // git names the index for each of its commit hooks. Without that, no commit above this process is ours.
        let invocation = variable("GIT_INDEX_FILE").and_then(|_| Invocation::find());
        let settings =
            repo.settings(&[&["core", "commit", "i18n", "trailer", "audit"][..], &person::SECTIONS].concat())?;
        let amends = invocation.as_ref().is_some_and(|git| git.has("amend"));
        Ok(Self { repo, settings, invocation, by_hand: false, amends })
    }

    /// The commit that `git commit` would make, with or without `--amend`, unless this runs in a hook after all.
    pub fn by_hand(repo: &'r Repo, amend: bool) -> Result<Self> {
        ensure!(!amend || repo.head().is_some(), "there is no commit to amend");
        let attempt = Self::new(repo)?;
        Ok(Self { by_hand: variable("GIT_INDEX_FILE").is_none(), amends: attempt.amends || amend, ..attempt })
    }

    /// Whether `commit` was audited as a new one, though it has HEAD's subject and so may be meant to replace HEAD.
    pub fn may_amend(&self, commit: &Commit) -> bool {
        let head = self.repo.head().and_then(|head| self.repo.reader().commit(head).ok());
        !self.amends && head.is_some_and(|head| head.subject() == commit.subject())
    }

    /// How much of a file is the message, and not git's template.
    pub fn typed(&self, file: &[u8]) -> usize {
        cleanup::typed(file, &self.settings)
    }

    /// Whether a warning stops the commit once.
    pub fn is_strict(&self) -> bool {
        let is_true = |value: &str| ["true", "yes", "on", "1"].iter().any(|it| it.eq_ignore_ascii_case(value));
        self.settings.last(&[super::strict::SETTING]).is_some_and(is_true)
    }

    fn has(&self, option: &str) -> bool {
        self.invocation.as_ref().is_some_and(|git| git.has(option))
    }

    /// Where git keeps the message, for a hook manager that does not pass the file on.
    pub fn message_file(&self) -> PathBuf {
        let merge = self.invocation.as_ref().is_some_and(|git| git.merge);
        self.repo.git_dir().join(if merge { "MERGE_MSG" } else { "COMMIT_EDITMSG" })
    }

    /// The message that git will store, given the content of the file; `None` if git is sure to refuse it as empty.
    pub fn message(&self, file: &[u8]) -> Option<Cleaned> {
        let message =
            cleanup::clean(file, &self.template().unwrap_or_default(), &self.settings, self.invocation.as_ref());
        let refused = self.invocation.as_ref().is_some_and(|git| !git.has("allow-empty-message"));
        (!(message.bytes.is_empty() && refused)).then_some(message)
    }

    /// The template that git starts the message from, unless it is given one.
    fn template(&self) -> Option<Vec<u8>> {
        if ["message", "file", "reuse-message", "reedit-message", "fixup"].iter().any(|option| self.has(option)) {
            return None;
        }
        let path = match self.invocation.as_ref().and_then(|git| git.value("template")) {
            Some(name) => self.root().join(variable("GIT_PREFIX").unwrap_or_default()).join(name),
            None => self.configured_path("commit.template")?,
        };
        path.is_file().then(|| std::fs::read(path).ok())?
    }

    /// The content of the message file with these trailers.
    pub fn with_trailers(&self, file: &[u8], message: &Cleaned, trailers: &[Trailer]) -> Vec<u8> {
        // git fails if there is no such setting.
        let listing = self.repo.git(["config", "--null", "--get-regexp", r"^trailer\..+\."]).unwrap_or_default();
        let keys = listing.split_terminator('\0').filter_map(|setting| {
            let (name, value) = setting.strip_prefix("trailer.")?.split_once('\n')?;
            let (name, part) = name.rsplit_once('.')?;
            Some([name, if part == "key" { value } else { name }].map(str::to_ascii_lowercase))
        });
        let syntax = TrailerSyntax {
            comment: message.comment.clone(),
            separators: self.settings.last(&["trailer.separators"]).unwrap_or(":").to_owned(),
            keys: keys.flatten().collect(),
        };
        with_trailers(file, &message.bytes, trailers, &syntax)
    }

    fn root(&self) -> &Path {
        self.repo.work_tree().unwrap_or(Path::new("."))
    }

    fn configured_path(&self, setting: &str) -> Option<PathBuf> {
        let name = self.settings.last(&[setting])?;
        Some(match name.strip_prefix("~/").zip(std::env::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => self.root().join(name),
        })
    }

    /// The plan that `audit.plan` names. The setting outlasts any one plan, so the file need not be there, and one
    /// from before the last commit is spent.
    pub fn configured_plan(&self) -> Option<PathBuf> {
        let path = self.configured_path("audit.plan")?;
        let written: DateTime<Utc> = path.metadata().ok().filter(|file| file.is_file())?.modified().ok()?.into();
        let reader = self.repo.reader();
        let head = self.repo.head().and_then(|head| reader.commit(head).ok());
        let last = if self.amends { head.and_then(|it| reader.commit(*it.parents.first()?).ok()) } else { head };
        last.is_none_or(|last| last.committer.time <= written).then_some(path)
    }

    /// Audits the message against the index. If this may be an amend, only the findings that hold either way remain.
    pub fn audit(&self, auditor: &Auditor<'_>, message: &[u8]) -> Result<Outcome> {
        self.audit_text(auditor, cleanup::decode(message, &self.settings))
    }

    /// The same for a message that is decoded already.
    pub fn audit_text(&self, auditor: &Auditor<'_>, message: String) -> Result<Outcome> {
        let mut reader = self.repo.reader();
        reader.look_at_work_tree();
        let mut commit = Commit {
            tree: reader.staged_tree()?,
            author: person(&self.settings, "author"),
            committer: person(&self.settings, "committer"),
            message,
            ..Commit::default()
        };
        let head = self.repo.head();
        let other_parents = self.set_parents(&reader, head, &mut commit)?;
        let had: Vec<Trailer> = Trailer::all_in(&commit.message).filter_map(|(_, trailer)| trailer).collect();
        // What may be an amend, and brings trailers along, is taken for one: in a new commit they would be copies.
        let likelier =
            other_parents.clone().filter(|_| !had.is_empty()).map(|parents| Commit { parents, ..commit.clone() });
        let Attached { trailers, stale } =
            attach(self.repo, &reader, auditor.config(), likelier.as_ref().unwrap_or(&commit))?;
        let trailers = Some(trailers).filter(|new| *new != had);
        let typed = trailers
            .as_ref()
            .map(|new| as_audited(&commit.message, new))
            .map(|text| std::mem::replace(&mut commit.message, text));
        let other = other_parents.map(|parents| Commit { parents, ..commit.clone() });
        let source = match commit.parents.first() {
            Some(&parent) => (Some(parent) != head).then_some(parent),
            None => Some(reader.empty_tree()),
        };
        let mut audit = auditor.audit_staged(&reader, commit, &stale);
        if self.bypasses_index(audit.commit.tree, &reader) {
            audit.findings.retain(Finding::is_style);
            audit.unchecked = vec!["the tree, since GitButler stages nothing; the push will be audited".to_owned()];
        } else if let Some(other) = other.filter(|_| !audit.findings.is_empty()) {
            let others = auditor.audit_staged(&reader, other, &stale).findings;
            audit.findings.retain_mut(|finding| others.iter().any(|other| narrow(finding, other)));
        }
        if let Some(typed) = typed {
            audit.findings.retain(|finding| finding.at.is_none_or(|at| at.range().end <= typed.len()));
            audit.commit.message = typed;
        }
        Ok(Outcome { audit, trailers, source })
    }

    /// Sets the more likely parents, and gives the others if it cannot be known whether this is an amend.
    fn set_parents(&self, reader: &Reader<'_>, head: Option<Id>, commit: &mut Commit) -> Result<Option<Vec<Id>>> {
        let Some(head) = head else { return Ok(None) };
        let head = reader.commit(head).context("cannot read HEAD")?;
        if self.amends {
            commit.parents.clone_from(&head.parents);
            return Ok(None);
        }
        commit.parents = [vec![head.id], reader.merge_heads()?].concat();
        let same_date = variable("GIT_AUTHOR_DATE").is_some() && commit.author.time == head.author.time;
        let may_amend = same_date || commit.tree == head.tree || commit.subject() == head.subject();
        Ok((self.invocation.is_none() && !self.by_hand && !commit.is_merge() && may_amend)
            .then(|| head.parents.clone()))
    }

    /// Whether GitButler runs the hook. It commits from lanes of its own, so the index says nothing of the commit.
    fn bypasses_index(&self, staged: Id, reader: &Reader<'_>) -> bool {
        let unstaged =
            || self.repo.head().and_then(|head| reader.commit(head).ok()).is_some_and(|it| it.tree == staged);
        !self.by_hand
            && variable("GIT_INDEX_FILE").is_none()
            && unstaged()
            && (self.repo.git_dir().join("gitbutler").is_dir()
                || self.repo.head_branch().is_some_and(|name| name.starts_with("refs/heads/gitbutler/")))
    }

    /// The arguments that make the same commit again from its saved message.
    pub fn repeat(&self, message: &Cleaned) -> Vec<String> {
        let mut args = Vec::from_iter(message.resembles_comment.then(|| "--cleanup=scissors".to_owned()));
        if (self.has("reuse-message") || self.has("reedit-message")) && !self.has("reset-author") {
            let Person { name, email, time } = person(&self.settings, "author");
            args.extend([format!("--author={name} <{email}>"), format!("--date={}", time.to_rfc3339())]);
        }
        args.extend(self.invocation.iter().flat_map(Invocation::repeat));
        args
    }

    /// Whether it is unknown which options `git commit` was given.
    pub fn has_unknown_options(&self) -> bool {
        self.invocation.is_none() && variable("GIT_INDEX_FILE").is_some()
    }

    /// How to take the paths that the errors object to out of the commit.
    pub fn unstage(&self, Outcome { audit, source, .. }: &Outcome) -> Option<Unstage> {
        let errors =
            audit.findings.iter().filter(|finding| finding.has_unwanted_paths() && finding.severity == Severity::Error);
        let mut paths: Vec<String> = errors.flat_map(|finding| finding.paths.iter().cloned()).collect();
        paths.sort_unstable();
        paths.dedup();
        let tracked = |change: &crate::model::Change| change.old.is_some() && paths.binary_search(&change.path).is_ok();
        let restaging = match &self.invocation {
            Some(git) if git.names_paths() => Some(Restaging::Paths),
            Some(git) if git.has("all") && audit.footprint.changes.iter().any(tracked) => Some(Restaging::All),
            _ => None,
        };
        let in_subfolder = variable("GIT_PREFIX").is_some();
        (!paths.is_empty()).then_some(Unstage { paths, source: *source, in_subfolder, restaging, list: None })
    }
}

/// Whether `other` is the same finding against another base. If so, keeps only what the two share.
fn narrow(finding: &mut Finding, other: &Finding) -> bool {
    if finding.rule != other.rule || finding.at != other.at {
        return false;
    }
    if finding.at.is_none() && !finding.paths.is_empty() {
        let theirs: rustc_hash::FxHashSet<&String> = other.paths.iter().collect();
        if !finding.paths.iter().any(|path| theirs.contains(path)) {
            return false;
        }
        finding.paths.retain(|path| theirs.contains(path));
    }
    if finding.correction != other.correction {
        (finding.correction, finding.edit) = (None, None);
    }
    finding.severity = finding.severity.min(other.severity);
    true
}
