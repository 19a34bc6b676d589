//! The resource that a query asks about, under each address that `moved` blocks give it.

use std::collections::BTreeSet;

use memchr::memmem;

use super::{Event, Kind};
use crate::git::Reader;
use crate::model::path::{file_name, folders};
use crate::model::{Cache, Commit, Entry, Id};
use crate::terraform::is_configuration;

/// The addresses of one resource or module, each as its labels, without instance keys.
pub(super) struct Aliases {
    asked: Vec<String>,
    /// What a move in a stack shows to be the same, with that stack.
    moved: BTreeSet<(Option<String>, Vec<String>)>,
}

/// Two labels that stand side by side in an address.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Name<'a> {
    /// Empty if only one label is known.
    kind: &'a str,
    name: &'a str,
}

/// Passes over the commits that cannot concern a resource. For each file's content, it keeps whether that names it.
pub(super) struct Prefilter(Cache<Id, bool>);

impl Default for Prefilter {
    fn default() -> Self {
        Self(Cache::new(100_000))
    }
}

/// `module.net["a.b"].aws_subnet.main[0]` has the labels `module`, `net`, `aws_subnet` and `main`.
pub(super) fn labels(address: &str) -> Vec<String> {
    let (mut plain, mut in_key, mut in_string) = (String::new(), false, false);
    for c in address.trim().chars() {
        match c {
            '"' if in_key => in_string = !in_string,
            '[' | ']' if !in_string => in_key = c == '[',
            _ if !in_key => plain.push(c),
            _ => {}
        }
    }
    plain.split('.').filter(|label| !label.is_empty()).map(str::to_owned).collect()
}

/// Whether an event at the address `found` concerns what is `asked` for.
fn concerns(found: &[String], asked: &[String], event: &Event) -> bool {
    let within = found.windows(asked.len()).any(|labels| labels == asked);
    // The module that holds it comes or goes.
    let holds = asked.starts_with(found);
    // A block in a module's own folder does not know the name by which the module is called.
    let in_module = |path: &String| folders(path).any(|folder| folder == "modules");
    within || holds || asked.ends_with(found) && event.path.as_ref().is_some_and(in_module)
}

/// What a move from `old` to `new` makes of an address. A moved module takes along all that is in it.
fn renamed(address: &[String], old: &[String], new: &[String]) -> Option<Vec<String>> {
    match (address.strip_prefix(old), address.strip_suffix(old)) {
        (Some(inner), _) => (inner.is_empty() || !new.starts_with(old)).then(|| [new, inner].concat()),
        (_, Some(outer)) => (!new.ends_with(old)).then(|| [outer, new].concat()),
        _ => old.ends_with(address).then(|| new.to_vec()),
    }
}

impl Aliases {
    pub fn of(address: &str) -> Self {
        Self { asked: labels(address), moved: BTreeSet::new() }
    }

    /// The resource's addresses in a stack.
    fn in_stack<'a>(&'a self, stack: &'a Option<String>) -> impl Iterator<Item = &'a Vec<String>> {
        self.moved.iter().filter(move |(place, _)| place == stack).map(|(_, alias)| alias).chain([&self.asked])
    }

    fn matches(&self, event: &Event) -> bool {
        let mut found = event.resources().chain(&event.from).map(|address| labels(address));
        found.any(|found| self.in_stack(&event.stack).any(|alias| concerns(&found, alias, event)))
    }

    /// Keeps the events of one commit that concern the resource. A destroy that names nothing does, where the commit
    /// removes the resource from that stack.
    pub fn select(&self, events: &mut Vec<Event>) {
        let removals = events.iter().filter(|event| event.kind == Kind::Removed && self.matches(event));
        let removed_from: BTreeSet<_> = removals.map(|event| event.stack.clone()).collect();
        events.retain(|event| match event.resources().next() {
            Some(_) => self.matches(event),
            None => event.kind == Kind::Destroy && removed_from.contains(&event.stack),
        });
    }

    /// Learns the other address of each of these moves, and says whether any is new.
    pub fn follow(&mut self, moves: &[Event]) -> bool {
        let known = self.moved.len();
        for event in moves {
            let [from, to] =
                [&event.from, &event.address].map(|address| labels(address.as_deref().unwrap_or_default()));
            let both_ways = |alias: &Vec<String>| [renamed(alias, &from, &to), renamed(alias, &to, &from)];
            let others: Vec<_> = self.in_stack(&event.stack).flat_map(both_ways).flatten().collect();
            let new = others.into_iter().filter(|alias| !alias.is_empty() && *alias != self.asked);
            self.moved.extend(new.map(|alias| (event.stack.clone(), alias)));
        }
        self.moved.len() > known
    }

    /// What any mention of the resource holds one of: its own type and name, or the call of its outermost module.
    pub fn names(&self) -> Vec<Name<'_>> {
        let mut names = BTreeSet::new();
        for alias in self.moved.iter().map(|(_, alias)| alias).chain([&self.asked]) {
            let ends = [alias.last_chunk(), alias.first_chunk().filter(|[first, _]| first == "module")];
            names.extend(ends.into_iter().flatten().map(|[kind, name]| Name { kind, name }));
            names.extend(alias.first().filter(|_| alias.len() == 1).map(|name| Name { kind: "", name }));
        }
        names.into_iter().collect()
    }
}

impl Prefilter {
    /// False only if the commit has no event about any of `names`. It parses nothing, and reads each file once.
    pub fn may_concern(&self, reader: &Reader<'_>, commit: &Commit, names: &[Name<'_>]) -> bool {
        let is_named_in = |text: &[u8]| {
            names.iter().any(|it| [it.kind, it.name].iter().all(|label| memmem::find(text, label.as_bytes()).is_some()))
        };
        let holds_name =
            |entry: Entry| self.0.get_or(entry.id, || reader.blob(entry.id).map_or(true, |it| is_named_in(&it)));
        let touched = || {
            let Ok(changes) = reader.changes(commit) else { return true };
            let files = changes.iter().filter(|change| is_configuration(file_name(&change.path)));
            files.flat_map(|change| [change.old, change.new]).flatten().filter(Entry::is_file).any(holds_name)
        };
        is_named_in(commit.message.as_bytes())
            || !matches!(reader.note(commit.id), Ok(None))
            || !commit.is_merge() && touched()
    }
}
