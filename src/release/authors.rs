//! Who wrote a release, and how much of it with a coding agent.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Record, agents};
use crate::model::{Audit, Trailer};

#[derive(Serialize)]
pub struct Authors {
    /// The most commits first.
    pub people: Vec<Author>,
    pub agents: Vec<Agent>,
    /// The commits that a coding agent wrote or co-authored.
    pub commits_with_agent: usize,
}

#[derive(Serialize)]
pub struct Author {
    /// After `.mailmap`.
    pub name: String,
    pub commits: usize,
    pub commits_with_agent: usize,
}

#[derive(Serialize)]
pub struct Agent {
    pub name: &'static str,
    pub commits: usize,
}

/// Who made one commit.
#[derive(PartialEq, Eq, Hash)]
pub struct Credit {
    /// The author's name, after `.mailmap`.
    pub author: String,
    /// The coding agents that it credits.
    pub agents: BTreeSet<&'static str>,
}

impl Authors {
    pub(super) fn of(records: &[Record]) -> Self {
        let mut people: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        let mut agents: BTreeMap<&str, usize> = BTreeMap::new();
        for record in records {
            let credited = &record.credit.agents;
            let (commits, with_agent) = people.entry(&record.credit.author).or_default();
            *commits += 1;
            *with_agent += usize::from(!credited.is_empty());
            credited.iter().for_each(|agent| *agents.entry(agent).or_default() += 1);
        }
        let author =
            |(name, (commits, commits_with_agent))| Author { name: str::to_owned(name), commits, commits_with_agent };
        let mut people: Vec<Author> = people.into_iter().map(author).collect();
        let mut agents: Vec<Agent> = agents.into_iter().map(|(name, commits)| Agent { name, commits }).collect();
        people.sort_by_key(|author| Reverse(author.commits));
        agents.sort_by_key(|agent| Reverse(agent.commits));
        Self { commits_with_agent: people.iter().map(|author| author.commits_with_agent).sum(), people, agents }
    }
}

/// The two parts of `Name <address>`. Either may be empty.
pub(super) fn name_and_address(trailer: &Trailer) -> (&str, &str) {
    let (name, rest) = trailer.value.split_once('<').unwrap_or((&trailer.value, ""));
    (name.trim(), rest.split('>').next().unwrap_or_default().trim())
}

/// The coding agents that the commit names as its author, or credits in a trailer.
pub(super) fn agents_of(audit: &Audit) -> BTreeSet<&'static str> {
    let credited = audit.facts.trailers.iter().filter_map(|trailer| {
        let (name, email) = name_and_address(trailer);
        let identified = || agents::identified(name, email);
        match trailer.key.to_ascii_lowercase().as_str() {
            "co-authored-by" | "co-developed-by" => identified(),
            "assisted-by" | "generated-by" | "made-with" if email.is_empty() => agents::named(name),
            "assisted-by" | "generated-by" => identified(),
            _ => None,
        }
    });
    credited.chain(agents::identified(&audit.commit.author.name, &audit.commit.author.email)).collect()
}
