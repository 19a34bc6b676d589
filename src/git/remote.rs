//! The remote that a repository is published at.

use std::path::PathBuf;

use url::Url;

use super::Repo;

/// A remote on a server.
#[derive(Clone, Debug)]
pub struct Remote {
    /// The repository's web page: HTTPS unless the remote is plain HTTP, with no user, password or `.git`.
    pub url: Url,
}

impl Remote {
    /// Reads any of git's ways to write a remote; `None` for a local path.
    pub fn parse(address: &str) -> Option<Self> {
        let address = gix::url::parse(address.trim()).ok()?;
        let (scheme, port) = match address.scheme {
            gix::url::Scheme::Http => ("http", address.port),
            gix::url::Scheme::Https => ("https", address.port),
            _ => ("https", None),
        };
        let host = match address.host()?.to_lowercase().as_str() {
            "ssh.github.com" | "www.github.com" => "github.com".to_owned(),
            "altssh.gitlab.com" => "gitlab.com".to_owned(),
            host if host.contains(':') && !host.starts_with('[') => format!("[{host}]"),
            host => host.to_owned(),
        };
        let mut url = Url::parse(&format!("{scheme}://{host}")).ok()?;
        url.set_port(port).ok()?;
        url.set_path(address.path.to_string().trim_matches('/').trim_end_matches(".git"));
        Some(Self { url })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// The path of the web page, such as `owner/name`.
    pub fn path(&self) -> &str {
        self.url.path().trim_matches('/')
    }
}

impl Repo {
    /// `origin`, else the first remote.
    pub fn remote_name(&self) -> Option<String> {
        let local = self.gix.to_thread_local();
        let names = local.remote_names();
        names.iter().find(|name| **name == "origin").or(names.first()).map(ToString::to_string)
    }

    /// That remote, after `url.<base>.insteadOf`, unless it is a local path.
    pub fn remote(&self) -> Option<Remote> {
        let name = self.remote_name()?;
        let local = self.gix.to_thread_local();
        let (remote, written) = (local.find_remote(&name).ok(), self.setting(&format!("remote.{name}.url")));
        let rewritten = remote.as_ref().and_then(|remote| remote.url(gix::remote::Direction::Fetch));
        // An SSH host with no dot is a name from `~/.ssh/config`, and has no web page.
        let is_alias =
            |url: &&gix::Url| url.scheme == gix::url::Scheme::Ssh && url.host().is_some_and(|host| !host.contains('.'));
        let rewritten = rewritten.filter(|url| !is_alias(url)).map(|url| url.to_bstring().to_string());
        rewritten.into_iter().chain(written).find_map(|address| Remote::parse(&address))
    }

    /// The remote's `owner/name`, or else the name of the folder that this is a clone of, or of its own.
    pub fn name(&self) -> String {
        if let Some(remote) = self.remote() {
            return remote.path().to_owned();
        }
        let source = self.remote_name().and_then(|name| self.setting(&format!("remote.{name}.url")));
        let source = source.map(PathBuf::from).filter(|path| path.is_absolute());
        let own = self.common_dir();
        let folder = source.unwrap_or_else(|| own.canonicalize().unwrap_or_else(|_| own.to_owned()));
        let name = folder.iter().rfind(|&name| name != ".git").unwrap_or_default().to_string_lossy();
        name.trim_end_matches(".git").to_owned()
    }

    /// The short name of the branch that a symbolic ref, such as `HEAD`, points at.
    pub fn branch_at(&self, symbolic: &str) -> Option<String> {
        self.git(["symbolic-ref", "--short", "--quiet", "--", symbolic]).ok().map(|name| name.trim().to_owned())
    }
}
