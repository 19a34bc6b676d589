//! What a history shows of a repository's habits, from which `init` proposes a configuration.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::engine::Auditor;
use crate::git::Revs;
use crate::message::routine_of;
use crate::model::path::{file_name, folder_of};
use crate::model::{Audit, Change, Id, IssueAction, IssueKind, Summary};
use crate::rules::undisclosed::routine::habit;
use crate::terraform::is_terraform;

/// How many of the latest commits are read.
const COMMITS: usize = 10_000;

/// How many of the first changes of a routine commit are kept, to see what kinds of file it edits.
const SAMPLED_CHANGES: usize = 8;

/// A subject whose commits keep to one folder.
pub struct Routine {
    /// A regular expression for the subject.
    pub pattern: String,
    pub example: String,
    pub folder: String,
    pub keeping: usize,
    pub commits: usize,
}

/// The habits of a repository, each with its evidence.
#[derive(Default)]
pub struct Survey {
    pub head: Option<Id>,
    pub summary: Summary,
    /// Each prefix of the ids that commits close or update, with their number and one of them.
    pub prefixes: BTreeMap<String, (usize, String)>,
    /// Globs that cover every root module, with how many each covers.
    pub stacks: BTreeMap<String, usize>,
    pub routines: Vec<Routine>,
    /// The names of generated files that were committed and are still tracked, with their number.
    pub generated: BTreeMap<String, usize>,
    /// The authors that are programs, with their number of commits.
    pub bots: BTreeMap<String, usize>,
}

/// For each routine: one of its subjects, and the diffs of its commits.
type Routines = BTreeMap<String, (String, Vec<Vec<Change>>)>;

impl Auditor<'_> {
    /// Surveys the latest commits of HEAD. A repository with no commit gives an empty survey.
    pub fn survey(&self) -> Result<Survey> {
        let mut survey = Survey { head: self.repo.head(), ..Survey::default() };
        let Some(head) = survey.head else { return Ok(survey) };
        let (mut routines, mut generated) = (Routines::new(), BTreeSet::new());
        let mut walk = self.repo.walk(&Revs { max_count: Some(COMMITS), ..Revs::default() })?;
        let summary = self.run(&mut walk, |mut audit| {
            generated.extend(audit.footprint.generated.drain(..));
            survey.add(audit, &mut routines);
            Ok(true)
        })?;
        survey.summary = summary;
        survey.prefixes.retain(|_, (count, _)| *count > 1);
        survey.routines = routines
            .into_values()
            .filter_map(|(example, diffs)| {
                let (folder, keeping) = habit(&diffs)?;
                Some(Routine {
                    pattern: pattern_for(&example),
                    example,
                    folder: folder.to_owned(),
                    keeping,
                    commits: diffs.len(),
                })
            })
            .collect();
        let reader = self.repo.reader();
        let tree = reader.commit(head)?.tree;
        for path in generated.iter().filter(|path| reader.entry(tree, path).is_ok_and(|entry| entry.is_some())) {
            *survey.generated.entry(file_name(path).to_owned()).or_default() += 1;
        }
        let named = |name: &[u8]| str::from_utf8(name).is_ok_and(is_terraform);
        survey.stacks = stack_globs(reader.find(tree, &named)?.iter().map(|(path, _)| path.as_str()));
        Ok(survey)
    }
}

impl Survey {
    fn add(&mut self, audit: Audit, routines: &mut Routines) {
        let named = |kind| matches!(kind, IssueKind::Beads | IssueKind::Jira);
        for issue in
            audit.facts.issues.iter().filter(|issue| named(issue.kind) && issue.action != IssueAction::Mentions)
        {
            let id = file_name(&issue.id);
            let prefix = id.rsplit_once('-').map_or(id, |(prefix, _)| prefix.trim_end_matches('-'));
            self.prefixes.entry(prefix.to_owned()).or_insert((0, id.to_owned())).0 += 1;
        }
        if audit.commit.author.name.ends_with("[bot]") {
            *self.bots.entry(audit.commit.author.name.clone()).or_default() += 1;
        }
        if let Some(routine) = routine_of(&audit.commit).filter(|_| !audit.footprint.changes.is_empty()) {
            let (_, diffs) = routines.entry(routine).or_insert_with(|| (audit.commit.subject().to_owned(), Vec::new()));
            // The last change is kept too: with the first, it shows whether the diff keeps to one folder.
            let mut changes = audit.footprint.changes;
            if changes.len() > SAMPLED_CHANGES + 1 {
                changes.drain(SAMPLED_CHANGES..changes.len() - 1);
                changes.shrink_to_fit();
            }
            diffs.push(changes);
        }
    }
}

/// A pattern for the subjects that differ from this one only in their numbers and scope.
fn pattern_for(subject: &str) -> String {
    let word =
        |(at, word): (usize, &str)| match word.split_once('(').filter(|(_, rest)| at == 0 && rest.ends_with("):")) {
            Some((kind, _)) => format!(r"{}\([^)]*\):", regex::escape(kind)),
            None if word.contains(|c: char| c.is_ascii_digit()) => r"\S+".to_owned(),
            None => regex::escape(word).replace(r"\-", "-"),
        };
    format!("^{}$", subject.split(' ').enumerate().map(word).collect::<Vec<_>>().join(" "))
}

/// Globs for the folders that hold these Terraform files, less modules.
fn stack_globs<'a>(files: impl Iterator<Item = &'a str>) -> BTreeMap<String, usize> {
    let is_root = |path: &&str| {
        !path.split('/').any(|part| part == "modules" || part.starts_with(".terra")) && *path != "terragrunt.hcl"
    };
    let folders: BTreeSet<&str> = files.filter(is_root).map(folder_of).collect();
    let mut by_parent: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    let outermost = |folder: &&&str| !folder.match_indices('/').any(|(at, _)| folders.contains(&folder[..at]));
    for folder in folders.iter().filter(|folder| !folder.is_empty()).filter(outermost) {
        by_parent.entry(folder_of(folder)).or_default().push(folder);
    }
    let glob = |(parent, folders): (&str, Vec<&str>)| match folders[..] {
        [only] => (format!("/{}", globset::escape(only)), 1),
        _ => (format!("/{}/*", globset::escape(parent)).replace("//", "/"), folders.len()),
    };
    let root = folders.contains("").then(|| (".".to_owned(), 1));
    let unanchored =
        |(glob, count): (String, usize)| (if glob[1..].contains('/') { glob[1..].to_owned() } else { glob }, count);
    by_parent.into_iter().map(glob).map(unanchored).chain(root).collect()
}
