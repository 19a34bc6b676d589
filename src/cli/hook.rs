//! `git-audit hook`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::context::{read, read_plans};
use super::{Context, Status, tell};
use crate::engine::Auditor;
use crate::engine::correction::correct;
use crate::git::{Reader, Repo};
use crate::hook::commit_msg::{Attempt, Outcome};
use crate::hook::push::Push;
use crate::hook::rejection::{self, Findings};
use crate::hook::saved::save;
use crate::hook::strict;
use crate::model::{Audit, Id, Severity};

#[derive(clap::Subcommand)]
pub enum Args {
    /// Check a message against what is about to be committed
    CommitMsg {
        /// The message [default: the file that git is using]
        file: Option<PathBuf>,
        /// Check plan counts and imports against a saved plan; may be repeated [default: git's setting audit.plan]
        #[arg(long, value_name = "[STACK=]FILE", env = "GIT_AUDIT_PLAN")]
        plan: Vec<std::ffi::OsString>,
    },
    /// Audit the commits that a push would send; reads git's list of refs from standard input
    PrePush {
        /// The name of the remote
        remote: Option<String>,
        /// Its address, which git passes too
        url: Option<String>,
    },
    /// Audit the commits that a push brings; reads git's list of refs from standard input
    PreReceive,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    match args {
        Args::CommitMsg { file, plan } => {
            commit_msg(context, file, plan.into_iter().filter(|plan| !plan.is_empty()).map(Into::into).collect())
        }
        Args::PrePush { remote, url } => {
            let repo = context.repo_as_stored()?;
            let push = Push::outgoing(&repo, remote, &refs()?, url.is_none())?;
            gate(&repo, &push, || Auditor::new(&repo, context.config(Some(&repo))?))
        }
        Args::PreReceive => {
            let repo = context.repo_as_stored()?;
            let push = Push::incoming(&repo, &refs()?)?;
            gate(&repo, &push, || receiving_auditor(context, &repo, &push))
        }
    }
}

fn commit_msg(context: &Context, file: Option<PathBuf>, plans: Vec<PathBuf>) -> Result<Status> {
    let repo = context.repo()?;
    let attempt = Attempt::new(&repo)?;
    let file = file.unwrap_or_else(|| attempt.message_file());
    let typed = read(&file)?;
    let Some(message) = attempt.message(&typed) else { return Ok(Status::Clean) };
    let (mut out, mut last_resort) = (Vec::new(), Vec::new());
    let mut unstages = false;
    let judge = || {
        let mut auditor = Auditor::new(&repo, context.config(Some(&repo))?)?;
        auditor.plans = read_plans(&if plans.is_empty() { Vec::from_iter(attempt.configured_plan()) } else { plans })?;
        let outcome = attempt.audit(&auditor, &message.bytes)?;
        let findings = verdict(&mut out, &repo, &attempt, &outcome)?;
        if !findings.blocks() && attempt.is_strict() && strict::stops(repo.git_dir(), &outcome.audit)? {
            rejection::stopped_once(&mut out)?;
            return Ok(Status::Findings);
        }
        if !findings.blocks() {
            let trailers = if message.aborts { Some(Vec::new()) } else { outcome.trailers };
            if let Some(trailers) = trailers.filter(|_| file.is_file()) {
                let with_trailers = attempt.with_trailers(&typed, &message, &trailers);
                std::fs::write(&file, with_trailers).with_context(|| format!("cannot write {}", file.display()))?;
            }
            return Ok(Status::Clean);
        }
        unstages = attempt.unstage(&outcome).is_some();
        let again = |text: &[u8]| Ok(attempt.audit(&auditor, text)?.audit);
        let correction = correct(&message.bytes, outcome.audit, || repo.left_behind(false, &file), again)?;
        if !correction.made.is_empty() {
            let saved = save(repo.git_dir(), "corrected", &correction.bytes)?;
            rejection::corrected(&mut out, &correction.made, &saved, &attempt.repeat(&message))?;
        }
        findings.waiver(&mut last_resort, auditor.config())?;
        anyhow::Ok(Status::Findings)
    };
    let status = judge().unwrap_or_else(|error| {
        tell(Severity::Error, &format!("{error:#}"));
        Status::Failed
    });
    if status != Status::Clean {
        // git's own file holds the message too, until the next commit.
        let saved = save(repo.git_dir(), "message", &message.bytes).or_else(|_| std::path::absolute(&file))?;
        let mut args = attempt.repeat(&message);
        // `--all` would stage again what the user was told to take out.
        args.retain(|arg| !unstages || arg != "--all");
        rejection::retry(&mut out, &saved, &args, attempt.has_unknown_options())?;
    }
    say(&[out, last_resort].concat());
    Ok(status)
}

/// Prints the findings, and how to take out what the errors object to.
fn verdict(out: &mut dyn Write, repo: &Repo, attempt: &Attempt<'_>, outcome: &Outcome) -> Result<Findings> {
    let (mut findings, audit) = (Findings::default(), &outcome.audit);
    findings.print(out, audit)?;
    findings.finish(out, audit.unchecked.len(), &audit.unchecked)?;
    if let Some(mut unstage) = attempt.unstage(outcome) {
        unstage.list = unstage.listing().and_then(|list| save(repo.git_dir(), "paths", list.as_bytes()).ok());
        unstage.print(out)?;
    }
    Ok(findings)
}

/// A closed standard error must not change a hook's verdict.
fn say(text: &[u8]) {
    if !text.is_empty() {
        let _ = anstream::stderr().write_all(text);
    }
}

fn refs() -> Result<String> {
    ensure!(
        !std::io::stdin().is_terminal(),
        "git runs this hook, and gives it the refs; by hand, use `git-audit check`"
    );
    Ok(String::from_utf8_lossy(&read(Path::new("-"))?).into_owned())
}

/// Audits the new commits of a push.
fn gate<'r>(repo: &'r Repo, push: &Push, auditor: impl Fn() -> Result<Auditor<'r>>) -> Result<Status> {
    if push.updates.is_empty() {
        return Ok(Status::Clean);
    }
    let (auditor, mut findings, mut out) = (auditor()?, Findings::default(), Vec::new());
    // No gate can judge a commit whose files are not known.
    let compare = |reader: &Reader<'_>, (): &(), audit: &Audit| reader.changes(&audit.commit).err();
    let mut unjudged = None;
    let summary = auditor.run_with(&mut push.commits(repo), compare, |audit, failure| {
        unjudged =
            failure.map(|cause| format!("cannot audit {}: {cause:#}", audit.commit.id.short())).or(unjudged.take());
        findings.print(&mut out, &audit)?;
        Ok(true)
    })?;
    findings.finish(&mut out, summary.unchecked, &summary.unchecked_examples)?;
    if findings.blocks() {
        findings.rewrite(&mut out, &push.updates.iter().map(|update| update.new).collect::<Vec<_>>())?;
        findings.waiver(&mut out, auditor.config())?;
    }
    say(&out);
    match summary.incomplete.or(unjudged) {
        Some(cause) => bail!("{cause}"),
        None => Ok(if findings.blocks() { Status::Findings } else { Status::Clean }),
    }
}

/// The auditor under the configuration that the default branch has before the push.
///
/// A broken configuration there would stop every push. So a push may not break it, and may fix a broken one.
fn receiving_auditor<'r>(context: &Context, repo: &'r Repo, push: &Push) -> Result<Auditor<'r>> {
    let at = |commit: Option<Id>| Auditor::new(repo, context.config_at(repo, commit)?);
    // HEAD of a bare repository often names a branch that nobody has pushed.
    let names: Vec<String> =
        repo.head_branch().into_iter().chain(["refs/heads/main", "refs/heads/master"].map(Into::into)).collect();
    let current = names.iter().find_map(|name| Some((name, repo.resolve(name).ok()?)));
    let is_default = |name: &String| current.map_or(names.contains(name), |(default, _)| name == default);
    let next = push.updates.iter().find(|update| is_default(&update.name));
    if let Some(next) = next.filter(|_| context.config.is_none()) {
        at(Some(next.new)).with_context(|| format!("the push would leave a bad configuration on {}", next.name))?;
    }
    match at(current.map(|(_, commit)| commit)) {
        Err(error) if next.is_some() && context.config.is_none() => {
            tell(Severity::Warning, &format!("{error:#}; this push fixes that, and is audited under the defaults"));
            at(None)
        }
        auditor => auditor.context("the server's configuration is bad"),
    }
}
