//! A server's answer, and what it says when it is an error.

use serde_json::Value;
use ureq::http::HeaderMap;
use ureq::http::response::Parts;

use super::Credential;
use crate::tracker::{Error, Result};

/// The characters of a server's own words that a message repeats.
const SUMMARY_LIMIT: usize = 300;

pub struct Response {
    pub status: u16,
    /// `Null` if the body is no JSON.
    pub json: Value,
    /// The body of a successful answer that is no JSON.
    pub text: Option<String>,
    headers: HeaderMap,
    /// The server's explanation of a failure, less the token, which some servers echo.
    explanation: String,
}

impl Response {
    pub(super) fn new(parts: Parts, body: &[u8], credential: Option<&Credential>) -> Self {
        let json = serde_json::from_slice(body);
        let text = (parts.status.is_success() && json.is_err()).then(|| String::from_utf8_lossy(body).into_owned());
        let (status, headers) = (parts.status.as_u16(), parts.headers);
        let mut response = Self { status, json: json.unwrap_or_default(), text, headers, explanation: String::new() };
        let mut words = Vec::new();
        match response.header("location") {
            _ if response.is_success() => {}
            Some(location) => words.push(format!("moved to {location}")),
            None => {
                let fields = ["message", "error", "error_description", "errorMessages", "errors"];
                fields.iter().for_each(|field| strings(&response.json[field], &mut words));
            }
        }
        let secrets = credential.into_iter().flat_map(|credential| [&credential.sent, &credential.secret]);
        response.explanation = secrets.fold(words.join("; "), |words, secret| words.replace(secret, "[token]"));
        response
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim)
    }

    pub(super) fn header_values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.get_all(name).iter().filter_map(|value| value.to_str().ok())
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether the server lacks this endpoint, or what it names.
    pub fn is_absent(&self) -> bool {
        matches!(self.status, 404 | 405 | 410 | 501)
    }

    /// The elements of a successful answer that is a list. Go servers spell an empty one `null`.
    pub fn list(&self) -> Option<&[Value]> {
        match &self.json {
            _ if !self.is_success() || self.text.is_some() => None,
            Value::Null => Some(&[]),
            json => json.as_array().map(Vec::as_slice),
        }
    }

    /// The body of a successful answer that is an object.
    pub fn object(&self) -> Result<&Value> {
        if self.is_success() && self.json.is_object() { Ok(&self.json) } else { Err(self.refusal()) }
    }

    /// A field of the header `RateLimit: "name";r=REMAINING;t=SECONDS`, which Codeberg sends.
    pub(super) fn quota_field(&self, name: &str) -> Option<&str> {
        self.header("ratelimit")?.split([';', ',']).find_map(|field| field.trim().strip_prefix(name)?.strip_prefix('='))
    }

    pub(super) fn is_quota_spent(&self) -> bool {
        [self.header("x-ratelimit-remaining"), self.header("ratelimit-remaining"), self.quota_field("r")]
            .contains(&Some("0"))
    }

    /// GitHub answers a rate limit with the same 403 as a lack of permission.
    pub(super) fn is_rate_limit(&self) -> bool {
        // Jira Data Center puts `Retry-After: 0` on every answer that it does not limit.
        let asks_to_wait = || self.header("retry-after").is_some_and(|wait| wait != "0");
        let hinted = || asks_to_wait() || self.is_quota_spent() || self.says("rate limit");
        self.status == 429 || (self.status == 403 && hinted())
    }

    /// Whether a refusal is about the token, and so holds for every issue.
    pub(super) fn lacks_scope(&self) -> bool {
        self.status == 403 && (self.says("scope") || self.says("not accessible by"))
    }

    /// Whether the explanation holds these words, given in lower case.
    pub fn says(&self, words: &str) -> bool {
        self.explanation.to_lowercase().contains(words)
    }

    /// The status and the server's explanation.
    pub fn summary(&self) -> String {
        match self.explanation.chars().take(SUMMARY_LIMIT).collect::<String>() {
            _ if self.is_success() => format!("HTTP {}, but not the JSON of the tracker's API", self.status),
            words if words.is_empty() => format!("HTTP {}", self.status),
            words => format!("HTTP {}: {words}", self.status),
        }
    }

    pub fn refusal(&self) -> Error {
        Error::Refused(self.summary())
    }
}

/// Every string in a value: errors come as a string, a list, or a map from fields to either.
fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.is_empty() => found.push(text.clone()),
        Value::Array(list) => list.iter().for_each(|value| strings(value, found)),
        Value::Object(map) => map.values().for_each(|value| strings(value, found)),
        _ => {}
    }
}
