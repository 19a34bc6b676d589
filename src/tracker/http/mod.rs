//! A JSON client that is bound to one server: it follows no redirect, and waits and retries within bounds.

mod paging;
mod response;
mod wait;

use std::cell::Cell;
use std::io::ErrorKind;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderValue, Method, Request};
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::{Error, Result};

pub use paging::{PAGE_LIMIT, too_many_pages};
pub use response::Response;
use wait::{AFTER_BREAK, AFTER_TIMEOUT};
pub use wait::{ATTEMPTS, backoff};

/// Bytes in one answer.
const BODY_LIMIT: u64 = 64 << 20;

/// A token and the header that carries it. It has no `Debug`, so that it cannot be printed by mistake.
#[derive(Clone)]
pub struct Credential {
    pub header: &'static str,
    /// What the header's value begins with, such as `Bearer `.
    pub scheme: &'static str,
    pub secret: String,
    /// The rest of the header's value: the secret, or an encoding of it.
    pub sent: String,
}

/// What differs between the servers.
#[derive(Clone, Default)]
pub struct ClientOptions {
    pub headers: &'static [(&'static str, &'static str)],
    /// The least time between two writes.
    pub write_gap: Duration,
    /// The first wait after a rate limit that names no time.
    pub default_wait: Duration,
}

impl ClientOptions {
    /// For a server that only needs to be asked for JSON.
    pub fn json() -> Self {
        Self { headers: &[("Accept", "application/json")], ..Self::default() }
    }
}

pub struct Client {
    agent: ureq::Agent,
    /// The server as messages name it.
    origin: String,
    credential: Option<Credential>,
    /// What to do when the server wants other credentials.
    advice: String,
    options: ClientOptions,
    /// When an exhausted quota is renewed.
    resume: Cell<Option<Instant>>,
    last_write: Cell<Option<Instant>>,
    has_answered: Cell<bool>,
}

/// Whether a host name or address means this machine.
pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl Client {
    pub fn new(server: &Url, credential: Option<Credential>, advice: String, options: ClientOptions) -> Self {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds with only a C compiler")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let mut config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(30)))
            .user_agent(concat!("git-audit/", env!("CARGO_PKG_VERSION")));
        if server.host_str().is_some_and(is_loopback) {
            // Plain HTTP is allowed here, so a proxy would see the token.
            config = config.proxy(None);
        }
        Self {
            agent: config.build().into(),
            origin: server.origin().ascii_serialization(),
            credential,
            advice,
            options,
            resume: Cell::default(),
            last_write: Cell::default(),
            has_answered: Cell::default(),
        }
    }

    pub fn has_answered(&self) -> bool {
        self.has_answered.get()
    }

    pub fn get(&self, path: &str) -> Result<Response> {
        self.read(Method::GET, path, None)
    }

    /// Sends a request that changes nothing, again if need be.
    pub fn read(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Response> {
        let mut failures = 0;
        loop {
            match self.send(&method, path, body) {
                Err(Error::Transient { .. }) if failures + 1 < ATTEMPTS => backoff(failures),
                other => return other,
            }
            failures += 1;
        }
    }

    /// Sends a change. It is not repeated after a failure, since it may have taken effect.
    pub fn write(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Response> {
        if let Some(last) = self.last_write.get() {
            std::thread::sleep(self.options.write_gap.saturating_sub(last.elapsed()));
        }
        let response = self.send(&method, path, body);
        self.last_write.set(Some(Instant::now()));
        let response = response?;
        if response.is_success() {
            Ok(response)
        } else if response.lacks_scope() {
            Err(Error::Fatal(format!("the token may not write to issues on {}: {}", self.origin, response.summary())))
        } else {
            Err(response.refusal())
        }
    }

    /// The error for a project whose `things` cannot be listed.
    pub fn hidden(&self, things: &str, project: &str, response: &Response) -> Error {
        let advice = match response.status {
            300..400 => "redirects are not followed, so give the new address with --url and --project".to_owned(),
            _ => format!("check --url and --project, and {}", self.advice),
        };
        Error::Fatal(format!(
            "cannot read the {things} of {project} on {} ({}); {advice}",
            self.origin,
            response.summary()
        ))
    }

    /// Sends a request, and again after each rate limit, which the server applies before it acts.
    fn send(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Response> {
        let mut budget = wait::WaitBudget::new(&self.origin);
        loop {
            if let Some(resume) = self.resume.take() {
                budget.wait(resume.saturating_duration_since(Instant::now()))?;
            }
            let response = self.exchange(method, path, body)?;
            let asked = wait::asked_for(&response);
            if response.is_rate_limit() {
                budget.wait(asked.unwrap_or_else(|| budget.guess(self.options.default_wait)))?;
                continue;
            }
            self.resume.set(
                asked.filter(|_| response.status >= 400 || response.is_quota_spent()).map(|wait| Instant::now() + wait),
            );
            let failed = |may_take| Err(Error::Transient { why: response.summary(), may_take });
            return match response.status {
                401 => Err(Error::Fatal(format!(
                    "{} refuses access ({}); {}",
                    self.origin,
                    response.summary(),
                    self.advice
                ))),
                // A gateway that gives up on the server does not stop it. 520 and 524 are Cloudflare's.
                408 | 504 | 524 => failed(AFTER_TIMEOUT),
                502 | 520 => failed(AFTER_BREAK),
                500 | 503.. => failed(Duration::ZERO),
                _ => Ok(response),
            };
        }
    }

    fn exchange(&self, method: &Method, path: &str, body: Option<&Value>) -> Result<Response> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.origin));
        for &(name, value) in self.options.headers {
            request = request.header(name, value);
        }
        if let Some(Credential { header, scheme, sent, .. }) = &self.credential {
            let mut value = HeaderValue::from_str(&format!("{scheme}{sent}")).map_err(|_| {
                Error::Fatal(format!("the token holds a character that no header can carry; {}", self.advice))
            })?;
            value.set_sensitive(true);
            request = request.header(*header, value);
        }
        let attempt = || {
            let mut answer = match body {
                Some(body) => {
                    self.agent.run(request.header("Content-Type", "application/json").body(body.to_string())?)
                }
                None => self.agent.run(request.body(())?),
            }?;
            self.has_answered.set(true);
            let bytes = answer.body_mut().with_config().limit(BODY_LIMIT).read_to_vec()?;
            Ok(Response::new(answer.into_parts().0, &bytes, self.credential.as_ref()))
        };
        attempt().map_err(|cause| self.failure(&cause))
    }

    /// A server that has answered before gets time to come back.
    fn failure(&self, cause: &ureq::Error) -> Error {
        use ureq::Error::{BodyExceedsLimit, Io, Protocol, Timeout};
        let message = format!("cannot reach {}: {}", self.origin, cause.to_string().trim_start_matches("io: "));
        let is_refused = matches!(cause, Io(io) if io.kind() == ErrorKind::ConnectionRefused);
        match cause {
            BodyExceedsLimit(limit) => Error::Refused(format!("the answer is longer than {} MiB", limit >> 20)),
            _ if (is_refused || matches!(cause, Timeout(_))) && !self.has_answered.get() => Error::Fatal(message),
            _ if is_refused => Error::Transient { why: message, may_take: Duration::ZERO },
            Timeout(_) => Error::Transient { why: message, may_take: AFTER_TIMEOUT },
            _ if matches!(cause, Io(_) | Protocol(_)) || self.has_answered.get() => {
                Error::Transient { why: message, may_take: AFTER_BREAK }
            }
            _ => Error::Fatal(message),
        }
    }
}
