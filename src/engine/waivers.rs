//! Waivers: by hash in the configuration, by a trailer in the message, and by a baseline.

use std::sync::OnceLock;

use anyhow::Result;

use super::Auditor;
use crate::config::Config;
use crate::git::{IdSet, Repo};
use crate::model::{Audit, Finding, Id, Resolved, Severity, Waiver};
use crate::rules;

/// The key of the trailer that waives a finding: `Audit-Waive: <rule or family> <reason>`.
pub const TRAILER: &str = "Audit-Waive";

/// The baseline commit, and its history once a finding needs it.
pub(super) struct Baseline {
    tip: Option<Id>,
    history: OnceLock<IdSet>,
}

impl Baseline {
    pub fn new(repo: &Repo, config: &Config) -> Result<Self> {
        let tip = match config.baseline.as_ref().map(|baseline| &baseline.commit.0) {
            None => None,
            Some(hex) => match repo.reader().resolve_hex(hex) {
                Resolved::Commit(commit) => Some(commit.id),
                // A shallow clone that lacks the baseline lacks its ancestors too.
                Resolved::Unknown => None,
                _ => {
                    let offset = config.source.text.to_ascii_lowercase().find(hex).unwrap_or(0);
                    return Err(config
                        .source
                        .error(offset, &format!("the baseline {hex} is no commit of this repository")));
                }
            },
        };
        Ok(Self { tip, history: OnceLock::new() })
    }

    fn covers(&self, repo: &Repo, id: Id) -> bool {
        let history = |tip| {
            let mut history = repo.id_set();
            repo.walk_between(&[tip], &[]).for_each(|commit| _ = history.insert(commit.id));
            history
        };
        self.tip.is_some_and(|tip| !id.is_pending() && self.history.get_or_init(|| history(tip)).contains(id))
    }
}

impl Auditor<'_> {
    /// Turns a finding into a note if a waiver covers it.
    pub(super) fn waive(&self, audit: &Audit, finding: &mut Finding) {
        if finding.severity == Severity::Note {
            return;
        }
        let (id, rule) = (audit.commit.id, finding.rule);
        let by_hash = || {
            let waiver = self.config.waivers.iter().find(|waiver| {
                id.starts_with(&waiver.commit.0)
                    && (waiver.rules.is_empty() || waiver.rules.iter().any(|name| rules::names(name.get_ref(), rule)))
            });
            Some(("config", waiver?.reason.0.as_str()))
        };
        let by_baseline = || {
            let baseline = self.config.baseline.as_ref().filter(|_| self.baseline.covers(self.repo, id));
            Some(("baseline", baseline?.reason.0.as_str()))
        };
        let trailers = audit.facts.trailers.iter().filter(|trailer| trailer.key.eq_ignore_ascii_case(TRAILER));
        let reason =
            trailers.clone().filter_map(|trailer| reason_for(&trailer.value, rule)).max_by_key(|reason| reason.len());
        let by_trailer = reason.filter(|reason| !reason.is_empty() && !self.config.forbid_waiver_trailers);
        if let Some((by, reason)) = by_hash().or(by_trailer.map(|reason| ("trailer", reason))).or_else(by_baseline) {
            finding.waived = Some(Waiver { by, reason: reason.to_owned(), severity: finding.severity });
            finding.severity = Severity::Note;
        } else if reason.is_some() && self.config.forbid_waiver_trailers {
            finding.evidence(format!("the configuration forbids {TRAILER} trailers"));
        } else if reason.is_some() {
            finding.evidence(format!("the {TRAILER} trailer gives no reason, so it does not count"));
        } else if let Some(trailer) = trailers.clone().next() {
            let name = trailer.value.split([' ', ',', ':']).next().unwrap_or_default();
            finding.evidence_lines(
                rules::lookup(name).err().map(|problem| format!("the {TRAILER} trailer names an {problem}")),
            );
        }
    }
}

/// The reason in `rule[, rule…] reason`, if it names this rule. A placeholder such as `<reason>` is no reason.
fn reason_for<'a>(value: &'a str, rule: &str) -> Option<&'a str> {
    let (mut rest, mut named) = (value, false);
    loop {
        let end = rest.find(|c: char| !(c.is_ascii_alphanumeric() || c == '/' || c == '-')).unwrap_or(rest.len());
        named |= rules::names(&rest[..end], rule);
        match rest[end..].strip_prefix(',').map(str::trim_start) {
            Some(more) => rest = more,
            None => {
                let first = rules::lookup(&rest[..end]).map_or(0, |_| end);
                let reason = rest[first..].trim_start_matches([' ', '\t', ':', '-', '—', '–', '=']).trim();
                let empty =
                    !reason.chars().any(char::is_alphanumeric) || reason.starts_with('<') && reason.ends_with('>');
                return named.then_some(if empty { "" } else { reason });
            }
        }
    }
}
