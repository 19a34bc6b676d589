//! GitHub, and Gitea and Forgejo, whose API follows it. Issues and pull requests share one run of numbers.

mod issues;
mod pulls;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use super::http::{Client, ClientOptions, Response, is_loopback};
use super::server::Server;
use super::{Error, Result, TrackerKind};

/// Where GitHub Enterprise Server has its API.
const ENTERPRISE: &str = "/api/v3";

pub struct Numbered {
    client: Client,
    is_gitea: bool,
    project: String,
    /// The paths at which the project may be, in the order to try them.
    candidates: Vec<String>,
    /// The one that has answered.
    home: OnceCell<String>,
    /// The answers of [`Self::cached`].
    answers: RefCell<HashMap<String, Value>>,
}

impl Numbered {
    pub fn new(server: &Server) -> Self {
        let is_gitea = server.kind == TrackerKind::Gitea;
        let (client, apis) = if is_gitea { gitea(server) } else { github(server) };
        let candidates = apis.iter().map(|api| format!("{}{api}/repos/{}", server.root(), server.project)).collect();
        let (home, answers) = Default::default();
        Self { client, is_gitea, project: server.project.clone(), candidates, home, answers }
    }

    fn path(&self, rest: &str) -> String {
        format!("{}/{rest}", self.home.get().unwrap_or(&self.candidates[0]))
    }

    /// The answer at a path below the project, which is asked for once.
    fn cached(&self, rest: &str) -> Result<Value> {
        if let Some(known) = self.answers.borrow().get(rest) {
            return Ok(known.clone());
        }
        let answer = self.client.get(self.path(rest).trim_end_matches('/'))?.json;
        self.answers.borrow_mut().insert(rest.to_owned(), answer.clone());
        Ok(answer)
    }

    /// What a user may do in the project now. It has no `permission` if the token may not ask.
    fn access_of(&self, login: &str) -> Result<Value> {
        let escaped: String = url::form_urlencoded::byte_serialize(login.as_bytes()).collect();
        self.cached(&format!("collaborators/{escaped}/permission"))
    }

    fn page_size(&self) -> usize {
        if self.is_gitea { 50 } else { 100 }
    }

    /// The query that asks for the largest page.
    fn largest_page(&self) -> String {
        format!("{}={}", if self.is_gitea { "limit" } else { "per_page" }, self.page_size())
    }

    /// The first page of one of the project's lists of `things`, which also shows where the project is.
    fn first_page(&self, things: &str, list: &str) -> Result<Response> {
        let mut untried = self.candidates.iter().peekable();
        while let Some(home) = untried.next() {
            let page = self.client.get(&format!("{home}/{list}")).map_err(Error::fatal)?;
            if page.list().is_some() {
                self.home.get_or_init(|| home.clone());
                return Ok(page);
            } else if page.status == 403 || untried.peek().is_none() {
                return Err(self.client.hidden(things, &self.project, &page));
            }
        }
        unreachable!("a server has at least one path")
    }

    /// Every element of a list below the project; `None` if the server has no such list.
    fn list(&self, list: &str) -> Result<Option<Vec<Value>>> {
        let path = self.path(&format!("{list}?{}", self.largest_page()));
        if self.is_gitea { self.client.list_by_number(&path) } else { self.client.list(&path) }
    }
}

/// Whether a user is an app or a job's token. Gitea gives that, and an account that is gone, an id below 0.
fn is_program(user: &Value) -> bool {
    user["type"] == "Bot" || user["id"].as_i64().is_some_and(|id| id < 0)
}

fn gitea(server: &Server) -> (Client, &'static [&'static str]) {
    (server.client(server.credential("Authorization", "token "), ClientOptions::json()), &["/api/v1"])
}

fn github(server: &Server) -> (Client, &'static [&'static str]) {
    let (host, mut api) = (server.host(), server.clone());
    let apis: &[&str] = if is_hosted_github(host) {
        api.url.set_host(Some(&format!("api.{host}"))).unwrap_or_default();
        &[""]
    } else if is_loopback(host) && !server.names_api {
        // A proxy on this machine may stand for either kind of server.
        &["", ENTERPRISE]
    } else {
        &[ENTERPRISE]
    };
    let options = ClientOptions {
        // Later versions leave out `merge_commit_sha`.
        headers: &[("Accept", "application/vnd.github+json"), ("X-GitHub-Api-Version", "2022-11-28")],
        write_gap: if is_loopback(host) { Duration::ZERO } else { Duration::from_secs(1) },
        default_wait: Duration::from_secs(60),
    };
    (api.client(server.credential("Authorization", "Bearer "), options), apis)
}

/// Whether GitHub runs this site itself, and so has its API on the host `api.` before it.
pub fn is_hosted_github(host: &str) -> bool {
    host == "github.com" || host.ends_with(".ghe.com")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_github_has_its_api_in_its_own_place() {
        for (url, host, path) in [
            ("https://github.com", "github.com", "/repos/o/r"),
            ("https://api.github.com", "github.com", "/repos/o/r"),
            ("https://api.acme.ghe.com", "acme.ghe.com", "/repos/o/r"),
            ("https://git.example.com", "git.example.com", "/api/v3/repos/o/r"),
            ("https://git.example.com/api/v3", "git.example.com", "/api/v3/repos/o/r"),
        ] {
            let server = Server::new(TrackerKind::Github, Some(url), Some("o/r"), None, None).unwrap();
            assert_eq!((server.host(), Numbered::new(&server).candidates), (host, vec![path.to_owned()]), "{url}");
        }
    }
}
