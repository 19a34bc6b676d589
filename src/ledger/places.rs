//! Which stack a sentence of a message is about.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::{Event, Kind};
use crate::model::path::file_name;
use crate::model::{Address, Commit, Side};
use crate::terraform::{Lookup, Stacks, is_terraform, spelled};

/// What reports call the root folder.
pub const ROOT: &str = ".";
/// The changed stacks in which an address is sought.
const MOST_SEARCHED: usize = 8;
/// The files by which other tools than Terraform describe live systems.
const OTHER_TOOLS: [&str; 10] = [
    "Chart.yaml",
    "Pulumi.yaml",
    "ansible.cfg",
    "cdk.json",
    "fly.toml",
    "helmfile.yaml",
    "kustomization.yaml",
    "kustomization.yml",
    "samconfig.toml",
    "serverless.yml",
];

/// The stacks around one commit, each spelled as a path. Nothing is read until a sentence asks.
pub(super) struct Places<'a, 't> {
    stacks: &'a Stacks<'t>,
    commit: &'a Commit,
    /// The events of the diff.
    blocks: &'a [Event],
    named: OnceCell<Vec<&'a str>>,
    main: OnceCell<Option<&'a str>>,
}

/// The words of a text, with paths and hyphenated names kept whole.
fn names_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !"-_/".contains(c));
    words.map(|word| word.trim_matches('/').to_lowercase()).collect()
}

/// The one stack, if there is exactly one.
fn only<'s>(mut stacks: impl Iterator<Item = &'s str>) -> Option<&'s str> {
    let first = stacks.next()?;
    stacks.all(|other| other == first).then_some(first)
}

impl<'a, 't> Places<'a, 't> {
    pub fn new(stacks: &'a Stacks<'t>, commit: &'a Commit, blocks: &'a [Event]) -> Self {
        Self { stacks, commit, blocks, named: OnceCell::new(), main: OnceCell::new() }
    }

    /// Whether the repository describes any live system. In a program, "destroy" and "apply" mean other things.
    pub fn has_infrastructure(&self) -> bool {
        if self.touched().next().is_some() {
            return true;
        }
        let mut found = false;
        let searched = self.stacks.tree.evidence.each_folder(Side::After, &mut |_, folder| {
            found = folder.has(|name| is_terraform(name) || OTHER_TOOLS.contains(&name));
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found || searched.is_none()
    }

    /// The stack that a sentence gives by its path or its name, or else that of the message as a whole.
    /// A destroy is about the stack that loses blocks.
    pub fn about(&self, sentence: &str, kind: Kind) -> Option<String> {
        let words = names_in(sentence);
        // Finding the named stacks takes a search of the tree.
        let named = if words.iter().any(|word| word.contains('/')) { self.named() } else { &[] };
        let known = self.touched().chain(named.iter().copied());
        let losing = self.blocks.iter().filter(|block| kind == Kind::Destroy && block.kind == Kind::Removed);
        only(known.filter(|stack| stack.contains('/') && words.contains(&stack.to_lowercase())))
            .or_else(|| only(losing.filter_map(|block| block.stack.as_deref())))
            .or_else(|| only(self.touched().filter(|stack| words.contains(&file_name(stack).to_lowercase()))))
            .or_else(|| self.main())
            .map(str::to_owned)
    }

    /// The one stack of this name or path, among those that the commit changes or else among all.
    pub fn called(&self, name: &str) -> Option<String> {
        let is_called = |stack: &&str| Stacks::is_called(stack, name) && !stack.contains("modules/");
        let all = || self.stacks.tree.stacks().iter().map(|stack| spelled(stack));
        only(self.touched().filter(is_called)).or_else(|| only(all().filter(is_called))).map(str::to_owned)
    }

    /// The stack that declares an address, and the file: `likeliest`, or another that the commit names or changes.
    pub fn declaration(&self, likeliest: Option<&str>, address: &str) -> Option<(String, String)> {
        let (address, _) = Address::parse(address)?;
        let mut others = self.named().iter().copied().chain(self.touched().take(MOST_SEARCHED));
        let declares = |stack: &str| {
            let folder = if stack == ROOT { "" } else { stack };
            match self.stacks.tree.look_among(Side::After, &[folder], &address) {
                Lookup::Declared(path, _) => Some((stack.to_owned(), path)),
                Lookup::Unknown(_) | Lookup::Missing => None,
            }
        };
        likeliest.and_then(declares).or_else(|| others.find_map(declares))
    }

    /// The stack that declares an address, or did until this commit.
    pub fn home_of(&self, likeliest: Option<&str>, address: &str) -> Option<String> {
        let is_part = |own: &String| format!(".{address}.").contains(&format!(".{own}."));
        let gone = self
            .blocks
            .iter()
            .filter(|block| block.kind == Kind::Removed && block.address.as_ref().is_some_and(is_part));
        let gone = only(gone.filter_map(|block| block.stack.as_deref())).map(str::to_owned);
        gone.or_else(|| Some(self.declaration(likeliest, address)?.0))
    }

    /// The stack of the message as a whole. A subject's scope can be a mere label that a stack happens to share, so it
    /// yields to a changed stack that the message speaks of.
    fn main(&self) -> Option<&'a str> {
        *self.main.get_or_init(|| {
            let subject = names_in(self.commit.subject());
            let in_subject =
                |stack: &&str| [stack, file_name(stack)].iter().any(|it| subject.contains(&it.to_lowercase()));
            let (scope, lone) = (|| only(self.named().iter().copied().filter(in_subject)), only(self.touched()));
            match self.touched().filter(in_subject).collect::<Vec<_>>()[..] {
                [stack] => Some(stack),
                [_, ..] => scope().filter(|scope| self.touched().any(|stack| stack == *scope)),
                [] if lone.is_some_and(|stack| self.stacks.is_mentioned(stack) || scope().is_none()) => lone,
                [] if lone.is_none() && self.touched().next().is_some() => None,
                [] => scope().or_else(|| only(self.named().iter().copied())),
            }
        })
    }

    fn touched(&self) -> impl Iterator<Item = &'a str> + use<'a, 't> {
        self.stacks.touched().keys().map(|folder| spelled(folder))
    }

    /// The stacks that the subject's scope names, or that the message gives by path.
    fn named(&self) -> &[&'a str] {
        self.named.get_or_init(|| self.stacks.named().into_iter().map(spelled).collect())
    }
}
