//! What a commit message states, before anything is checked.

use std::ops::Range;

use serde::Serialize;

/// Where words stand in a message.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct At {
    /// The 1-based line on which they begin.
    pub line: u32,
    /// Their first byte and the byte after their last, in the decoded message.
    pub span: (u32, u32),
}

impl At {
    pub fn range(&self) -> Range<usize> {
        self.span.0 as usize..self.span.1 as usize
    }
}

/// Everything that the parser recognises in one message.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Facts {
    pub subject: Subject,
    /// Whether the body strings several commits together, so that its steps may cancel out.
    pub squash: bool,
    /// Whether the author, outside any quoted subject, says that a revert takes back only a part.
    pub partial_revert: bool,
    pub plans: Vec<Plan>,
    pub imports: Vec<Import>,
    pub import_notes: Vec<ImportNote>,
    pub destroys: Vec<Destroyed>,
    pub issues: Vec<IssueRef>,
    pub files: Vec<FileClaim>,
    pub edits: Vec<StatedEdit>,
    pub lengths: Vec<Length>,
    pub commits: Vec<CommitRef>,
    pub generated: Vec<GeneratedNote>,
    pub counts: Vec<Count>,
    pub values: Vec<Value>,
    pub symbols: Vec<super::Symbol>,
    pub test_counts: Vec<super::TestCount>,
    pub promises: Vec<Promise>,
    pub test_results: Vec<TestResult>,
    pub operations: Vec<Operation>,
    pub trailers: Vec<Trailer>,
}

/// The parts of the subject line.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Subject {
    /// The word before the colon, in lower case: `fix` in `fix(api): …`, `monitoring` in `monitoring: …`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub scope: Option<String>,
    /// A leading `[stack]` tag.
    pub tag: Option<String>,
    /// `!` after the type, or a `BREAKING CHANGE` trailer.
    pub breaking: bool,
    /// Whether the subject announces a revert.
    pub revert: bool,
    /// Whether it begins with `fixup!`, `squash!` or `amend!`.
    pub autosquash: bool,
    /// What follows the tag, type and scope.
    pub description: String,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    PreImport,
    PostImport,
    Plan,
    Apply,
}

/// The counts of a Terraform plan or apply. A count that is not stated is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub add: Option<u64>,
    pub change: Option<u64>,
    pub destroy: Option<u64>,
    pub import: Option<u64>,
    pub forget: Option<u64>,
}

impl Tally {
    fn counts(&self) -> [(Option<u64>, &'static str); 5] {
        [
            (self.import, "import"),
            (self.add, "add"),
            (self.change, "change"),
            (self.destroy, "destroy"),
            (self.forget, "forget"),
        ]
    }

    /// Whether the counts that both state are equal.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.counts()
            .into_iter()
            .zip(other.counts())
            .all(|((ours, _), (theirs, _))| ours.zip(theirs).is_none_or(|(a, b)| a == b))
    }
}

/// As Terraform words it: `2 to add, 0 to change, 0 to destroy`.
impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let stated = self.counts().into_iter().filter(|&count| !matches!(count, (Some(0), "import" | "forget")));
        let parts: Vec<String> = stated.filter_map(|(count, verb)| Some(format!("{} to {verb}", count?))).collect();
        f.write_str(&parts.join(", "))
    }
}

/// The result of a plan or an apply.
#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub stage: Stage,
    #[serde(flatten)]
    pub tally: Tally,
    /// Whether the message places it before or after the change: "Before:", "re-plan"; or is vague about it.
    pub aside: bool,
    /// Whether the words may mean less, as "it plans cleanly" may. A run can confirm them, and nothing refutes them.
    #[serde(skip)]
    pub vague: bool,
    /// Whether it is "No changes." Its counts are then zero.
    pub no_changes: bool,
    /// Whether it is a plan that the message places after an apply, to show that nothing is left to do.
    pub post_apply: bool,
    /// The word on its line, or in its label, that may name its stack: `stacks/dns`, `dns`. Only the tree can tell.
    pub stack: Option<String>,
    #[serde(flatten)]
    pub at: At,
}

/// A resource said to be imported into Terraform state.
#[derive(Clone, Debug, Serialize)]
pub struct Import {
    pub address: String,
    pub id: Option<String>,
    /// Whether the message goes on to give it another address.
    pub renamed: bool,
    /// Whether its list may be a sample, or it may stand for several instances: "including", "and 4 more", `[*]`.
    pub sample: bool,
    #[serde(flatten)]
    pub at: At,
}

/// A resource said to be destroyed.
#[derive(Clone, Debug, Serialize)]
pub struct Destroyed {
    pub address: String,
    #[serde(flatten)]
    pub at: At,
}

/// A statement about imports that names no address.
#[derive(Clone, Debug, Serialize)]
pub struct ImportNote {
    #[serde(flatten)]
    pub kind: ImportNoteKind,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum ImportNoteKind {
    /// "Imported 3 resources".
    Total { total: u64 },
    /// "import blocks removed".
    BlocksRemoved,
    /// "adopted via import blocks", or "import the orders-lb service", which names `orders-lb`.
    Unlisted { name: Option<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IssueAction {
    Closes,
    Updates,
    Mentions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IssueKind {
    /// `app-4kq`, `app-4kq.2`.
    Beads,
    /// `#7`, `GH#7`, `owner/repo#7`.
    Number,
    /// The address of an issue, pull request or merge request on a forge, or of a ticket in another tracker.
    Url,
    /// `PROJ-7`, bare or in an address.
    Jira,
    /// A template left unfilled, such as `#<id>` or `app-[task]`. Never more than a mention.
    Placeholder,
}

/// A reference to an issue.
#[derive(Clone, Debug, Serialize)]
pub struct IssueRef {
    /// The reference as written.
    pub id: String,
    pub action: IssueAction,
    pub kind: IssueKind,
    /// `owner/repo`, or a bare `repo`, where the reference names one.
    pub repository: Option<String>,
    /// The number, for [`IssueKind::Number`] and [`IssueKind::Url`].
    pub number: Option<u64>,
    /// "does not fix #7". The action is then [`IssueAction::Mentions`].
    pub negated: bool,
    /// "partially fixes #7", "Closes: app-4kq (partial)". Such a reference must not close.
    pub partial: bool,
    /// A plain "Implements #7", on which GitLab closes and no other forge does. The action is [`IssueAction::Updates`].
    #[serde(skip)]
    pub implements: bool,
    /// The closing verb right before it, as written, whatever its stance. A forge looks no further.
    #[serde(skip)]
    pub keyword: Option<String>,
    #[serde(flatten)]
    pub at: At,
}

impl IssueRef {
    /// Whether it says that the issue is finished, and not only in part.
    pub fn closes(&self) -> bool {
        self.action == IssueAction::Closes && !self.partial
    }

    /// Whether it names a repository with no owner, as `deploy#12` does. Only GitLab finds such an issue.
    pub fn lacks_owner(&self) -> bool {
        self.kind == IssueKind::Number && self.repository.as_ref().is_some_and(|name| !name.contains('/'))
    }

    /// One spelling for `#7` and `GH-7`, and one for `owner/repo#7` and its address.
    pub fn key(&self) -> String {
        match self.number {
            Some(number) => format!("{}#{number}", self.repository.as_deref().unwrap_or_default().to_lowercase()),
            None if self.kind == IssueKind::Url => self.id.split('#').next().unwrap_or_default().to_lowercase(),
            None => {
                // In an address a title may follow the key.
                let is_key = |part: &&str| part.contains('-') && !part.contains(char::is_lowercase);
                self.id.rsplit(['/', '?', '=', '&', '#']).find(is_key).unwrap_or(&self.id).to_lowercase()
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FileAction {
    Added,
    Removed,
    Renamed,
    Changed,
    Untouched,
}

/// How plainly a message speaks of its own diff.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// Words that may be about something else. The diff can confirm them, never contradict them.
    Loose,
    /// A verb with its object.
    Sentence,
    /// An entry of a list whose heading says that it describes the commit, or pasted `git` output.
    Listed,
}

/// A path said to be added, removed, renamed, changed or left alone.
#[derive(Clone, Debug, Serialize)]
pub struct FileClaim {
    /// As written: a full path, a bare name, a folder or a glob. For a rename, the old path.
    pub path: String,
    pub action: FileAction,
    /// The new path of a rename.
    pub to: Option<String>,
    pub form: Form,
    /// Whether the path is only where an asserted edit is said to be: "Fix the crash in a.rs", "Add a retry to a.rs".
    /// The form is loose unless the edit can be nowhere else, as with a typo.
    pub site: bool,
    /// Whether it stands in an item of a list.
    #[serde(skip)]
    pub in_item: bool,
    /// Whether its heading speaks of files, as "Files removed" does and "Removed" does not.
    #[serde(skip)]
    pub among_files: bool,
    /// The folder of an earlier path in the same enumeration, which this one may share.
    #[serde(skip)]
    pub beside: Option<String>,
    #[serde(flatten)]
    pub at: At,
}

/// An item of a list that opens with a verb of editing, and asserts it: "- Remove the unused flag".
#[derive(Clone, Debug, Serialize)]
pub struct StatedEdit {
    pub action: FileAction,
    /// The paths that the item names, as written.
    pub paths: Vec<String>,
    #[serde(flatten)]
    pub at: At,
}

/// The stated length of a file: "src/a.py (500 lines)". The place is that of "500 lines".
#[derive(Clone, Debug, Serialize)]
pub struct Length {
    pub path: String,
    pub lines: u64,
    /// "about 500", "~500", "500+".
    pub about: bool,
    /// Beside a file that the commit only edits, the number may as well be that of the changed lines.
    pub form: Form,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CommitRole {
    /// "This reverts commit …".
    Reverts,
    /// The words around it call it a commit.
    Cites,
    /// Bare hexadecimal digits, which may be anything.
    Bare,
}

/// A commit hash in a message.
#[derive(Clone, Debug, Serialize)]
pub struct CommitRef {
    #[serde(rename = "ref")]
    pub hex: String,
    pub role: CommitRole,
    /// The subject quoted beside it.
    pub subject: Option<String>,
    /// Whether quotation marks or a date show that subject to be a quotation, not a remark.
    pub verbatim: bool,
    /// The date beside that subject.
    pub dated: Option<chrono::NaiveDate>,
    /// Whether the message suggests that it is no commit of this history.
    pub foreign: bool,
    #[serde(flatten)]
    pub at: At,
}

/// A statement that generated files are committed or removed, or that some file was committed by accident.
#[derive(Clone, Debug, Serialize)]
pub struct GeneratedNote {
    pub removed: bool,
    /// Whether it says that they were committed by accident. They should then be gone.
    pub accident: bool,
    /// The files and folders that such a statement names.
    pub paths: Vec<String>,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Files,
    FilesAdded,
    FilesRemoved,
    Insertions,
    Deletions,
    /// Lines, with no word on whether they come or go.
    Lines,
    /// Stacks, modules or packages.
    Folders,
}

/// A number that may describe the diff.
#[derive(Clone, Debug, Serialize)]
pub struct Count {
    pub unit: Unit,
    pub number: u64,
    /// "about 40", "~40", "40+".
    pub about: bool,
    /// The ending of the files that are counted: `.tf` in "12 .tf files".
    pub suffix: Option<String>,
    /// The words that say which kind is counted, in lower case: `python` in "3 unused Python files".
    pub kind: Vec<String>,
    /// The folder that holds what is counted: `src/old` in "Delete 12 files from src/old".
    pub within: Option<String>,
    pub form: Form,
    #[serde(flatten)]
    pub at: At,
}

/// "bump x from A to B".
#[derive(Clone, Debug, Serialize)]
pub struct Value {
    /// The words that name what changes.
    pub name: String,
    /// Those of them that may be part of its key, in lower case: `memory` and `limit` of "the memory limit".
    pub keys: Vec<String>,
    /// Where it is said to be set: `prod.yaml` in "to 3 in prod.yaml".
    pub place: Option<String>,
    pub from: Option<String>,
    pub to: String,
    pub form: Form,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PromiseKind {
    DocsOnly,
    CommentsOnly,
    TestsOnly,
    /// "No code changes", which allows changes to settings.
    NoCode,
}

/// A statement that the commit changes one kind of thing and nothing else.
#[derive(Clone, Debug, Serialize)]
pub struct Promise {
    pub kind: PromiseKind,
    pub form: Form,
    #[serde(flatten)]
    pub at: At,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    /// An apply that the message describes in prose, with or without its counts.
    Applied,
    Destroy,
    Targeted,
    OutOfBand,
    Deferred,
    CiSkip,
    Exclusion,
}

/// Something that is no fault, but that an auditor wants to know.
#[derive(Clone, Debug, Serialize)]
pub struct Operation {
    pub kind: OperationKind,
    /// The sentence that says so, on one line.
    pub text: String,
    #[serde(flatten)]
    pub at: At,
}

/// A statement that tests pass.
#[derive(Clone, Debug, Serialize)]
pub struct TestResult {
    /// The number in "42 tests pass".
    pub passed: Option<u64>,
    /// Whether it says "all".
    pub all: bool,
    /// Whether it is about tests that a plain run may leave out, or about a few of many: "the login tests pass".
    pub partial: bool,
    /// Whether it says where or how they ran, as in "on Windows", which a recorded run does not show.
    #[serde(skip)]
    pub has_setting: bool,
    /// The program that it names, in lower case: `cargo` in "cargo test passes".
    pub runner: Option<String>,
    #[serde(flatten)]
    pub at: At,
}

/// A `Key: value` line at the end of a message.
#[derive(Clone, Debug, Serialize)]
pub struct Trailer {
    pub key: String,
    pub value: String,
    #[serde(flatten)]
    pub at: At,
}
