//! Each imported address against the stack's parsed configuration.

use super::by_runs::ByRuns;
use super::place;
use crate::files::paths::is_documentation;
use crate::model::path::is_within;
use crate::model::wording::some_of;
use crate::model::{Address, Basis, Family, Import, Severity, Side};
use crate::rules::{Case, Check, Rule, Rulings, Stated};
use crate::terraform::{Lookup, label};

pub static RULE: Rule = Rule {
    id: "imports/undeclared",
    severity: Some(Severity::Error),
    summary: "An import that the stack does not declare.",
    doc: "\
Terraform imports only into a declared resource, so an address with no `resource` block is a typo, or the block was
never committed. The next apply from a clean checkout then destroys what was imported.

    [billing] Import the queue
    Imported:
    - aws_sqs_queue.invoices        <- no such resource in stacks/billing

The stack is the one that the subject's tag or scope, or a path in the message, names; else one that the diff touches;
else any. Addresses are followed through local modules and Terragrunt's `source`, and instance keys are ignored. A
registry module, a file that cannot be parsed, a later rename and a command quoted from the documentation that the
commit writes leave the import unverifiable. A declared address is consistent: only a recorded run or a saved plan
confirms it. It is an error too if that run creates the resource, fails to import it, or imports another in its place.

Remedy: commit the resource block, or correct the address.",
    check: Check::Message(check),
};

/// The most addresses that are looked up in one message.
const MOST: usize = 2000;
/// The addresses that get a hint. Each takes a search, and a long list of faults needs no more of them.
const HINTED: usize = 20;
/// A declared address that is no more edits away than this is offered as the correction.
const TYPO: usize = 3;

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    if case.facts.imports.is_empty() {
        return;
    }
    let (stacks, runs) = (Candidates::new(case), ByRuns::new(case));
    for (number, import) in case.at_most(MOST, "imports", case.facts.imports.iter()).enumerate() {
        let Some((address, _)) = Address::parse(&import.address) else { continue };
        let (stated, found) = (Stated::new(Family::Imports, import.at), stacks.look_up(case, &address));
        let path = if let Lookup::Declared(path, _) = &found { Some(path.clone()) } else { None };
        // A run that imported it makes a missing block worse, not better.
        match (runs.judge(import, &address), found) {
            (_, Lookup::Missing) if import.renamed => {
                rulings.doubt(stated, "it is not declared, but the message gives it another address")
            }
            (_, Lookup::Missing) if is_documented(case, import) => {
                rulings.doubt(stated, "it is not declared, but the commit only writes of it in a document")
            }
            (_, Lookup::Missing) => stacks.accuse(case, rulings, import, &address, number < HINTED),
            (Some(Ok(proof)), _) => rulings.confirm(stated, Basis::Run, proof).path = path,
            (Some(Err(proof)), _) => {
                let message = format!("{} is said to be imported, but the run does not import it", import.address);
                rulings
                    .contradict(stated, Basis::Run, Severity::Error, message, proof)
                    .help("import it and plan again, or correct the list");
            }
            (None, Lookup::Declared(file, line)) => {
                rulings.consistent_in(stated, &file, format!("declared in {}", place(&file, line)))
            }
            (None, Lookup::Unknown(why)) => rulings.doubt(stated, why),
        }
    }
}

/// Whether the commit changes only documents, and puts the address in one.
fn is_documented(case: &Case<'_>, import: &Import) -> bool {
    /// A commit that quotes a command from a runbook changes few files, and each must be compared for each address.
    const FEW: usize = 20;
    let changes = case.evidence.changes().unwrap_or_default();
    let quotes = |change| {
        case.evidence.lines(change).is_none_or(|lines| lines.added.iter().any(|line| line.contains(&import.address)))
    };
    changes.len() <= FEW && changes.iter().all(|change| is_documentation(&change.path)) && changes.iter().any(quotes)
}

/// The stacks that a message may mean, likeliest first.
struct Candidates<'c> {
    /// Named by the subject or by a path.
    named: Vec<&'c str>,
    /// Named in passing, or touched by the diff.
    near: Vec<&'c str>,
    rest: Vec<&'c str>,
}

impl<'c> Candidates<'c> {
    fn new(case: &'c Case<'_>) -> Self {
        let (named, changes) = (case.stacks.named(), case.evidence.changes().unwrap_or_default());
        let is_touched = |stack: &str| {
            let first = changes.get(changes.partition_point(|change| change.path < format!("{stack}/")));
            first.is_some_and(|change| is_within(&change.path, stack))
        };
        let others = case.terraform().stacks().iter().map(String::as_str).filter(|stack| !named.contains(stack));
        let (mut near, rest): (Vec<&str>, _) =
            others.partition(|stack| case.stacks.is_mentioned(stack) || is_touched(stack));
        near.sort_by_key(|stack| !is_touched(stack));
        Self { named, near, rest }
    }

    fn look_up(&self, case: &Case<'_>, address: &Address<'_>) -> Lookup {
        if case.terraform().stacks().is_empty() {
            return Lookup::Unknown("the tree has no Terraform files that can be read".to_owned());
        }
        let among = |side, stacks: &[&str]| case.terraform().look_among(side, stacks, address);
        // Where the message names a stack, another counts only if the message or the diff points at the very file.
        let is_meant = |path: &str| {
            let is_changed = case.evidence.changes().unwrap_or_default().iter().any(|change| change.path == path);
            self.named.is_empty()
                || is_changed
                || self.near.iter().any(|stack| is_within(path, stack) && case.stacks.is_mentioned(stack))
        };
        let near = || match among(Side::After, &self.near) {
            Lookup::Declared(path, _) if !is_meant(&path) => Lookup::Missing,
            Lookup::Unknown(_) if !self.named.is_empty() => Lookup::Missing,
            found => found,
        };
        let rest = || among(Side::After, if self.named.is_empty() { &self.rest } else { &[] });
        let earlier = || match among(Side::Before, &[&self.named[..], &self.near].concat()) {
            Lookup::Declared(path, _) if is_meant(&path) => {
                Lookup::Unknown(format!("{path} declared it until this commit"))
            }
            _ => Lookup::Missing,
        };
        among(Side::After, &self.named).or(near).or(rest).or(earlier)
    }

    fn accuse(&self, case: &Case<'_>, rulings: &mut Rulings<'_>, import: &Import, address: &Address<'_>, hint: bool) {
        let (tree, searched) = (case.terraform(), self.named.iter().map(|stack| label(stack)).collect::<Vec<_>>());
        let mut proof = match &searched[..] {
            [] => format!("no Terraform file in the tree declares {address}"),
            stacks => format!("{address} is not in {}, nor in a local module of it", some_of(stacks, 3)),
        };
        let others = self.near.iter().chain(&self.rest).filter(|_| !self.named.is_empty() && hint);
        if let Some(Lookup::Declared(path, line)) =
            others.map(|stack| tree.look_up(Side::After, stack, address)).find(Lookup::is_declared)
        {
            proof += &format!("; another stack has it, in {}", place(&path, line));
        }
        let message = format!("{} is said to be imported, but the stack does not declare it", import.address);
        let finding =
            rulings.contradict(Stated::new(Family::Imports, import.at), Basis::Tree, Severity::Error, message, proof);
        finding
            .paths(self.named.iter().filter(|stack| !stack.is_empty()).copied())
            .help("commit the resource block, or correct the address");
        let home =
            self.named.iter().chain(&self.near).chain(&self.rest).next().filter(|_| address.modules.is_empty() && hint);
        let (files, wanted) = (
            home.map(|stack| tree.module(Side::After, stack, "resource").files).unwrap_or_default(),
            address.to_string(),
        );
        let known = files
            .iter()
            .flat_map(|(_, file)| &file.resources)
            .map(|known| (strsim::levenshtein(&known.address, &wanted), &known.address));
        finding.correction = known.min().filter(|(distance, _)| *distance <= TYPO).map(|(_, nearest)| nearest.clone());
    }
}
