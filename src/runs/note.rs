//! Runs that are attached to a commit after it was made. A note holds trailers that are sealed to the commit's id.

use anyhow::{Context, Result};

use super::attach::differing_files;
use super::record::Record;
use super::recorded::{Recorded, Standing};
use super::run::{Kind, Run};
use super::trailer::Trailer;
use crate::git::{Repo, Snapshot};
use crate::model::wording::{counted, grouped, some_of};
use crate::model::{Evidence, Id};

/// The most runs in one note.
const MOST_RUNS: usize = 1000;

/// Adds the runs of a record to the note of `head`. Gives a warning for each that was of other files.
pub(super) fn write(repo: &Repo, head: Option<Id>, record: &Record) -> Result<Vec<String>> {
    let head = head.context("there is no commit to attach it to")?;
    let (mut lines, mut warnings) = (String::new(), Vec::new());
    for (mut run, files) in differing_files(repo, head, record)? {
        if !files.is_empty() {
            let fate = if run.has_acted() { "is attached as an earlier run" } else { "is not attached" };
            warnings.push(format!("{} {fate}: HEAD differs in {}", run.name(), some_of(&files, 5)));
            run.earlier = run.kind.applies();
        }
        if files.is_empty() || run.has_acted() {
            lines += &format!("{}\n", Trailer::new(run, &head.to_string()));
        }
    }
    if !lines.is_empty() {
        repo.add_to_note(head, &lines)?;
        if !attached_to(repo, head).is_ok_and(|runs| !runs.is_empty()) {
            warnings.push("the run is in HEAD's note, but that is too large or damaged, and proves nothing".to_owned());
        }
    }
    Ok(warnings)
}

/// The runs in a commit's note. What else the note holds is named as unchecked.
pub(super) fn read(commit: Id, evidence: &dyn Evidence) -> Vec<Recorded> {
    let Some(note) = evidence.note(commit) else { return Vec::new() };
    let mut lines: Vec<&str> = note.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    lines.sort_unstable();
    lines.dedup();
    if lines.len() > MOST_RUNS {
        evidence.left_unchecked(format!("its note: it has more lines than the limit of {}", grouped(MOST_RUNS)));
        return Vec::new();
    }
    let found = lines.iter().filter_map(|line| Trailer::parse(line)).map(|trailer| {
        let standing = if trailer.fits(&commit.to_string()) { Standing::Proven } else { Standing::Foreign };
        Recorded { run: trailer.run, at: None, standing }
    });
    let found: Vec<Recorded> = found.collect();
    let void = lines.len() - found.iter().filter(|it| it.fits()).count();
    if void > 0 {
        evidence.left_unchecked(format!("its note: {} damaged, or written for another commit", counted(void, "line")));
    }
    found
}

/// The runs that a commit's note proves, oldest first.
pub fn attached_to(repo: &Repo, commit: Id) -> Result<Vec<Run>> {
    let reader = repo.reader();
    let found = read(commit, &Snapshot::new(&reader, &*reader.commit(commit)?));
    let mut runs: Vec<Run> = found.into_iter().filter(Recorded::fits).map(|it| it.run).collect();
    runs.sort_by_key(|run| run.time);
    Ok(runs)
}

/// Whether a note has a run of Terraform in this run's stack.
pub(super) fn has_stack_of(note: &str, run: &Run) -> bool {
    note.lines().filter_map(Trailer::parse).any(|it| it.run.kind != Kind::Tests && it.run.folder == run.folder)
}
