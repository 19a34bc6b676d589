//! Whether a run is of the environment that some words name.

use crate::model::path::{file_name, folder_of};
use crate::model::{At, Plan};
use crate::rules::Case;
use crate::runs::{Run, Witness};
use crate::terraform::{
    Labels, environments, is_passed_var_file, is_terraform_program, labels, names_all_environments,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Environment {
    /// The words name the run's environment, or none.
    Same,
    /// The run neither confirms nor refutes the words.
    Unknown,
    /// The words are plainly about another environment, so they do not disclose what the run destroys either.
    Other,
}

impl Case<'_> {
    /// The environments that a plan's label names, or else its line.
    pub(super) fn environments_of(&self, plan: &Plan) -> Labels {
        let label = plan.stack.as_deref().filter(|_| self.stack_name(plan).is_none());
        let mut named = labels(label.unwrap_or_default());
        let usual = environments(&named);
        named.retain(|word| usual.contains(word) || self.is_in_use(word));
        if named.is_empty() { self.environments_at(plan.at) } else { named }
    }

    fn environments_at(&self, at: At) -> Labels {
        let words = self.stacks.labels_around(at);
        let of_runs = self.runs().witnesses.iter().filter_map(|it| it.run.target.name()).map(labels);
        of_runs.filter(|name| name.is_subset(&words)).flatten().chain(environments(&words)).collect()
    }

    /// Whether the words are about every environment, as in "No changes in both workspaces".
    pub(super) fn is_of_all_environments(&self, plan: &Plan) -> bool {
        names_all_environments(&self.stacks.labels_around(plan.at))
    }

    /// A variable file of another environment of the run's stack, which the commit changes and no run has read.
    pub(in crate::rules) fn unplanned_var_file(&self, run: &Run) -> Option<&str> {
        // Terragrunt and wrappers pass files that a run does not show.
        if run.is_v1 || !is_terraform_program(&run.program) {
            return None;
        }
        let changes = self.evidence.changes()?.iter().filter(|change| change.new.is_some());
        changes.map(|change| change.path.as_str()).find(|path| {
            let (name, folder) = (file_name(path), folder_of(path));
            let is_like = |read: &String| folder_of(read) == folder || file_name(read) == name;
            let in_stack = path.strip_prefix(&run.folder);
            let is_its = match self.terraform().stack_above(path) {
                Some(stack) => stack == run.folder && in_stack.is_some_and(|it| !environments(&labels(it)).is_empty()),
                None => run.target.var_files.iter().any(is_like),
            };
            let reads = |it: &Witness| it.file.is_some() || it.run.target.var_files.iter().any(|read| read == path);
            is_passed_var_file(name, folder == run.folder) && is_its && !self.runs().witnesses.iter().any(reads)
        })
    }

    /// Whether any stack, variable file or run has this label.
    fn is_in_use(&self, label: &str) -> bool {
        self.runs().witnesses.iter().any(|it| it.labels().contains(label)) || self.stacks.labels().contains(label)
    }

    pub(in crate::rules) fn environment(&self, plan: &Plan, witness: &Witness) -> Environment {
        let labelled = environments(&labels(plan.stack.as_deref().unwrap_or_default()));
        let own = environments(&witness.labels());
        if !labelled.is_empty() && !own.is_empty() && labelled.is_disjoint(&own) {
            Environment::Other
        } else if !self.has_unknown_label(plan, witness) && self.is_of(&self.environments_of(plan), witness) {
            Environment::Same
        } else {
            Environment::Unknown
        }
    }

    /// Whether the run is of a named environment, and the plan has a label such as "canary" that may name another.
    fn has_unknown_label(&self, plan: &Plan, witness: &Witness) -> bool {
        let label = plan.stack.as_deref().filter(|_| self.stack_name(plan).is_none());
        witness.run.target.name().is_some() && label.is_some_and(|it| labels(it).is_disjoint(&witness.labels()))
    }

    /// Whether a run can settle the words at a place.
    pub(super) fn can_settle(&self, at: At, witness: &Witness) -> bool {
        self.is_of(&self.environments_at(at), witness)
    }

    fn is_of(&self, named: &Labels, witness: &Witness) -> bool {
        let all = witness.labels();
        let own = environments(&all);
        if named.is_empty() {
            let in_subject = self.stacks.environments_in_subject();
            return in_subject.is_empty() || own.is_empty() || !in_subject.is_disjoint(&own);
        }
        // A stack with one environment need not say which that is. Nor can a saved plan or a `v1` trailer.
        let is_the_only_one = || {
            let has_others = witness.run.target.is_one_of_many() || named.iter().any(|name| self.is_in_use(name));
            own.is_empty() && (witness.run.is_v1 || witness.file.is_some() || !has_others)
        };
        !named.is_disjoint(&all) || is_the_only_one()
    }
}
