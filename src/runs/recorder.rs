//! Notes the content before a command starts, reads its output, and keeps the result.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use anyhow::{Context, Result, ensure};
use chrono::{SubsecRound, Utc};

use super::command::Command;
use super::output::terraform::{Outcome, Transcript};
use super::record::{Content, Edit, Record};
use super::run::{Action, Kind, NOTHING, Run};
use super::target::{Target, within};
use super::test_run::TestRun;
use super::{actor, note};
use crate::files::paths;
use crate::git::Repo;
use crate::model::path::{child, file_name, join};
use crate::model::{Id, sha256};
use crate::terraform::{fingerprint, is_configuration, is_override};

/// A command under way.
pub struct Recorder<'r> {
    repo: &'r Repo,
    command: Command,
    root: PathBuf,
    /// Where the command works, from the root.
    folder: String,
    head: Option<Id>,
    content: Content,
    /// The recorded plan that the command applies.
    plan: Option<Run>,
    /// Known at the start only if Terraform is run directly. Terragrunt or a wrapper may yet select a workspace.
    target: Option<Target>,
    transcript: Transcript,
    tests: Option<TestRun>,
}

impl<'r> Recorder<'r> {
    /// `None` for a command that works outside the work tree, or in a folder that is not there.
    pub fn start(repo: &'r Repo, command: Command) -> Result<Option<Self>> {
        let Some(root) = repo.work_tree().and_then(|root| root.canonicalize().ok()) else { return Ok(None) };
        let Some(folder) = within(&root, &Path::new(".").join(&command.folder)) else { return Ok(None) };
        // A saved plan is applied as it was made, whatever the files say by now.
        let planned = plan_digest(&command).filter(|_| command.kind.applies()).and_then(|digest| {
            Record::load(repo.git_dir()).into_iter().rfind(|record| record.plan_file.as_ref() == Some(&digest))
        });
        let plan = planned.as_ref().and_then(|record| record.runs().next());
        let is_direct = crate::terraform::is_terraform_program(&command.program);
        let (head, target) = (repo.head(), is_direct.then(|| Target::of(&command, &root, &folder)));
        let content = planned.map_or_else(|| content(repo, &root, command.kind), |plan| Ok(plan.content))?;
        let start_tests = |tests| {
            let (prefix, folder) = (child(&folder, ""), root.join(&folder));
            let untracked = content.edits.iter().filter(|(_, edit)| edit.executable.is_none());
            let untracked = untracked.filter_map(|(path, _)| Some(path.strip_prefix(&prefix)?.to_owned()));
            let files = repo.tracked_under(&folder)?.into_iter().chain(untracked).collect();
            anyhow::Ok(TestRun::start(tests, &folder, files))
        };
        let tests = command.tests.clone().map(start_tests).transpose()?;
        Ok(Some(Self {
            repo,
            command,
            root,
            folder,
            head,
            content,
            plan,
            target,
            transcript: Transcript::default(),
            tests,
        }))
    }

    /// Part of an unknown command's output may look like a test runner's, and its counts would then be too low.
    pub fn reads_output(&self) -> bool {
        self.command.kind != Kind::Tests || !self.command.declared
    }

    pub fn changes_state(&self) -> bool {
        !matches!(self.command.kind, Kind::Tests | Kind::Plan)
    }

    pub fn read(&mut self, line: &str) {
        match &mut self.tests {
            Some(tests) => tests.read(line),
            None => self.transcript.line(line),
        }
    }

    /// Keeps the result for the next commit, or with `attach` in HEAD's note. Gives what the user should be warned of.
    pub fn finish(mut self, status: ExitStatus, attach: bool) -> Result<Vec<String>> {
        let of_tests = self.command.kind == Kind::Tests;
        let mut runs = match status.code() {
            _ if !of_tests => self.terraform_runs(status.code().unwrap_or(-1))?,
            Some(exit) if !self.tests.as_ref().is_some_and(|tests| tests.summary.is_inconclusive) => {
                vec![self.test_run(exit)?]
            }
            // A signal ended the tests, so they neither passed nor failed.
            _ => Vec::new(),
        };
        let time = Utc::now().trunc_subsecs(3);
        for run in &mut runs {
            (run.program, run.time) = (self.command.program.clone(), time);
            (run.actor, run.job) = (actor::actor(self.repo), actor::job());
            if of_tests {
                run.target = self.command.target.clone();
            }
            run.narrowed |= self.command.narrowed;
            run.shorten();
        }
        let runs: Vec<String> = runs.iter().map(Run::to_string).collect();
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        let plan_file = (self.command.kind == Kind::Plan).then(|| plan_digest(&self.command)).flatten();
        let record = Record { runs, content: self.content, plan_file, attached: attach };
        if !attach || record.plan_file.is_some() {
            record.save(self.repo.git_dir(), of_tests)?;
        }
        if attach { note::write(self.repo, self.head, &record) } else { Ok(Vec::new()) }
    }

    fn test_run(&mut self, exit: i32) -> Result<Run> {
        // A runner brings the lock file in step with an edited manifest before it runs a test.
        if self.content.edits.keys().any(|path| paths::is_manifest(path)) {
            let after = content(self.repo, &self.root, Kind::Tests)?.edits;
            self.content.edits.extend(after.into_iter().filter(|(path, _)| paths::is_lock(path)));
        }
        let (folder, narrowed) = (self.folder.clone(), self.command.narrowed);
        let run = Run { kind: Kind::Tests, folder, exit, failed: exit != 0, narrowed, ..Run::default() };
        match self.tests.take() {
            Some(tests) => tests.finish(run),
            None => Ok(run),
        }
    }

    fn terraform_runs(&mut self, exit: i32) -> Result<Vec<Run>> {
        let mut outcomes = std::mem::take(&mut self.transcript.outcomes);
        let has_units = outcomes.iter().any(|outcome| outcome.unit.is_some() && outcome.is_telling());
        if self.command.many || has_units {
            // Terragrunt gives no prefix to the unit in its own folder, nor to any with `--tf-forward-stdout`.
            outcomes.retain(Outcome::is_telling);
            let unnamed = outcomes.iter().filter(|outcome| outcome.unit.is_none()).count();
            let is_unit = self.root.join(&self.folder).join("terragrunt.hcl").exists();
            ensure!(unnamed <= usize::from(is_unit), "the output does not say which unit each result is of");
        } else {
            outcomes = Outcome::of_one_stack(outcomes, self.command.kind);
        }
        let runs = outcomes
            .into_iter()
            .filter(|outcome| !outcome.already_managed)
            .map(|outcome| self.terraform_run(outcome, exit));
        Ok(runs.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn terraform_run(&self, outcome: Outcome, exit: i32) -> Result<Option<Run>> {
        let unit = outcome.unit.as_deref().unwrap_or_default().replace('\\', "/");
        // The units of a Terragrunt stack are generated, so their runs are those of the stack's own folder.
        let unit = unit.split(".terragrunt-stack").next().unwrap_or_default();
        let folder =
            if Path::new(unit).is_absolute() { within(&self.root, Path::new(unit)) } else { join(&self.folder, unit) };
        let folder = folder.with_context(|| format!("the unit {unit} is outside the repository"))?;
        let kind = match self.command.kind {
            // All that an apply did which the user declined was to plan.
            Kind::Apply if outcome.declined => Kind::Plan,
            _ if outcome.declined => return Ok(None),
            kind => kind,
        };
        let succeeded = exit == 0
            || exit == 2 && (self.command.detailed_status || self.command.declared && outcome.planned.is_some());
        let finished = if kind.applies() { outcome.applied.is_some() } else { outcome.tally().is_some() };
        let is_spared = (outcome.unit.is_some() || outcome.declined) && finished && !outcome.erred;
        let failed = !is_spared && (!succeeded || exit == 2 && outcome.erred);
        let shows_plan = outcome.shows_plan();
        let target = self.target.clone().unwrap_or_else(|| Target::of(&self.command, &self.root, &folder));
        let mut run = Run { folder, target, exit, ..outcome.into_run(kind, failed) };
        run.narrowed |= kind.plans() && self.target.is_some() && self.has_ignored_override()?;
        match &self.plan {
            Some(plan) => inherit(&mut run, plan),
            // A saved plan that only refreshes applies with three zeros, and nothing else shows what it was.
            None => run.narrowed |= !shows_plan && run.tally == Some(NOTHING),
        }
        let is_empty = !kind.plans() && run.resources.is_empty() && !self.command.declared;
        Ok((!is_empty).then_some(run))
    }

    /// Whether Terraform read an override file that git ignores, and so ran on other code than will be committed.
    fn has_ignored_override(&self) -> Result<bool> {
        let folder = self.root.join(&self.folder);
        let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let is_edited = |name: &str| self.content.edits.contains_key(&child(&self.folder, name));
        let overrides: Vec<String> =
            names.filter(|name| is_configuration(name) && is_override(name) && !is_edited(name)).collect();
        if overrides.is_empty() {
            return Ok(false);
        }
        let tracked = self.repo.tracked_under(&folder)?;
        Ok(overrides.iter().any(|name| !tracked.contains(name)))
    }
}

/// Gives the apply of a saved plan what only the plan showed.
fn inherit(apply: &mut Run, plan: &Run) {
    apply.target = plan.target.clone();
    apply.narrowed |= plan.narrowed;
    if let Some((tally, planned)) = apply.tally.as_mut().zip(plan.tally) {
        tally.forget = planned.forget;
        apply.no_changes = plan.no_changes;
        apply.resources.extend(plan.resources.iter().filter(|(action, _)| *action == Action::Forget).cloned());
    }
}

fn plan_digest(command: &Command) -> Option<String> {
    let file = command.folder.join(command.plan_file.as_ref()?);
    file.is_file().then(|| std::fs::read(file).ok().map(sha256))?
}

fn content(repo: &Repo, root: &Path, kind: Kind) -> Result<Content> {
    // Caches and installed packages can be huge, and are never the code under test.
    let is_own = |path: &str| paths::generated::by_name(path).is_none_or(|(_, unit)| unit == path);
    let on_disk = repo.uncommitted(is_own)?;
    let edits = on_disk.files.into_iter().map(|(path, file)| {
        let id = file.exists.then(|| file.id.map(|id| id.to_string()).unwrap_or_default());
        let is_parsed = kind != Kind::Tests && is_configuration(file_name(&path)) && !root.join(&path).is_symlink();
        let parsed = is_parsed.then(|| fingerprint(&path, &std::fs::read(root.join(&path)).ok()?).ok()).flatten();
        let fingerprint = parsed.unwrap_or_else(|| id.clone());
        (path, Edit { id, executable: file.executable, fingerprint })
    });
    Ok(Content { base: on_disk.head.map(|id| id.to_string()), edits: edits.collect() })
}
