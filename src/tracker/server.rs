//! Where a tracker's server is, and whether it may be sent the token.

use anyhow::{Context, bail, ensure};
use url::Url;

use super::http::{Client, ClientOptions, Credential, is_loopback};
use super::numbered::is_hosted_github;
use super::{Error, Result, TrackerKind};
use crate::git::Remote;

/// What a user may leave at the end of an address.
const API_PATHS: [&str; 6] = ["/api/v1", "/api/v3", "/api/v4", "/rest/api/2", "/rest/api/3", "/rest/api/latest"];

#[derive(Clone)]
pub struct Server {
    pub kind: TrackerKind,
    /// The root of its web pages.
    pub url: Url,
    /// `owner/name`, or for Jira the project keys between commas, if any.
    pub project: String,
    /// Whether the address was given with the path of the API.
    pub names_api: bool,
    token: Token,
}

#[derive(Clone, PartialEq)]
enum Token {
    Given(String),
    Unset,
    /// Only the remote names this server, and a remote can point anywhere.
    Withheld,
}

impl Server {
    /// `url` and `project` are the user's word. The remote supplies what they leave out.
    pub fn new(
        kind: TrackerKind,
        url: Option<&str>,
        project: Option<&str>,
        remote: Option<&Remote>,
        token: Option<String>,
    ) -> anyhow::Result<Self> {
        let remote = remote.filter(|_| kind.is_forge());
        // A remote on one of the public forges says nothing about where a tracker of another kind is.
        let home = remote.filter(|remote| kind_of_host(remote.host()).is_none_or(|other| other == kind));
        let (mut address, named) = match (url, home, public_host(kind)) {
            (Some(url), ..) => (parse_url(url)?, true),
            (None, Some(remote), Some(host)) if remote.host() == host => (parse_url(host)?, true),
            (None, Some(remote), _) => (remote.url.join("/")?, false),
            (None, None, Some(host)) => (parse_url(host)?, true),
            (None, None, None) => bail!("where is the {kind} server? Name it with --url"),
        };
        let site = address.host_str().and_then(|host| host.strip_prefix("api.")).filter(|site| is_hosted_github(site));
        if let Some(site) = site.map(str::to_owned) {
            address.set_host(Some(&site))?;
        }

        let path = address.path().trim_end_matches('/').to_owned();
        let below_api = API_PATHS.iter().find_map(|api| path.strip_suffix(api));
        let mut root = below_api.unwrap_or(&path).trim_end_matches(".git");
        let project = match (project, remote) {
            (Some(project), _) => project.trim().trim_matches('/').trim_end_matches(".git").replace("%2F", "/"),
            (None, _) if !kind.is_forge() => String::new(),
            (None, _) if root.matches('/').count() >= 2 => project_in(kind, root, ""),
            (None, Some(remote)) => project_in(kind, remote.url.path(), root),
            (None, None) => bail!("which {kind} project? No remote says so: name it with --project OWNER/NAME"),
        };
        if kind.is_forge() {
            check_project(kind, &project)?;
            if let Some(remote) = home.filter(|_| !named) {
                root = remote.url.path().strip_suffix(&project).unwrap_or_default().trim_end_matches('/');
            }
            root = root.strip_suffix(&format!("/{project}")).unwrap_or(root);
        }
        address.set_path(root);

        let token = match token.as_deref().map(str::trim) {
            _ if !named => Token::Withheld,
            None | Some("") => Token::Unset,
            Some(token) => Token::Given(token.to_owned()),
        };
        let private = address.scheme() == "https" || address.host_str().is_some_and(is_loopback);
        let variable = kind.token_variable().unwrap_or_default();
        ensure!(
            private || !matches!(token, Token::Given(_)),
            "{variable} is not sent to {address}: a token travels only over HTTPS, except to this machine"
        );
        Ok(Self { kind, url: address, project, names_api: below_api.is_some(), token })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// The path of the web root: empty, or with a slash in front and none behind.
    pub(super) fn root(&self) -> &str {
        self.url.path().trim_end_matches('/')
    }

    /// The web page of a project on this server.
    pub fn page_of(&self, project: &str) -> String {
        format!("{}/{project}", self.url.as_str().trim_end_matches('/'))
    }

    /// Fails, before anything is sent, if there is no token to write with.
    pub fn require_token(&self) -> Result<()> {
        match self.token {
            Token::Given(_) => Ok(()),
            _ => Err(Error::Fatal(format!("writing to {} needs a token; {}", self.host(), self.advice()))),
        }
    }

    pub(super) fn credential(&self, header: &'static str, scheme: &'static str) -> Option<Credential> {
        let Token::Given(secret) = &self.token else { return None };
        Some(Credential { header, scheme, secret: secret.clone(), sent: secret.clone() })
    }

    pub(super) fn client(&self, credential: Option<Credential>, options: ClientOptions) -> Client {
        Client::new(&self.url, credential, self.advice(), options)
    }

    fn advice(&self) -> String {
        let variable = self.kind.token_variable().unwrap_or_default();
        let user = if self.kind == TrackerKind::Jira { " (Jira Cloud also needs JIRA_USER)" } else { "" };
        match self.token {
            Token::Given(_) => format!("check the token in {variable}{user}"),
            Token::Unset => format!("set {variable}{user}"),
            Token::Withheld => format!(
                "{variable} goes only to a server that you name, so pass `--tracker {} --url {}`",
                self.kind,
                self.url.as_str().trim_end_matches('/')
            ),
        }
    }
}

/// The only hosts that get a token on the word of a remote.
fn public_host(kind: TrackerKind) -> Option<&'static str> {
    match kind {
        TrackerKind::Github => Some("github.com"),
        TrackerKind::Gitlab => Some("gitlab.com"),
        _ => None,
    }
}

/// The kind of tracker that a host's name gives away.
pub fn kind_of_host(host: &str) -> Option<TrackerKind> {
    host.split(['.', '-']).find_map(|label| match label {
        "github" | "ghe" => Some(TrackerKind::Github),
        "gitlab" => Some(TrackerKind::Gitlab),
        "gitea" | "forgejo" | "codeberg" => Some(TrackerKind::Gitea),
        "jira" | "atlassian" => Some(TrackerKind::Jira),
        _ => None,
    })
}

/// Reads a server's address. No message repeats it, since it may hold a password.
pub(super) fn parse_url(text: &str) -> anyhow::Result<Url> {
    let text = text.trim();
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let mut url = url.context("the tracker's URL cannot be read")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "the tracker's URL must begin with https://");
    ensure!(
        url.username().is_empty() && url.password().is_none(),
        "the tracker's URL must hold no user or password; tokens come from the environment"
    );
    url.set_query(None);
    url.set_fragment(None);
    Ok(url)
}

/// The project in the path of its web page. Only GitLab nests deeper than `owner/name`.
fn project_in(kind: TrackerKind, path: &str, root: &str) -> String {
    let parts: Vec<&str> =
        path.strip_prefix(&format!("{root}/")).unwrap_or(path).split('/').filter(|part| !part.is_empty()).collect();
    parts[if kind == TrackerKind::Gitlab { 0 } else { parts.len().saturating_sub(2) }..].join("/")
}

fn check_project(kind: TrackerKind, project: &str) -> anyhow::Result<()> {
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..") && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
    };
    let parts = project.split('/').count();
    let fits = parts == 2 || (kind == TrackerKind::Gitlab && (parts > 2 || project.parse::<u64>().is_ok()));
    ensure!(fits && project.split('/').all(is_name), "'{project}' is no {kind} project; pass --project OWNER/NAME");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn server(kind: TrackerKind, url: Option<&str>, project: Option<&str>, remote: &str) -> anyhow::Result<Server> {
        Server::new(kind, url, project, Remote::parse(remote).as_ref(), Some("secret\n".into()))
    }

    fn place(kind: TrackerKind, url: Option<&str>, project: Option<&str>, remote: &str) -> (String, bool) {
        let server = server(kind, url, project, remote).unwrap();
        (format!("{} {}", server.url, server.project), server.token == Token::Given("secret".into()))
    }

    #[test]
    fn a_remote_alone_earns_a_token_on_two_hosts_only() {
        for (kind, remote, expected, token) in [
            (TrackerKind::Github, "git@github.com:o/r.git", "https://github.com/ o/r", true),
            (TrackerKind::Github, "http://user:pw@GitHub.com:8080/o/r/", "https://github.com/ o/r", true),
            (TrackerKind::Gitlab, "ssh://git@gitlab.com:22/g/sub/r.git", "https://gitlab.com/ g/sub/r", true),
            (TrackerKind::Github, "https://github.com.example.com/o/r", "https://github.com.example.com/ o/r", false),
            (TrackerKind::Github, "https://github.com@example.com/o/r", "https://example.com/ o/r", false),
            (TrackerKind::Gitlab, "git@gitlab.example.com:g/r", "https://gitlab.example.com/ g/r", false),
            (TrackerKind::Gitea, "http://127.0.0.1:3000/git/o/r.git", "http://127.0.0.1:3000/git o/r", false),
        ] {
            assert_eq!(place(kind, None, None, remote), (expected.to_owned(), token), "{remote}");
        }
        assert!(server(TrackerKind::Gitea, None, None, "git@github.com:o/r.git").is_err());
    }

    #[test]
    fn an_address_may_end_in_the_api_or_the_project() {
        for url in ["https://example.com/git", "example.com/git/api/v1/", "https://example.com/git/o/r.git"] {
            let expected = ("https://example.com/git o/r".to_owned(), true);
            assert_eq!(place(TrackerKind::Gitea, Some(url), Some("o/r"), ""), expected);
            assert_eq!(place(TrackerKind::Gitea, Some(url), None, "git@example.com:o/r"), expected);
        }
        let nested = place(TrackerKind::Gitlab, Some("https://example.com/lab"), None, "https://example.com/lab/g/s/r");
        assert_eq!(nested.0, "https://example.com/lab g/s/r");
    }

    #[test]
    fn a_token_travels_over_https_except_on_loopback() {
        let allowed = |url| server(TrackerKind::Gitea, Some(url), Some("o/r"), "").is_ok();
        assert!(allowed("http://localhost:3000") && allowed("http://127.0.0.1:1") && allowed("http://[::1]:1"));
        assert!(!allowed("http://example.com") && !allowed("http://127.0.0.1.example.com"));
        assert!(!allowed("https://user:password@example.com") && !allowed("ftp://localhost"));
    }

    #[test]
    fn a_project_cannot_leave_its_path() {
        for project in ["../admin", "o/r?x=1", "o", "o/r/x", "o/r#"] {
            assert!(server(TrackerKind::Gitea, Some("localhost"), Some(project), "").is_err(), "{project}");
        }
    }
}
