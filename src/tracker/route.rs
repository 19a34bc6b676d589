//! Says which tracker, and which of its keys, a reference in a message means.

use url::Url;

use super::server::Server;
use super::{Kind, Trackers, beads, jira};
use crate::model::path::file_name;
use crate::model::{IssueKind, IssueRef};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub kind: Kind,
    pub key: String,
}

/// Why a reference names no issue of the trackers in use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Astray {
    OtherRepository,
    PullRequest,
    NoTracker,
}

impl Trackers<'_> {
    pub fn route(&self, reference: &IssueRef) -> Result<Target, Astray> {
        let url = Url::parse(&reference.id).ok().filter(Url::has_host);
        match reference.kind {
            IssueKind::Number | IssueKind::Url => self.on_forge(reference, url.as_ref()),
            IssueKind::Beads | IssueKind::Jira => self.by_key(reference, url.as_ref()),
            IssueKind::Placeholder => Err(Astray::NoTracker),
        }
    }

    fn on_forge(&self, reference: &IssueRef, url: Option<&Url>) -> Result<Target, Astray> {
        let (forge, number) = self.forge().zip(reference.number).ok_or(Astray::NoTracker)?;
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
                Some("pull" | "pulls" | "merge_requests") => return Err(Astray::PullRequest),
                _ => return Err(Astray::OtherRepository),
            }
        } else if reference.repository.as_ref().is_some_and(|named| !self.is_project(forge, named)) {
            return Err(Astray::OtherRepository);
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
    fn by_key(&self, reference: &IssueRef, url: Option<&Url>) -> Result<Target, Astray> {
        let key = url.and_then(|url| url.path_segments()?.rfind(|part| !part.is_empty())).unwrap_or(&reference.id);
        if let Some(server) = self.server(Kind::Jira).filter(|_| jira::is_key(key)) {
            if url.is_some_and(|url| url.host_str() != self.jira_site()) {
                return Err(Astray::OtherRepository);
            }
            let named =
                server.project.split(',').any(|project| project.trim().eq_ignore_ascii_case(jira::project(key)));
            if named || (server.project.is_empty() && reference.kind == IssueKind::Jira) {
                return Ok(Target { kind: Kind::Jira, key: key.to_ascii_uppercase() });
            } else if !self.beads && reference.kind == IssueKind::Jira {
                return Err(Astray::OtherRepository);
            }
        }
        if !self.beads || url.is_some() || !beads::is_id(key) {
            return Err(Astray::NoTracker);
        }
        // `bd` tells letter case apart, and its prefix has that of the folder it was set up in.
        let own = self.beads_prefix().filter(|_| reference.kind == IssueKind::Beads).and_then(|prefix| {
            let (written, rest) = key.split_at_checked(prefix.len())?;
            (written.eq_ignore_ascii_case(prefix) && rest.starts_with('-')).then(|| format!("{prefix}{rest}"))
        });
        Ok(Target { kind: Kind::Beads, key: own.unwrap_or_else(|| key.to_owned()) })
    }
}

fn without_www(host: &str) -> &str {
    host.trim_start_matches("www.")
}
