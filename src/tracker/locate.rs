//! Finds a repository's trackers from flags, git's configuration, the remote and `.beads`.
//!
//! Nothing here is read from a tracked file, except that `.beads` exists.

use std::cell::OnceCell;
use std::env;

use anyhow::{anyhow, bail, ensure};
use clap::ValueEnum;

use super::beads::{self, Beads, Export, Workspace};
use super::gitlab::Gitlab;
use super::http::{Client, ClientOptions};
use super::jira::Jira;
use super::numbered::Numbered;
use super::server::{Server, kind_of_host, parse_url};
use super::{Error, Lookup, Result, Tracker, TrackerKind};
use crate::git::{Remote, Repo};

/// What the user says about the trackers. Each part overrides what would be found.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub kinds: Vec<TrackerKind>,
    pub url: Option<String>,
    pub project: Option<String>,
    /// The name of the Jira transition that closes an issue.
    pub transition: Option<String>,
}

/// The trackers of one repository: at most one forge, Jira and beads.
pub struct Trackers<'r> {
    pub repo: &'r Repo,
    pub remote: Option<Remote>,
    pub servers: Vec<Server>,
    pub beads: bool,
    transition: Option<String>,
    jira_site: OnceCell<Option<String>>,
    beads_prefix: OnceCell<Option<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// A tracker that has answered.
pub struct Opened {
    pub tracker: Box<dyn Tracker>,
    /// What each key that was asked for names.
    pub lookups: Vec<Lookup>,
    /// Why an export stands in for the tracker, if it does.
    pub stale: Option<String>,
}

impl<'r> Trackers<'r> {
    pub fn locate(repo: &'r Repo, selection: &Selection) -> anyhow::Result<Self> {
        let remote = repo.remote();
        let setting = |kind: TrackerKind, key: &str| {
            repo.setting(&format!("audit.{kind}.{key}")).filter(|value| !value.is_empty())
        };
        let mut kinds = selection.kinds.clone();
        if kinds.is_empty() {
            let names = repo.setting("audit.tracker").unwrap_or_default();
            for name in names.split([',', ' ']).filter(|name| !name.is_empty()) {
                kinds.push(
                    TrackerKind::from_str(name, true)
                        .map_err(|_| anyhow!("git config audit.tracker: no tracker is called '{name}'"))?,
                );
            }
        }
        let mut named = None;
        if kinds.is_empty() {
            named = selection.url.as_deref().map(kind_of_server).transpose()?;
            kinds.extend(named);
            let configured = TrackerKind::ALL
                .into_iter()
                .filter(|&kind| kind != TrackerKind::Beads && setting(kind, "url").is_some());
            kinds.extend(configured.filter(|kind| !(kind.is_forge() && named.is_some_and(TrackerKind::is_forge))));
            if !kinds.iter().any(|kind| kind.is_forge()) {
                kinds.extend(
                    remote.as_ref().and_then(|remote| kind_of_host(remote.host())).filter(|kind| kind.is_forge()),
                );
            }
            if beads::find(repo).is_some() || (repo.work_tree().is_none() && Export::read(repo, None).is_some()) {
                kinds.push(TrackerKind::Beads);
            }
        }
        kinds.sort_unstable();
        kinds.dedup();
        ensure!(
            !kinds.is_empty(),
            "found no issue tracker: there is no .beads folder, and no remote on a known forge; name one with --tracker, --url and --project"
        );
        ensure!(
            kinds.iter().filter(|kind| kind.is_forge()).count() <= 1,
            "`#N` can belong to one forge only; choose it with --tracker"
        );

        // With a forge and Jira, the flags are Jira's unless git's configuration already places it.
        let on_servers = || kinds.iter().copied().filter(|&kind| kind != TrackerKind::Beads);
        let flagged = named
            .or_else(|| on_servers().rfind(|&kind| setting(kind, "url").is_none()))
            .or_else(|| on_servers().next());
        ensure!(
            flagged.is_some() || selection.url.is_none(),
            "--url does not apply to beads; set BEADS_DOLT_SERVER_HOST"
        );
        let server = |kind: TrackerKind| {
            let choose = |flag: &Option<String>, key| {
                flag.clone().filter(|_| flagged == Some(kind)).or_else(|| setting(kind, key))
            };
            let token = kind.token_variable().and_then(|variable| env::var(variable).ok());
            Server::new(
                kind,
                choose(&selection.url, "url").as_deref(),
                choose(&selection.project, "project").as_deref(),
                remote.as_ref(),
                token,
            )
        };
        let servers = on_servers().map(server).collect::<anyhow::Result<_>>()?;
        let transition = selection.transition.clone().or_else(|| setting(TrackerKind::Jira, "transition"));
        let (beads, (jira_site, beads_prefix)) = (kinds.contains(&TrackerKind::Beads), Default::default());
        Ok(Self { repo, remote, servers, beads, transition, jira_site, beads_prefix })
    }

    /// What the ids of beads begin with, as `bd` or else the export has it.
    pub fn beads_prefix(&self) -> Option<&str> {
        let find = || {
            let folder = beads::find(self.repo);
            let from_bd =
                folder.clone().and_then(|folder| Beads::new(Workspace::vet(self.repo, folder).ok()?).prefix());
            from_bd.or_else(|| Export::read(self.repo, folder.as_deref())?.prefix())
        };
        self.beads_prefix.get_or_init(|| self.beads.then(find)?).as_deref()
    }

    /// The host in the links to Jira's issues.
    pub fn jira_site(&self) -> Option<&str> {
        self.jira_site.get_or_init(|| Jira::site(self.server(TrackerKind::Jira)?)).as_deref()
    }

    pub fn server(&self, kind: TrackerKind) -> Option<&Server> {
        self.servers.iter().find(|server| server.kind == kind)
    }

    pub fn forge(&self) -> Option<&Server> {
        self.servers.iter().find(|server| server.kind.is_forge())
    }

    /// Connects to one tracker and looks up these keys.
    pub fn open(&self, kind: TrackerKind, access: Access, keys: &[&str]) -> Result<Opened> {
        let Some(server) = self.server(kind) else { return self.open_beads(access, keys) };
        if access == Access::Write {
            server.require_token()?;
        }
        match kind {
            TrackerKind::Gitlab => opened(Gitlab::new(server), keys),
            TrackerKind::Jira => opened(Jira::new(server, self.transition.clone()), keys),
            _ => opened(Numbered::new(server), keys),
        }
    }

    fn open_beads(&self, access: Access, keys: &[&str]) -> Result<Opened> {
        let folder = beads::find(self.repo);
        let workspace =
            folder.clone().ok_or_else(|| "there is no .beads folder for bd; name one with BEADS_DIR".to_owned());
        let workspace = workspace.and_then(|folder| Workspace::vet(self.repo, folder)).map_err(Error::Fatal);
        workspace.and_then(|workspace| opened(Beads::new(workspace), keys)).or_else(|error| {
            let export = (access == Access::Read).then(|| Export::read(self.repo, folder.as_deref())).flatten();
            let stale = Some(format!("read the export of beads, which may be out of date, because {error}"));
            Ok(Opened { stale, ..opened(export.ok_or(error)?, keys)? })
        })
    }

    /// The web page of a commit, where the remote or the forge tells it.
    pub fn link_to(&self, commit: crate::model::Id) -> Option<url::Url> {
        let (page, kind) = match (&self.remote, self.forge()) {
            (Some(remote), Some(forge)) if remote.host() == forge.host() && remote.path().ends_with(&forge.project) => {
                (forge.page_of(&forge.project), Some(forge.kind))
            }
            (Some(remote), _) => (remote.url.to_string(), kind_of_host(remote.host())),
            (None, Some(forge)) if forge.project.contains('/') => (forge.page_of(&forge.project), Some(forge.kind)),
            (None, _) => return None,
        };
        format!("{page}/{}commit/{commit}", if kind == Some(TrackerKind::Gitlab) { "-/" } else { "" }).parse().ok()
    }
}

fn opened(tracker: impl Tracker + 'static, keys: &[&str]) -> Result<Opened> {
    Ok(Opened { lookups: tracker.look_up(keys)?, tracker: Box::new(tracker), stale: None })
}

/// Tells a server's kind by its name, else by which API it answers to. No token is sent.
fn kind_of_server(address: &str) -> anyhow::Result<TrackerKind> {
    let url = parse_url(address)?;
    if let Some(kind) = url.host_str().and_then(kind_of_host) {
        return Ok(kind);
    }
    let client = Client::new(&url, None, String::new(), ClientOptions::default());
    let signs = [
        (TrackerKind::Gitea, "api/v1/version"),
        (TrackerKind::Jira, "rest/api/2/serverInfo"),
        (TrackerKind::Github, "api/v3/meta"),
        (TrackerKind::Gitlab, "api/v4/projects"),
    ];
    // The address may go on to a project or an API, and the server may sit below a path.
    let mut root = url.path().trim_end_matches('/');
    loop {
        for (kind, path) in signs {
            match client.get(&format!("{root}/{path}")) {
                Ok(response) if response.is_success() && !response.json.is_null() => return Ok(kind),
                Err(error) if !client.has_answered() => bail!(error),
                _ => {}
            }
        }
        let Some((above, _)) = root.rsplit_once('/') else { break };
        root = above;
    }
    bail!("cannot tell what kind of tracker {url} is; name it with --tracker")
}
