//! The web pages of commits, files and issues.

use url::Url;

use crate::git::Remote;
use crate::model::{Id, IssueKind, IssueRef};

/// How a forge lays out its addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Forge {
    /// GitHub's way, which most other forges answer to.
    #[default]
    Github,
    Gitlab,
    Gitea,
    Bitbucket,
}

/// Where a report links to. With nothing set, only an issue that is written as an address gets a link.
#[derive(Default)]
pub struct Links {
    pub remote: Option<Remote>,
    pub forge: Forge,
    /// The root of the Jira server.
    pub jira: Option<Url>,
}

/// An address with more segments, each escaped.
fn below<'a>(base: &Url, segments: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let mut url = base.clone();
    url.path_segments_mut().ok()?.pop_if_empty().extend(segments);
    Some(url.into())
}

/// An address from the repository that is safe to link to: it is a web page, and holds no login.
pub(super) fn web_address(text: &str) -> Option<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    (url.username().is_empty() && url.password().is_none()).then(|| url.into())
}

impl Links {
    pub fn home(&self) -> Option<&str> {
        self.remote.as_ref().map(|remote| remote.url.as_str())
    }

    /// The page of a commit is this and the commit's id.
    pub fn commits(&self) -> Option<String> {
        self.page(self.home()?, if self.forge == Forge::Bitbucket { "commits/" } else { "commit/" })
    }

    pub fn file(&self, commit: Id, path: &str) -> Option<String> {
        let view = match self.forge {
            Forge::Github | Forge::Gitlab => "blob",
            Forge::Gitea => "src/commit",
            Forge::Bitbucket => "src",
        };
        self.page(self.home()?, &format!("{view}/{commit}/{path}"))
    }

    pub fn issue(&self, issue: &IssueRef) -> Option<String> {
        match issue.kind {
            IssueKind::Jira => below(self.jira.as_ref()?, ["browse", &issue.id]),
            IssueKind::Number => {
                let here = &self.remote.as_ref()?.url;
                let project = match issue.repository.as_deref() {
                    None => here.to_string(),
                    Some(path) if path.contains('/') => below(&here.join("/").ok()?, path.split('/'))?,
                    Some(sibling) => below(&here.join(".").ok()?, [sibling])?,
                };
                self.page(&project, &format!("issues/{}", issue.number?))
            }
            _ => web_address(&issue.id),
        }
    }

    /// The page of `#12` or `!12`.
    pub fn pull_request(&self, id: &str) -> Option<String> {
        let list = match self.forge {
            Forge::Github => "pull",
            Forge::Gitlab => "merge_requests",
            Forge::Gitea => "pulls",
            Forge::Bitbucket => "pull-requests",
        };
        self.page(self.home()?, &format!("{list}/{}", id.get(1..)?))
    }

    fn page(&self, project: &str, path: &str) -> Option<String> {
        below(&project.parse().ok()?, (self.forge == Forge::Gitlab).then_some("-").into_iter().chain(path.split('/')))
    }
}
