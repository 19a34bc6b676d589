//! What a message states about names in code, and about tests.

use serde::Serialize;

use super::{At, Form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolAction {
    Added,
    Removed,
    Renamed,
    /// Its definition is edited.
    Changed,
}

/// What the words, or the spelling of a name, make of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    Function,
    Type,
    Test,
    Flag,
    /// A variable, a field, a parameter or a key of a configuration.
    Key,
    Endpoint,
    Dependency,
    /// A call, an import or another use of something that exists elsewhere.
    Use,
    /// Anything else that is plainly a name in code.
    Name,
    /// A word that may be a product's name, or that only describes the object of the verb.
    Word,
}

/// A named thing that is said to be added, removed, renamed or changed.
#[derive(Clone, Debug, Serialize)]
pub struct Symbol {
    /// As written, less its arguments. For a rename, the old name.
    pub name: String,
    pub action: SymbolAction,
    /// The new name of a rename.
    pub to: Option<String>,
    pub kind: SymbolKind,
    /// The file in which it is said to be, as written.
    pub within: Option<String>,
    pub form: Form,
    /// Whether the words may mean a use of it, as "add `sort()` to the report" does.
    #[serde(skip)]
    pub may_be_use: bool,
    /// Whether it may be an ordinary word or a product's name, which no line need spell.
    #[serde(skip)]
    pub may_be_word: bool,
    /// For a name that opens an entry of a list: where the list's lead begins.
    #[serde(skip)]
    pub list: Option<u32>,
    #[serde(flatten)]
    pub at: At,
}

/// A number of tests that are said to be added, or to be in a file.
#[derive(Clone, Debug, Serialize)]
pub struct TestCount {
    pub number: u64,
    /// "About 20", "20+".
    pub about: bool,
    /// Whether they are called added or new. If not, the number may be that of all the tests in their file.
    pub added: bool,
    /// The file, the class or the group that is said to hold them, as written.
    pub within: Option<String>,
    /// The words that say what they test: `tax` in "3 tax tests" and in "3 tests for tax".
    #[serde(skip)]
    pub topic: Vec<String>,
    pub form: Form,
    /// Where the number stands, if no other number in the sentence depends on it.
    #[serde(skip)]
    pub digits: Option<At>,
    #[serde(flatten)]
    pub at: At,
}
