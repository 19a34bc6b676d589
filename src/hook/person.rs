//! The author and the committer that git would record for a commit made now.

use chrono::{DateTime, FixedOffset, Utc};

use super::variable;
use crate::git::Settings;
use crate::model::Person;

/// The sections of git's configuration that name people.
pub const SECTIONS: [&str; 3] = ["user", "author", "committer"];

/// The `author` or the `committer`. `git commit` exports the author; otherwise the settings have to do.
pub fn person(settings: &Settings, role: &str) -> Person {
    let part = |part: &str| {
        let set = |section: &str| settings.last(&[&format!("{section}.{part}")]).map(str::to_owned);
        exported(role, part).or_else(|| set(role)).or_else(|| set("user")).unwrap_or_default()
    };
    Person { name: part("name"), email: part("email"), time: date(role) }
}

/// The date of the `author` or the `committer`: the one in the environment, or else the present.
pub fn date(role: &str) -> DateTime<FixedOffset> {
    exported(role, "date").and_then(|date| parse_time(&date)).unwrap_or_else(|| Utc::now().into())
}

/// A variable such as `GIT_AUTHOR_NAME`.
fn exported(role: &str, part: &str) -> Option<String> {
    variable(&format!("GIT_{role}_{part}").to_ascii_uppercase())
}

/// git's own form of a date: `@1770000000 +0100`.
fn parse_time(date: &str) -> Option<DateTime<FixedOffset>> {
    DateTime::parse_from_str(date.trim_start_matches('@'), "%s %z").ok()
}
