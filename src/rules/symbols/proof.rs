//! Looks for the place in a diff that supports a claim about a name.

use crate::files::paths::{self, Class};
use crate::files::{Content, Role, Searched, Sighting, Sought, language};
use crate::model::{Change, ChangeKind, Form, Side, Symbol, SymbolAction, SymbolKind};
use crate::rules::files::Matcher;
use crate::rules::versions::Versions;

/// A place in a diff that has to do with a claim.
pub struct Proof {
    pub path: String,
    /// What happens there: "src/a.py:3 defines `retry`".
    pub text: String,
    /// Whether it is the very thing claimed. If not, it only agrees with the claim.
    pub settles: bool,
    /// Whether the name comes or goes as a whole, and is not only edited or used.
    pub is_result: bool,
}

/// One claim, made ready for the search.
pub struct Search<'a> {
    pub symbol: &'a Symbol,
    pub name: Sought,
    /// The new name of a rename.
    pub to: Option<Sought>,
    within: Option<Matcher>,
    /// The changed files that its sentence names.
    beside: Vec<&'a str>,
}

impl<'a> Search<'a> {
    pub fn new(symbol: &'a Symbol, beside: Vec<&'a str>) -> Self {
        let sought = |name: &str| Sought::new(name, symbol.kind);
        let within = symbol.within.as_deref().map(Matcher::new);
        Self { symbol, name: sought(&symbol.name), to: symbol.to.as_deref().map(sought), within, beside }
    }

    /// The version of a file that has the name if the claim is true.
    pub fn side(&self) -> Side {
        if matches!(self.symbol.action, SymbolAction::Added | SymbolAction::Changed) {
            Side::After
        } else {
            Side::Before
        }
    }

    pub fn is_its_file(&self, path: &str) -> bool {
        self.within.as_ref().is_some_and(|within| within.names(path) || within.abbreviates(path))
    }

    /// Whether a file could show anything. Lock files and journals only echo what is done elsewhere.
    pub fn concerns(&self, path: &str) -> bool {
        match self.symbol.kind {
            SymbolKind::Dependency => paths::is_manifest(path) || self.is_its_file(path),
            // Loose words are the commonest, and only code can confirm them.
            _ if self.symbol.form == Form::Loose && !self.is_its_file(path) => {
                let least = if self.symbol.action == SymbolAction::Changed { Content::Code } else { Content::Data };
                let is_read = language(path).is_some_and(|it| it.content == Content::Code || it.content == least);
                is_read && self.within.is_none() && !paths::is_lock(path) && !paths::is_journal(path)
            }
            _ => self.is_its_file(path) || !paths::is_lock(path) && !paths::is_journal(path),
        }
    }

    /// Whether a call or an import is not enough to bear the claim out.
    pub fn needs_definition(&self) -> bool {
        let is_added_name = self.symbol.kind == SymbolKind::Name && self.side() == Side::After;
        let is_declared = matches!(self.symbol.kind, SymbolKind::Function | SymbolKind::Type | SymbolKind::Test);
        (is_added_name || is_declared) && !self.symbol.may_be_use
    }

    /// A file of that name comes or goes, as a module or a component does.
    pub fn by_path(&self, change: &Change) -> Option<Proof> {
        let verb = match (self.symbol.action, change.kind()) {
            (SymbolAction::Added | SymbolAction::Changed, ChangeKind::Added) => "adds",
            (SymbolAction::Removed, ChangeKind::Deleted) => "deletes",
            _ => return None,
        };
        let is_it = self.name.names_file(&change.path) && paths::class(&change.path) != Class::Document;
        let settles = matches!(self.symbol.kind, SymbolKind::Name | SymbolKind::Word) && self.within.is_none();
        is_it.then(|| Proof {
            path: change.path.clone(),
            text: format!("the commit {verb} {}", change.path),
            settles,
            is_result: true,
        })
    }

    fn is_supported_by(&self, path: &str, seen: Sighting, file: &Searched<'_>) -> bool {
        let is_declared = seen.role >= Role::Binding;
        let is_named = self.is_its_file(path) || self.beside.contains(&path);
        let is_use = matches!(seen.role, Role::Call | Role::Import) || !is_declared && paths::is_test(path);
        let is_defined_thing =
            matches!(self.symbol.kind, SymbolKind::Function | SymbolKind::Type | SymbolKind::Test | SymbolKind::Name);
        match self.symbol.kind {
            _ if seen.role == Role::Remark => {
                !self.symbol.may_be_word && self.is_its_file(path) && paths::class(path) == Class::Document
            }
            // Outside the files that the sentence names, only a definition counts.
            _ if !is_named && !self.beside.is_empty() && seen.role < Role::Definition => false,
            // A use may be all that the words mean, but it shows that only in the place that they give.
            _ if is_defined_thing && self.side() == Side::After && is_use && !is_named => false,
            SymbolKind::Use if self.symbol.may_be_word => seen.role == Role::Import,
            // A word that only describes the object must be new to the file, and be set there.
            SymbolKind::Word if self.symbol.form == Form::Loose => {
                seen.role == Role::Definition || is_declared && seen.elsewhere.is_none()
            }
            SymbolKind::Word => seen.role > Role::Text && seen.elsewhere.is_none(),
            // Loose words may describe what a test or a program does with the name.
            _ if self.symbol.form == Form::Loose && !is_declared && self.within.is_none() && paths::is_test(path) => {
                false
            }
            SymbolKind::Name if self.needs_definition() => !matches!(seen.role, Role::Call | Role::Import),
            _ if self.needs_definition() && file.shows_definitions() => is_declared,
            // That one use goes does not show that the thing is gone.
            SymbolKind::Key | SymbolKind::Name | SymbolKind::Flag | SymbolKind::Function | SymbolKind::Type
                if self.side() == Side::Before && !self.symbol.may_be_use =>
            {
                is_declared || seen.elsewhere <= Some(Role::Remark)
            }
            // A test that sets a variable does not give it to the program.
            SymbolKind::Key | SymbolKind::Flag | SymbolKind::Endpoint if !is_declared => {
                seen.role > Role::Text || !paths::is_test(path)
            }
            _ => true,
        }
    }

    /// What the change of one file shows. `files` are its two versions.
    pub fn in_file(&self, path: &str, files: &[Searched<'_>; 2]) -> Option<Proof> {
        let (name, in_place) = (&self.symbol.name, self.within.is_none() || self.is_its_file(path));
        if self.symbol.action == SymbolAction::Changed {
            let line = self.name.edited_definition(path, files)?;
            let text = format!("{path}:{line} defines `{name}`, and the definition is new or edited");
            return Some(Proof {
                path: path.to_owned(),
                text,
                settles: in_place && self.symbol.kind != SymbolKind::Flag,
                is_result: false,
            });
        }
        let seen = self.name.difference(path, self.side(), files)?;
        if let Some((sought, to)) = self.to.as_ref().zip(self.symbol.to.as_ref()) {
            let new = sought.difference(path, Side::After, files)?;
            let settles = in_place && (new.role > Role::Remark && seen.role > Role::Remark || self.is_its_file(path));
            return Some(Proof {
                path: path.to_owned(),
                text: format!("{path}:{} has `{to}` in place of `{name}`", new.line),
                settles,
                is_result: true,
            });
        }
        let verb = match (self.side(), seen.role) {
            (Side::After, Role::Definition) => "defines",
            (Side::After, Role::Remark) => "mentions",
            (Side::After, Role::Call | Role::Import) => "uses",
            (Side::After, _) => "adds",
            (Side::Before, Role::Definition) => "is removed, and defined",
            (Side::Before, Role::Remark) => "is removed, and mentioned",
            (Side::Before, _) => "is removed, and had",
        };
        let settles = in_place && self.is_supported_by(path, seen, &files[usize::from(self.side() == Side::After)]);
        let is_result = seen.role == Role::Definition || seen.elsewhere <= Some(Role::Remark);
        Some(Proof { path: path.to_owned(), text: format!("{path}:{} {verb} `{name}`", seen.line), settles, is_result })
    }

    /// The first of some files that settles the claim.
    pub fn settled_by(&self, mut files: impl Iterator<Item = Versions>) -> Option<Proof> {
        files.find_map(|file| {
            self.name.may_be_in(file.side(self.side())).then_some(())?;
            let versions = [&file.before, &file.after].map(|text| Searched::new(&file.path, text));
            self.in_file(&file.path, &versions).filter(|proof| proof.settles)
        })
    }
}
