//! How long to wait after a failure or a rate limit, and when to give up.

use std::time::Duration;

use chrono::{DateTime, Utc};

use super::Response;
use crate::tracker::{Error, Result};

/// How often a request is tried when the server fails.
pub const ATTEMPTS: u32 = 6;
/// How often one request waits for a rate limit, and for how long in all.
const WAITS: u32 = 8;
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// How long a server may go on with a write that timed out. Timeouts are 30 s and up, and servers end a request by 60 s.
pub(super) const AFTER_TIMEOUT: Duration = Duration::from_secs(30);
/// The same where the connection broke, which mostly means that the server's work ended with it.
pub(super) const AFTER_BREAK: Duration = Duration::from_secs(5);

/// Sleeps after a failure that `earlier` others came before.
pub fn backoff(earlier: u32) {
    std::thread::sleep(Duration::from_millis(100 << earlier.min(ATTEMPTS)));
}

/// The waiting that one request has done.
pub(super) struct WaitBudget<'a> {
    origin: &'a str,
    waits: u32,
    spent: Duration,
}

impl<'a> WaitBudget<'a> {
    pub fn new(origin: &'a str) -> Self {
        Self { origin, waits: 0, spent: Duration::ZERO }
    }

    /// The wait for a limit that names no time: `first`, then twice as long each time.
    pub fn guess(&self, first: Duration) -> Duration {
        first.max(Duration::from_millis(250)) * (1 << self.waits)
    }

    pub fn wait(&mut self, time: Duration) -> Result<()> {
        let (origin, seconds) = (self.origin, time.as_secs_f64().ceil());
        self.waits += 1;
        self.spent += time;
        if self.waits > WAITS || self.spent > LONGEST_WAIT {
            return Err(Error::Fatal(format!(
                "{origin} is at its rate limit for another {seconds} s; run this again later"
            )));
        }
        if seconds > 3.0 {
            anstream::eprintln!("{origin} is at its rate limit: waiting {seconds} s");
        }
        std::thread::sleep(time);
        Ok(())
    }
}

/// How long the server asks us to wait, in any of the ways that the trackers say so.
pub(super) fn asked_for(response: &Response) -> Option<Duration> {
    let date = |text: &str| DateTime::parse_from_rfc2822(text).ok().map(|time| time.to_utc());
    // The server's own clock is the one that its times refer to.
    let now = response.header("date").and_then(date).unwrap_or_else(Utc::now);
    let until = |time: DateTime<Utc>| (time - now).as_seconds_f64().max(1.0);
    let seconds = |text: &str| match text.parse::<f64>() {
        Ok(epoch) if epoch > 1e9 => DateTime::from_timestamp(epoch.ceil() as i64, 0).map(until),
        Ok(seconds) => Some(seconds),
        // Jira leaves the seconds out.
        Err(_) => date(text).or_else(|| text.parse().or_else(|_| text.replace('Z', ":00Z").parse()).ok()).map(until),
    };
    // Where a quota is left, the time of its renewal says nothing about another limit.
    let renewal_counts =
        response.is_quota_spent() || (response.status == 429 && response.header("x-ratelimit-remaining").is_none());
    let renewal = || {
        let named = response.header("x-ratelimit-reset").or(response.header("ratelimit-reset"));
        named.or_else(|| response.quota_field("t")).filter(|_| renewal_counts)
    };
    let seconds = response.header("retry-after").and_then(seconds).or_else(|| renewal().and_then(seconds))?;
    Duration::try_from_secs_f64(seconds.clamp(0.0, 1e7)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&str, &str)]) -> Option<u64> {
        let response = ureq::http::Response::builder().status(status).header("date", "Thu, 01 Jan 2026 00:00:00 GMT");
        let response = headers.iter().fold(response, |response, &(name, value)| response.header(name, value));
        asked_for(&Response::new(response.body(()).unwrap().into_parts().0, b"", None)).map(|time| time.as_secs())
    }

    #[test]
    fn every_spelling_of_a_wait_is_read() {
        assert_eq!(wait(429, &[("retry-after", "7")]), Some(7));
        assert_eq!(wait(503, &[("retry-after", "Thu, 01 Jan 2026 00:00:09 GMT")]), Some(9));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1767225630")]), Some(30));
        assert_eq!(wait(429, &[("ratelimit-reset", "1767225605")]), Some(5));
        assert_eq!(wait(429, &[("x-ratelimit-reset", "2026-01-01T00:00:20Z")]), Some(20));
        assert_eq!(wait(429, &[("x-ratelimit-reset", "2026-01-01T00:02Z")]), Some(120));
        assert_eq!(wait(429, &[("ratelimit", "\"baseline\";r=0;t=45")]), Some(45));
        assert_eq!(wait(200, &[("ratelimit", "\"baseline\";r=0;t=45")]), Some(45));
    }

    #[test]
    fn a_quota_that_is_left_and_nonsense_name_no_wait() {
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "4000"), ("x-ratelimit-reset", "1767229200")]), None);
        assert_eq!(wait(200, &[("ratelimit", "\"baseline\";r=1997;t=600")]), None);
        assert_eq!(wait(429, &[("retry-after", "soon")]), None);
        assert_eq!(wait(429, &[("retry-after", "NaN")]), None);
    }
}
