//! Reads the references in a message as the trackers would, and says which tracker and key each one means.

use url::Url;

use super::server::Server;
use super::{TrackerKind, Trackers, beads, jira};
use crate::model::path::file_name;
use crate::model::{Facts, IssueAction, IssueKind, IssueRef};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub kind: TrackerKind,
    pub key: String,
}

/// Why a reference names no issue of the trackers in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroutable {
    OtherRepository,
    PullRequest,
    NoTracker,
}

/// Reads messages with what the trackers in use add.
pub struct MessageReader {
    /// The prefixes of ids.
    prefixes: Vec<String>,
    /// Whether `Implements #7` closes, as it does on GitLab alone.
    implements_closes: bool,
}

impl MessageReader {
    pub fn facts(&self, message: &str) -> Facts {
        let mut facts = crate::message::facts(message, &self.prefixes).unwrap_or_default();
        let closing =
            facts.issues.iter_mut().filter(|it| self.implements_closes && it.implements && it.number.is_some());
        closing.for_each(|reference| reference.action = IssueAction::Closes);
        facts
    }
}

impl Trackers<'_> {
    /// Only the prefix of beads tells an id such as `app-sed` from any hyphenated word, so it joins the `configured` ones.
    pub fn message_reader(&self, configured: &[String]) -> MessageReader {
        let prefixes = configured.iter().cloned().chain(self.beads_prefix().map(str::to_owned)).collect();
        MessageReader { prefixes, implements_closes: self.server(TrackerKind::Gitlab).is_some() }
    }

    pub fn route(&self, reference: &IssueRef) -> Result<Target, Unroutable> {
        let url = Url::parse(&reference.id).ok().filter(Url::has_host);
        match reference.kind {
            IssueKind::Number | IssueKind::Url => self.on_forge(reference, url.as_ref()),
            IssueKind::Beads | IssueKind::Jira => self.by_key(reference, url.as_ref()),
            IssueKind::Placeholder => Err(Unroutable::NoTracker),
        }
    }

    fn on_forge(&self, reference: &IssueRef, url: Option<&Url>) -> Result<Target, Unroutable> {
        let (forge, number) = self.forge().zip(reference.number).ok_or(Unroutable::NoTracker)?;
        if let Some(url) = url {
            let path = url.path().to_lowercase();
            let below = |host: &str, page: &str| {
                let same_host = url.host_str().map(without_www) == Some(without_www(host));
                path.strip_prefix(&format!("{}/", page.to_lowercase())).filter(|_| same_host)
            };
            let remote = self.remote.as_ref().filter(|remote| self.is_project(forge, remote.path()));
            let rest = below(forge.host(), &format!("{}/{}", forge.root(), forge.project))
                .or_else(|| remote.and_then(|remote| below(remote.host(), remote.url.path())));
            match rest.and_then(|rest| rest.trim_start_matches("-/").split('/').next()) {
                Some("issues" | "work_items") => {}
                Some("pull" | "pulls" | "merge_requests") => return Err(Unroutable::PullRequest),
                _ => return Err(Unroutable::OtherRepository),
            }
        } else if reference.repository.as_ref().is_some_and(|named| !self.is_project(forge, named)) {
            return Err(Unroutable::OtherRepository);
        }
        Ok(Target { kind: forge.kind, key: number.to_string() })
    }

    /// Whether `owner/name`, or a bare `name`, is the forge's project. GitLab's may be known by its number.
    fn is_project(&self, forge: &Server, named: &str) -> bool {
        let project = match &self.remote {
            Some(remote) if !forge.project.contains('/') => remote.path(),
            _ => &forge.project,
        };
        named.eq_ignore_ascii_case(project) || named.eq_ignore_ascii_case(file_name(project))
    }

    /// Letter case is all that tells `app-12` from `APP-12`, so a named Jira project comes first.
    fn by_key(&self, reference: &IssueRef, url: Option<&Url>) -> Result<Target, Unroutable> {
        let key = url.and_then(|url| url.path_segments()?.rfind(|part| !part.is_empty())).unwrap_or(&reference.id);
        if let Some(server) = self.server(TrackerKind::Jira).filter(|_| jira::is_key(key)) {
            if url.is_some_and(|url| url.host_str() != self.jira_site()) {
                return Err(Unroutable::OtherRepository);
            }
            let named =
                server.project.split(',').any(|project| project.trim().eq_ignore_ascii_case(jira::project(key)));
            if named || (server.project.is_empty() && reference.kind == IssueKind::Jira) {
                return Ok(Target { kind: TrackerKind::Jira, key: key.to_ascii_uppercase() });
            } else if !self.beads && reference.kind == IssueKind::Jira {
                return Err(Unroutable::OtherRepository);
            }
        }
        if !self.beads || url.is_some() || !beads::is_id(key) {
            return Err(Unroutable::NoTracker);
        }
        // `bd` tells letter case apart, and its prefix has that of the folder it was set up in.
        let own = self.beads_prefix().filter(|_| reference.kind == IssueKind::Beads).and_then(|prefix| {
            let (written, rest) = key.split_at_checked(prefix.len())?;
            (written.eq_ignore_ascii_case(prefix) && rest.starts_with('-')).then(|| format!("{prefix}{rest}"))
        });
        Ok(Target { kind: TrackerKind::Beads, key: own.unwrap_or_else(|| key.to_owned()) })
    }
}

fn without_www(host: &str) -> &str {
    host.trim_start_matches("www.")
}
