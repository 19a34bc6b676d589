//! The `[style]` table. A setting there turns its rule on.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Level, Pattern};

/// The form that messages must have.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Style {
    /// Subjects follow Conventional Commits: `type(scope): description`.
    pub conventional: Option<bool>,
    /// The allowed types. By default: build, chore, ci, docs, feat, fix, perf, refactor, revert, style and test.
    pub types: Vec<String>,
    /// The allowed scopes. By default any.
    pub scopes: Vec<String>,
    /// Every subject has a scope.
    pub require_scope: bool,
    /// The most characters in the subject; 0 for no limit.
    pub subject_length: Option<usize>,
    /// The most characters in a line of the body; 0 for no limit.
    pub line_length: Option<usize>,
    /// A blank line follows the subject.
    pub blank_line: Option<bool>,
    /// Work in progress and `fixup!` commits may be made, but not pushed.
    pub no_wip: Option<bool>,
    /// The author or the committer signs off.
    pub sign_off: bool,
    /// Every message names an issue.
    pub require_issue: bool,
    /// Regular expressions that messages must, or must not, match.
    #[serde(rename = "pattern")]
    pub patterns: Vec<StylePattern>,
}

/// A rule of the project's own.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Written")]
pub struct StylePattern {
    pub part: Part,
    pub require: Option<Pattern>,
    pub forbid: Option<Pattern>,
    pub help: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "StylePatternTable")]
struct Written {
    /// Where to look.
    #[serde(default, rename = "in")]
    part: Part,
    /// A regular expression that must match.
    require: Option<Pattern>,
    /// A regular expression that must not match.
    forbid: Option<Pattern>,
    /// What to tell the author.
    help: Option<String>,
}

impl TryFrom<Written> for StylePattern {
    type Error = &'static str;

    fn try_from(Written { part, require, forbid, help }: Written) -> Result<Self, Self::Error> {
        let stated = require.is_some() || forbid.is_some();
        stated.then_some(Self { part, require, forbid, help }).ok_or("a style pattern needs `require` or `forbid`")
    }
}

/// A part of a message.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Subject,
    Body,
    #[default]
    Message,
}

impl Style {
    /// The level of the rule `style/<name>`, given what `[rules]` says of the family.
    ///
    /// The family turns on the rules that suit most projects; the others need their setting.
    pub(super) fn level(&self, name: &str, family: Option<Level>) -> Option<Level> {
        let detailed = self.require_scope || !self.types.is_empty() || !self.scopes.is_empty();
        let asked = match name {
            "conventional" => self.conventional.or(detailed.then_some(true)),
            "subject-length" => self.subject_length.map(|most| most > 0),
            "line-length" => self.line_length.map(|most| most > 0),
            "blank-line" => self.blank_line,
            "wip" => self.no_wip,
            "sign-off" => Some(self.sign_off),
            "issue" => Some(self.require_issue),
            _ => Some(!self.patterns.is_empty()),
        };
        asked.map_or(family, |on| on.then(|| family.unwrap_or(Level::Error)))
    }
}
