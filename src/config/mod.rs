//! The optional `.git-audit.toml`.

mod load;
mod patterns;
mod style;

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

pub use patterns::{Author, Globs, Pattern};
pub use style::{Part, Style};

use crate::model::{Commit, Severity};

/// The name of the file, at the root of the repository.
pub const FILE_NAME: &str = ".git-audit.toml";

/// Settings of git-audit. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "git-audit configuration")]
pub struct Config {
    /// The severity of a rule (`"files/listed"`) or of a whole family (`files`).
    #[schemars(with = "BTreeMap<String, Level>")]
    pub rules: BTreeMap<Spanned<String>, Level>,
    pub issues: Issues,
    pub terraform: Terraform,
    pub runs: Runs,
    pub generated: Generated,
    /// Subjects that promise to touch certain paths and no others.
    #[serde(rename = "contract")]
    pub contracts: Vec<Contract>,
    pub style: Style,
    pub skip: Skip,
    /// Findings on commits that cannot be rewritten.
    #[serde(rename = "waiver")]
    pub waivers: Vec<CommitWaiver>,
    pub baseline: Option<Baseline>,
    /// Ignore `Audit-Waive:` trailers, so that only this file can waive a finding.
    pub forbid_waiver_trailers: bool,
    #[serde(skip)]
    pub source: Source,
}

/// Where a configuration comes from. Both parts are empty for the defaults.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub name: String,
    /// With LF line ends and no byte order mark.
    pub text: String,
}

/// How a rule's findings count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Level {
    Off,
    Note,
    Warning,
    Error,
}

impl TryFrom<String> for Level {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        match word.to_ascii_lowercase().as_str() {
            "off" => Ok(Self::Off),
            "note" => Ok(Self::Note),
            "warning" => Ok(Self::Warning),
            "error" => Ok(Self::Error),
            _ => Err(format!("unknown severity `{word}`, expected `off`, `note`, `warning` or `error`")),
        }
    }
}

impl Level {
    pub fn severity(self) -> Option<Severity> {
        match self {
            Self::Off => None,
            Self::Note => Some(Severity::Note),
            Self::Warning => Some(Severity::Warning),
            Self::Error => Some(Severity::Error),
        }
    }
}

/// How issue ids look.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Issues {
    /// The prefixes of beads ids (`app` for `app-4kq`) and the keys of Jira projects (`OPS`).
    pub prefixes: Vec<String>,
}

/// Where Terraform stacks are.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Terraform {
    /// The folders that are root modules, such as `stacks/*`; `.` is the root of the repository.
    /// By default any folder with Terraform files can be one.
    pub stacks: Globs,
}

/// Where a recorded run is required.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Runs {
    /// The stacks, such as `stacks/prod/*`, in which a change needs a plan or an apply.
    pub require_plan: Globs,
    /// The paths, such as `src`, in which a change needs a run of the tests that passes.
    pub require_tests: Globs,
    /// The kinds of claim that a message may make only with a run behind them.
    pub require_for_claims: Vec<ClaimKind>,
}

/// A kind of claim that a run can prove.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClaimKind {
    Plan,
    Imports,
    Tests,
}

/// Which files are generated.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Generated {
    /// More paths that must not be committed silently.
    pub patterns: Globs,
    /// Generated paths that the repository keeps on purpose.
    pub allow: Globs,
}

/// A subject that promises to touch certain paths and no others.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// A regular expression for the subject.
    pub subject: Pattern,
    /// The paths that such a commit may touch.
    pub paths: Globs,
}

/// Commits that are checked only for secrets, Terraform state and conflict markers.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Skip {
    /// An author's name or address as it stands, or a regular expression for the whole of the name, of the
    /// address or of `Name <address>`. With `^` or `$` it may match a part.
    pub authors: Vec<Author>,
    /// Regular expressions for the subject.
    pub subjects: Vec<Pattern>,
}

impl Skip {
    pub fn covers(&self, commit: &Commit) -> bool {
        self.authors.iter().any(|author| author.is(&commit.author))
            || self.subjects.iter().any(|subject| subject.is_match(commit.subject()))
    }
}

/// Waives findings on one commit.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommitWaiver {
    pub commit: Hash,
    /// The rules or families to waive; all of them if left out.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub rules: Vec<Spanned<String>>,
    pub reason: Reason,
}

/// Waives every finding on a commit and its ancestors, for adopting an old history.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    pub commit: Hash,
    pub reason: Reason,
}

/// A commit hash of 7 to 64 digits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Hash(pub String);

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let hex = hex.trim();
        let valid = (7..=64).contains(&hex.len()) && hex.bytes().all(|b| b.is_ascii_hexdigit());
        valid.then(|| Self(hex.to_ascii_lowercase())).ok_or("expected a commit hash of 7 to 64 hexadecimal digits")
    }
}

/// Why the findings do not count. Reports show it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Reason(pub String);

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(reason: String) -> Result<Self, Self::Error> {
        if reason.trim().is_empty() { Err("a waiver needs a reason") } else { Ok(Self(reason)) }
    }
}

impl Config {
    /// Reads the content of the file `name`. An error gives the line.
    pub fn parse(name: &str, content: &[u8]) -> Result<Self> {
        let source = Source { name: name.to_owned(), text: Commit::decode(content, None) };
        match toml::from_str::<Self>(&source.text) {
            Ok(config) => Ok(Self { source, ..config }),
            Err(error) => Err(source.error(error.span().map_or(0, |span| span.start), &without_value(error.message()))),
        }
    }

    /// What `[rules]` says of a rule, or else of its family. `[style]` turns rules on too.
    pub fn level(&self, rule: &str) -> Option<Level> {
        let named = |name: &str| self.rules.iter().find(|(key, _)| key.get_ref().eq_ignore_ascii_case(name));
        let level = |name: &str| named(name).map(|(_, &level)| level);
        level(rule).or_else(|| match rule.split_once('/')? {
            ("style", name) => self.style.level(name, level("style")),
            (family, _) => level(family),
        })
    }

    /// Whether the configuration switches a rule off.
    pub fn is_off(&self, rule: &str) -> bool {
        matches!(self.level(rule), Some(Level::Off))
    }

    /// The JSON schema of the file.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(Self).as_value())
    }
}

/// serde quotes a string that stands where another type should. The line's number is enough to find it.
fn without_value(problem: &str) -> String {
    match problem.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("invalid type: string, expected {expected}"),
        None => problem.to_owned(),
    }
}

impl Source {
    /// An error about the text at a byte offset.
    pub fn error(&self, offset: usize, problem: &str) -> anyhow::Error {
        let line = self.text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
        anyhow!("{}, line {line}: {}", self.name, problem.trim_end())
    }
}
