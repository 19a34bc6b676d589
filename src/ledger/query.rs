//! The ledger as a query over a history. It runs no rule.

use anyhow::{Result, bail, ensure};
use chrono::{DateTime, FixedOffset};
use serde::{Serialize, Serializer};

use super::resource::{Aliases, Prefilter, labels};
use super::{Event, Kind, Reading, Sequel};
use crate::config::Config;
use crate::engine::issue_key::issue_key;
use crate::git::{History, Reader, Remote, Repo, Walk};
use crate::message::closed_issue;
use crate::model::path::{file_name, folder_of};
use crate::model::review::{Arrivals, squashed_runs};
use crate::model::{Commit, Facts, Id, IssueRef};
use crate::terraform::{Skimmed, is_terraform, labels as words_of, spelled};

/// Which events are wanted. An event must pass each test that is given.
#[derive(Default)]
pub struct Query {
    pub resource: Option<String>,
    /// Any whole folders of a stack's path, such as its name.
    pub stack: Option<String>,
    /// A workspace, or an environment as variable files, folders or messages name it.
    pub workspace: Option<String>,
    pub issue: Option<String>,
    pub kinds: Vec<Kind>,
    /// Part of the author's name or address.
    pub author: Option<String>,
    /// What the forge told of pull requests, if it was asked.
    pub arrivals: Option<Arrivals>,
}

/// An event with its commit.
#[derive(Serialize)]
pub struct Entry {
    pub commit: Id,
    /// After `.mailmap`.
    pub author: String,
    /// That of the commit, by which periods are chosen.
    #[serde(serialize_with = "with_offset")]
    pub date: DateTime<FixedOffset>,
    #[serde(flatten)]
    pub event: Event,
}

fn with_offset<S: Serializer>(date: &DateTime<FixedOffset>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&date.to_rfc3339())
}

#[derive(Default, Serialize)]
pub struct Log {
    /// Newest first.
    pub events: Vec<Entry>,
    /// What a missing object or a size limit kept from being read, each with its commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<String>,
    /// Why the history could not be walked to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// Whether any event was in the stack that is asked for, whatever else is asked.
    #[serde(skip)]
    met_stack: bool,
}

/// A query under way in one repository.
struct Search<'a> {
    query: &'a Query,
    repo: &'a Repo,
    config: &'a Config,
    home: Option<Remote>,
    /// The key of the issue that is asked for.
    issue: Option<String>,
    aliases: Option<Aliases>,
}

/// How often the history is searched again for the further addresses of a moved resource.
const MOST_MOVES: usize = 32;

impl Query {
    /// Answers the query on the commits that `walk` gives, and tells `progress` of each that has events.
    pub fn run<'r>(
        &self,
        repo: &'r Repo,
        config: &Config,
        walk: &dyn Fn() -> Result<Walk<'r>>,
        progress: &mut dyn FnMut(&Commit),
    ) -> Result<Log> {
        let named = self.resource.as_deref().is_none_or(|address| !labels(address).is_empty());
        ensure!(named, "--resource needs an address such as aws_s3_bucket.logs");
        let home = repo.remote();
        let issue = self.issue.as_deref().map(|id| key_of(id, config, home.as_ref()));
        let aliases = self.resource.as_deref().map(Aliases::of);
        let mut search = Search { query: self, repo, config, home, issue, aliases };
        for _ in 0..MOST_MOVES {
            let (log, moves) = search.pass(&mut walk()?, progress)?;
            if !search.aliases.as_mut().is_some_and(|aliases| aliases.follow(&moves)) {
                if !log.met_stack {
                    self.ensure_stack(repo, config, walk)?;
                }
                return Ok(log);
            }
        }
        bail!(
            "the resource is moved more than the limit of {MOST_MOVES} times; narrow the search with --stack or a range"
        )
    }

    fn has_kind(&self, event: &Event) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&event.kind)
    }

    fn has_workspace(&self, event: &Event) -> bool {
        let Some(asked) = &self.workspace else { return true };
        let (wanted, own) =
            (words_of(asked), &event.environment | &words_of(event.stack.as_deref().unwrap_or_default()));
        event.ran_at.is_some() && event.workspace.as_deref().unwrap_or("default") == asked
            || !wanted.is_empty() && wanted.is_subset(&own)
    }

    fn has_stack<'s>(&self, mut stacks: impl Iterator<Item = &'s str>) -> bool {
        let Some(asked) = &self.stack else { return true };
        let asked = format!("/{}/", spelled(asked.trim_start_matches("./").trim_matches('/'))).to_lowercase();
        stacks.any(|stack| format!("/{stack}/").to_lowercase().contains(&asked))
    }

    /// Refuses a stack that is neither at HEAD nor in any event, since a mistyped one would seem to have had none.
    fn ensure_stack<'r>(&self, repo: &'r Repo, config: &Config, walk: &dyn Fn() -> Result<Walk<'r>>) -> Result<()> {
        let (Some(asked), Some(head), reader) = (&self.stack, repo.head(), repo.reader()) else { return Ok(()) };
        let files = reader.find(reader.commit(head)?.tree, &|name| str::from_utf8(name).is_ok_and(is_terraform))?;
        let mut stacks: Vec<&str> = files.iter().map(|(path, _)| spelled(folder_of(path))).collect();
        if self.has_stack(stacks.iter().copied()) {
            return Ok(());
        }
        // The search for a resource passes over the commits that show a stack which is gone.
        if self.resource.is_some() {
            return Self { stack: self.stack.clone(), ..Self::default() }
                .run(repo, config, walk, &mut |_| ())
                .map(drop);
        }
        stacks.sort_by_cached_key(|stack| (strsim::levenshtein(file_name(stack), file_name(asked)), *stack));
        stacks.dedup();
        let nearest = if stacks.is_empty() {
            String::new()
        } else {
            format!("; the nearest: {}", stacks[..stacks.len().min(3)].join(", "))
        };
        bail!("there is no stack '{asked}', at HEAD or in these commits{nearest}")
    }

    fn has_author(&self, name: &str, commit: &Commit) -> bool {
        let whole = || format!("{name}\n{} <{}>", commit.author.name, commit.author.email).to_lowercase();
        self.author.as_ref().is_none_or(|asked| whole().contains(&asked.to_lowercase()))
    }
}

/// The one spelling of an issue that the user names, as a message would name it or by its bare number.
fn key_of(id: &str, config: &Config, home: Option<&Remote>) -> String {
    let id = id.trim();
    let sign = if id.bytes().all(|byte| byte.is_ascii_digit()) { "#" } else { "" };
    let reference = closed_issue(&format!("{sign}{id}"), &config.issues.prefixes);
    reference.map_or_else(|| id.to_lowercase(), |reference| issue_key(&reference, home))
}

impl Search<'_> {
    /// One pass over the history: the answer so far, and the moves that may give the resource other addresses.
    fn pass(&self, walk: &mut Walk<'_>, progress: &mut dyn FnMut(&Commit)) -> Result<(Log, Vec<Event>)> {
        let names = self.aliases.as_ref().map(Aliases::names);
        let read = |reader: &Reader<'_>, (prefilter, files): &(Prefilter, Skimmed), commit: &Commit| {
            let squashed = squashed_runs(self.query.arrivals.as_ref(), commit.id);
            if squashed.is_empty() && names.as_ref().is_some_and(|names| !prefilter.may_concern(reader, commit, names))
            {
                return None;
            }
            let facts = crate::message::facts(&commit.message, &self.config.issues.prefixes);
            let refusal = facts.as_ref().err().map(ToString::to_string);
            let facts = facts.unwrap_or_default();
            let mut reading = Reading::of(reader, files, self.config, commit, &facts, squashed);
            reading.unchecked.extend(refusal);
            Some((commit.clone(), reader.reverted_commits(&facts), self.spellings(&facts, &reading), reading))
        };
        let (mut log, mut moves, mut sequel) = (Log::default(), Vec::new(), Sequel::new(self.repo));
        let mut history = History::new(self.repo, &walk.tips);
        let mailmap = self.repo.mailmap(self.repo.head());
        self.repo.map_commits(walk, read, |read| {
            let Some((commit, reverts, spellings, reading)) = read else { return Ok(true) };
            progress(&commit);
            log.unchecked.extend(reading.unchecked.iter().map(|what| format!("{} {what}", commit.id.short())));
            let later = history.visit(&commit, reverts.as_deref());
            let mut events = sequel.pass(commit.id, reading, later.reverted_by(), later.duplicate_of);
            events.retain(|event| self.query.has_stack(event.stacks()));
            log.met_stack |= !events.is_empty();
            if let Some(aliases) = &self.aliases {
                aliases.select(&mut events);
                moves.extend(events.iter().filter(|event| event.from.is_some()).cloned());
            }
            events.retain(|event| self.query.has_kind(event) && self.has_issue(event, &spellings));
            events.retain(|event| self.query.has_workspace(event));
            let author = mailmap.name(&commit.author);
            if self.query.has_author(&author, &commit) {
                log.events.extend(events.into_iter().map(|event| Entry {
                    commit: commit.id,
                    author: author.clone(),
                    date: commit.committer.time,
                    event,
                }));
            }
            Ok(true)
        })?;
        log.incomplete = walk.incomplete().map(str::to_owned);
        Ok((log, moves))
    }

    /// How a message writes the issue that is asked for.
    fn spellings(&self, facts: &Facts, reading: &Reading) -> Vec<String> {
        let is_asked = |reference: &&IssueRef| {
            self.issue.as_ref().is_some_and(|asked| *asked == issue_key(reference, self.home.as_ref()))
        };
        // A key in the name of a branch is no fact.
        let keys = reading.events.iter().chain(&reading.keys).filter_map(|event| event.issue.as_ref());
        let keys = keys.filter(|key| self.issue.as_ref().is_some_and(|asked| asked.eq_ignore_ascii_case(key)));
        facts.issues.iter().filter(is_asked).map(|reference| &reference.id).chain(keys).cloned().collect()
    }

    /// All that a commit does belongs to an issue that it names, but for what it does to other issues.
    fn has_issue(&self, event: &Event, spellings: &[String]) -> bool {
        self.issue.is_none() || event.issue.as_ref().map_or(!spellings.is_empty(), |id| spellings.contains(id))
    }
}
