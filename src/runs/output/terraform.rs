//! What Terraform and OpenTofu print, as text or JSON, alone or through Terragrunt.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{counts, plain};
use crate::model::{Address, Tally};
use crate::runs::run::{Action, Kind, NOTHING, Run};

/// Values in a plan can quote anything, and are indented by more than this. It leaves room for a pasted block.
const DEEPEST_OWN_LINE: usize = 6;

/// How the remark above a resource goes on after its address.
const INTENTIONS: [(&str, Action); 9] = [
    ("will be created", Action::Create),
    ("will be updated", Action::Update),
    ("will be destroyed", Action::Delete),
    ("will be imported", Action::Import),
    ("will be replaced", Action::Replace),
    ("must be replaced", Action::Replace),
    ("is tainted, so", Action::Replace),
    ("will be removed from", Action::Forget),
    ("will no longer be managed", Action::Forget),
];

/// How a line of progress goes on after the address.
const DEEDS: [(&str, Action); 5] = [
    (": Creation complete", Action::Create),
    (": Modifications complete", Action::Update),
    (": Destruction complete", Action::Delete),
    (": Import complete", Action::Import),
    (": Importing from ID", Action::Import),
];

/// What one run in one unit has printed.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The unit's folder, as Terragrunt gives it.
    pub unit: Option<String>,
    pub planned: Option<Tally>,
    pub applied: Option<Tally>,
    /// Whether there was an error. One can be harmless, or be followed by a retry.
    pub erred: bool,
    /// Whether the user said no to the apply.
    pub declined: bool,
    /// Whether an import was refused only because the resource is in the state.
    pub already_managed: bool,
    no_changes: bool,
    changes_outputs: bool,
    narrowed: bool,
    intended: Vec<(Action, String)>,
    done: Vec<(Action, String)>,
}

/// The outcomes in some output, in the order in which they begin.
#[derive(Default)]
pub struct Transcript {
    pub outcomes: Vec<Outcome>,
    /// For each unit, the place of its latest outcome.
    latest: FxHashMap<Option<String>, usize>,
}

impl Transcript {
    pub fn line(&mut self, line: &str) {
        let line = plain(line);
        match line.starts_with('{').then(|| serde_json::from_str(&line).ok()).flatten() {
            Some(document) => self.json(None, &document),
            None => {
                let (unit, own) = without_prefix(&line);
                self.own_line(unit, own);
            }
        }
    }

    /// A line of `plan -json` or of Terragrunt's JSON log, or all of `show -json`.
    pub fn json(&mut self, unit: Option<&str>, document: &Value) {
        if let Some(text) = document["msg"].as_str() {
            let unit = document["working-dir"].as_str();
            return text.lines().for_each(|line| self.own_line(unit, &plain(line)));
        }
        if is_shown_plan(document) {
            return self.begin(unit).shown(document);
        }
        let Some(message) = document["@message"].as_str() else { return };
        match document["type"].as_str() {
            Some("planned_change") => self.unplanned(unit).planned_change(&document["change"]),
            Some("change_summary") if document["changes"]["operation"] == "plan" => {
                let count = |key: &str| document["changes"][key].as_u64().or(Some(0));
                let (add, change, destroy) = (count("add"), count("change"), count("remove"));
                let tally = Tally { add, change, destroy, import: count("import"), forget: count("forget") };
                let outcome = self.unplanned(unit);
                (outcome.planned, outcome.no_changes) = (Some(tally), tally == NOTHING && outcome.intended.is_empty());
            }
            Some("outputs") => {
                let outputs = document["outputs"].as_object().into_iter().flatten();
                let mut actions = outputs.filter_map(|(_, output)| output["action"].as_str());
                self.current(unit).no_changes &= actions.all(|action| action == "noop");
            }
            _ => self.current(unit).progress(message),
        }
    }

    fn own_line(&mut self, unit: Option<&str>, line: &str) {
        let text = line.trim_start();
        if line.len() - text.len() > DEEPEST_OWN_LINE || text.is_empty() {
            return;
        }
        if let Some(document) =
            Some(text).filter(|text| text.starts_with("{\"@")).and_then(|text| serde_json::from_str(text).ok())
        {
            return self.json(unit, &document);
        }
        // An apply ends with the values of the outputs, which are not indented.
        if self.current(unit).applied.is_some() && !text.ends_with("will perform the following actions:") {
            let outcome = self.current(unit);
            return outcome.narrowed |= shows_partial_run(text);
        }
        let no_changes = text.starts_with("No changes.");
        if let Some(tally) = text.strip_prefix("Plan: ").and_then(tally).or(no_changes.then_some(NOTHING)) {
            // A comment on a pull request repeats the summary of its plan.
            if self.current(unit).planned != Some(tally) {
                let outcome = self.unplanned(unit);
                (outcome.planned, outcome.no_changes) = (Some(tally), no_changes);
                outcome.narrowed |= shows_partial_run(text);
            }
        } else if text.ends_with("will perform the following actions:") {
            self.unplanned(unit);
        } else if text.starts_with("# (imported from") {
            let intended = &mut self.current(unit).intended;
            intended.extend(intended.last().map(|(_, address)| (Action::Import, address.clone())));
        } else if let Some(intention) = text.strip_prefix("# ").and_then(intention) {
            self.unplanned(unit).intended.push(intention);
        } else {
            self.current(unit).progress(text);
        }
    }

    fn current(&mut self, unit: Option<&str>) -> &mut Outcome {
        match self.latest.get(&unit.map(str::to_owned)) {
            Some(&place) => &mut self.outcomes[place],
            None => self.begin(unit),
        }
    }

    /// The unit's outcome if its plan is still to come, and otherwise a new one.
    fn unplanned(&mut self, unit: Option<&str>) -> &mut Outcome {
        if self.current(unit).tally().is_some() { self.begin(unit) } else { self.current(unit) }
    }

    fn begin(&mut self, unit: Option<&str>) -> &mut Outcome {
        let unit = unit.map(str::to_owned);
        self.latest.insert(unit.clone(), self.outcomes.len());
        self.outcomes.push_mut(Outcome { unit, ..Outcome::default() })
    }
}

impl Outcome {
    /// The last outcome, and before it any that changed the state. A wrapper may plan before it applies, and Terragrunt
    /// tries again after some errors. Results that differ may be of several environments, so none is whole.
    pub fn of_one_stack(mut outcomes: Vec<Self>, kind: Kind) -> Vec<Self> {
        outcomes.retain(|it| it.unit.is_none());
        let mut last = outcomes.pop().unwrap_or_default();
        let result = |it: &Self| if kind.applies() { it.applied } else { it.tally() }.filter(|_| !it.erred);
        last.narrowed |= outcomes.iter().any(|it| result(it).is_some() && result(it) != result(&last));
        let acted = outcomes.into_iter().filter(|it| kind.applies() && !it.done.is_empty());
        acted.map(|it| Self { narrowed: true, ..it }).chain([last]).collect()
    }

    /// The last counts that it gave. A plan that changes only outputs has none, and so has zeros.
    pub fn tally(&self) -> Option<Tally> {
        self.applied.or(self.planned).or(self.changes_outputs.then_some(NOTHING))
    }

    /// False for the apply of a saved plan.
    pub fn shows_plan(&self) -> bool {
        self.planned.is_some() || self.changes_outputs
    }

    /// Whether it shows any work, as opposed to Terragrunt's own log.
    pub fn is_telling(&self) -> bool {
        self.tally().is_some() || !self.done.is_empty() || self.erred && self.unit.is_some()
    }

    /// The counts and resources, as a run of this kind.
    pub fn into_run(self, kind: Kind, failed: bool) -> Run {
        // A remote apply with nothing to do ends after its plan.
        let counted = if kind.applies() { self.applied.or(self.no_changes.then_some(NOTHING)) } else { self.tally() };
        let mut tally = counted.filter(|_| kind.plans() && !failed);
        // The apply of a saved plan does not repeat it, and one that fails does only a part.
        let as_planned = kind == Kind::Plan || tally.is_some() && !self.intended.is_empty();
        let resources = if as_planned { self.intended } else { with_replacements(self.done) };
        // Only OpenTofu counts what is forgotten.
        let forgotten = resources.iter().filter(|(action, _)| *action == Action::Forget).count() as u64;
        tally.iter_mut().for_each(|tally| tally.forget = tally.forget.max(Some(forgotten)));
        let no_changes = self.no_changes && tally == Some(NOTHING);
        Run { kind, failed, narrowed: self.narrowed, tally, no_changes, resources, ..Run::default() }
    }

    fn progress(&mut self, line: &str) {
        let diagnostic = line.trim_start_matches(['│', ' ']);
        self.erred |= diagnostic.starts_with("Error: ") || line.starts_with("Planning failed.");
        self.erred |= line.ends_with("but then encountered a problem:") || line.starts_with("* Failed to execute");
        self.already_managed |= diagnostic.starts_with("Error: Resource already managed");
        self.declined |= line.ends_with("Apply cancelled.") || line.ends_with("Destroy cancelled.");
        // An interrupt at the prompt, or a no to a remote run.
        let refusals = ["Error: error asking for approval", "Error: Apply discarded.", "Error: Destroy discarded."];
        if refusals.iter().any(|refusal| diagnostic.starts_with(refusal)) {
            (self.declined, self.erred) = (true, false);
        }
        self.changes_outputs |= line == "Changes to Outputs:";
        self.narrowed |= shows_partial_run(line);
        let summary = ["Apply complete! Resources: ", "Destroy complete! Resources: "];
        self.applied = self.applied.or_else(|| summary.iter().find_map(|label| tally(line.strip_prefix(label)?)));
        self.done.extend(deed(line));
    }

    fn planned_change(&mut self, change: &Value) {
        let action = match change["action"].as_str() {
            Some("create") => Some(Action::Create),
            Some("update") => Some(Action::Update),
            Some("delete") => Some(Action::Delete),
            Some("replace") => Some(Action::Replace),
            Some("remove" | "forget") => Some(Action::Forget),
            Some("move") => Some(Action::Move),
            _ => None,
        };
        self.intend(&change["resource"]["addr"], action, change);
    }

    fn intend(&mut self, address: &Value, action: Option<Action>, change: &Value) {
        let Some(address) = address.as_str().filter(|address| Address::parse(address).is_some()) else { return };
        let import = (!change["importing"].is_null()).then_some(Action::Import);
        self.intended.extend(action.into_iter().chain(import).map(|action| (action, address.to_owned())));
    }

    /// `show -json` has no totals, so they are counted as Terraform counts them.
    fn shown(&mut self, document: &Value) {
        for resource in document["resource_changes"].as_array().into_iter().flatten() {
            let actions = resource["change"]["actions"].as_array();
            let does = |action: &str| actions.is_some_and(|actions| actions.iter().any(|known| known == action));
            let ways = [
                (does("create") && does("delete"), Action::Replace),
                (does("create"), Action::Create),
                (does("delete"), Action::Delete),
                (does("update"), Action::Update),
                (does("forget"), Action::Forget),
                (resource["previous_address"].is_string(), Action::Move),
            ];
            if resource["mode"].as_str().is_none_or(|mode| mode == "managed") {
                let action = ways.into_iter().find_map(|(applies, action)| applies.then_some(action));
                self.intend(&resource["address"], action, &resource["change"]);
            }
        }
        let count =
            |wanted: &[Action]| Some(self.intended.iter().filter(|(action, _)| wanted.contains(action)).count() as u64);
        self.planned = Some(Tally {
            add: count(&[Action::Create, Action::Replace]),
            change: count(&[Action::Update]),
            destroy: count(&[Action::Delete, Action::Replace]),
            import: count(&[Action::Import]),
            forget: count(&[Action::Forget]),
        });
        let mut outputs = document["output_changes"].as_object().into_iter().flatten();
        self.no_changes = self.intended.is_empty() && outputs.all(|(_, output)| output["actions"][0] == "no-op");
        self.erred = document["errored"] == true;
    }
}

/// Whether a document is what `show -json` prints for a plan.
pub fn is_shown_plan(document: &Value) -> bool {
    document.get("planned_values").is_some() || document.get("resource_changes").is_some()
}

/// A wrapper, a saved plan or Terragrunt's `extra_arguments` can hide `-target` and `-refresh-only` from the command line.
fn shows_partial_run(line: &str) -> bool {
    let signs =
        ["Resource targeting is in effect", "Applied changes may be incomplete", "still matches the configuration."];
    signs.iter().any(|sign| line.ends_with(sign)) || line.starts_with("This is a refresh-only plan")
}

/// The unit that Terragrunt's prefix names, and the line as Terraform printed it.
fn without_prefix(line: &str) -> (Option<&str>, &str) {
    if let Some((keys, own)) = line.split_once(" msg=").filter(|_| line.starts_with("time=")) {
        return (keys.split_once(" prefix=").map(|(_, unit)| unit.split(" tf-path=").next().unwrap_or(unit)), own);
    }
    // Before the level stands the time, and in the log of a CI job that job's time too.
    let after_level = [" STDOUT ", " STDERR "].iter().find_map(|level| line.split_once(level));
    let after_level =
        after_level.filter(|(times, _)| times.split(' ').all(|time| time.starts_with(|c: char| c.is_ascii_digit())));
    let rest = after_level.map(|(_, rest)| rest).or(line.strip_prefix("STDOUT ")).or(line.strip_prefix("STDERR "));
    let (logged, rest) = (rest.is_some(), rest.unwrap_or(line));
    let (unit, rest) = rest
        .strip_prefix('[')
        .and_then(|rest| rest.split_once("] "))
        .map_or((None, rest), |(unit, rest)| (Some(unit), rest));
    let is_program = |name: &str| {
        logged || ["tofu", "terraform"].iter().any(|program| name.starts_with(program) && !name.contains(['_', ' ']))
    };
    (unit, rest.split_once(": ").filter(|(name, _)| is_program(name)).map_or(rest, |(_, own)| own))
}

/// The counts of a summary line, after its label.
fn tally(text: &str) -> Option<Tally> {
    let (mut tally, mut any) = (NOTHING, false);
    for (number, verb) in counts(text) {
        let count = match verb {
            "add" | "added" => &mut tally.add,
            "change" | "changed" => &mut tally.change,
            "destroy" | "destroyed" => &mut tally.destroy,
            "import" | "imported" => &mut tally.import,
            "forget" | "forgotten" => &mut tally.forget,
            _ => continue,
        };
        (*count, any) = (Some(number), true);
    }
    any.then_some(tally)
}

/// The address at the start of a line, with its keys, and what follows it.
fn address(line: &str) -> Option<(&str, &str)> {
    let rest = Address::parse(line)?.1;
    let past_deposed = rest.strip_prefix(" (deposed object ").and_then(|rest| rest.split_once(')'));
    Some((&line[..line.len() - rest.len()], past_deposed.map_or(rest, |(_, rest)| rest)))
}

fn intention(remark: &str) -> Option<(Action, String)> {
    let (resource, rest) = address(remark)?;
    if let Some(new) = rest.strip_prefix(" has moved to ") {
        return Some((Action::Move, address(new)?.0.to_owned()));
    }
    let (_, action) = INTENTIONS.iter().find(|(words, _)| rest.trim_start().starts_with(words))?;
    Some((*action, resource.to_owned()))
}

fn deed(line: &str) -> Option<(Action, String)> {
    if let Some((forgotten, "")) = line.strip_prefix("Removed ").and_then(address) {
        return Some((Action::Forget, forgotten.to_owned()));
    }
    if let Some((_, new)) = line.strip_prefix("Move \"").and_then(|rest| rest.split_once("\" to ")) {
        return Some((Action::Move, serde_json::from_str(new).ok()?));
    }
    let (resource, rest) = address(line)?;
    DEEDS.iter().find(|(words, _)| rest.starts_with(words)).map(|(_, action)| (*action, resource.to_owned()))
}

/// Makes one replacement of the destruction and the creation of an address.
fn with_replacements(mut done: Vec<(Action, String)>) -> Vec<(Action, String)> {
    let having =
        |wanted| done.iter().filter(|(action, _)| *action == wanted).map(|(_, address)| address.clone()).collect();
    let (created, deleted): (FxHashSet<String>, FxHashSet<String>) = (having(Action::Create), having(Action::Delete));
    done.retain_mut(|(action, address)| {
        if *action == Action::Delete && created.contains(address) {
            *action = Action::Replace;
        }
        *action != Action::Create || !deleted.contains(address)
    });
    done
}
