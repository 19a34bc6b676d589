//! Text to facts. `grammar/claims.ebnf` specifies the language, and `grammar/lexicon` holds its words.
//!
//! A message is read once: `token` tags each word with its senses from the `lexicon`, `layout` gathers the tokens into
//! the sentences of a [`Text`], and `stance` notes which of them the author asserts. Each other file is a nom parser
//! over those tokens (`words`) for one kind of fact. Unrecognised text is never an error, and the time is linear in
//! the length of the message.

mod accidents;
mod commits;
mod counts;
mod disclosure;
mod document;
mod files;
mod form;
mod generated;
mod imports;
mod issues;
mod layout;
pub mod lexicon;
mod losses;
pub mod markdown;
mod mentions;
mod operations;
pub mod path;
mod plans;
mod promises;
pub mod reference;
mod side_work;
mod stance;
mod subject;
mod symbols;
mod test_counts;
mod test_results;
mod text;
mod token;
mod trailers;
mod values;
mod voice;
pub mod words;

use anyhow::{Result, ensure};

pub use accidents::routine_of;
pub use disclosure::Disclosure;
pub use document::Document;
pub use form::{Line, Outline};
pub use issues::closed as closed_issue;
pub use lexicon::Sense;
pub use losses::Losses;
pub use mentions::Mentions;
pub use side_work::SideWork;
pub use text::{Block, Text};
pub use token::Token;
pub use words::Words;

use crate::model::{Facts, Subject, limits};

/// A message, read: what it states, and the tagged words that state it.
#[derive(Clone, Debug, Default)]
pub struct Reading<'a> {
    pub facts: Facts,
    pub text: Text<'a>,
}

/// Reads a message whose lines end in LF. `prefixes` are the known prefixes of issue ids.
///
/// The only error is a message past [`limits::MESSAGE`].
pub fn read<'a>(message: &'a str, prefixes: &[String]) -> Result<Reading<'a>> {
    ensure!(message.len() <= limits::MESSAGE, "the message is longer than the limit of {} MiB", limits::MESSAGE >> 20);
    let text = Text::new(message);
    let trailers = trailers::parse(&text);
    let subject = subject::parse(message, &trailers);
    let (counts, lengths) = counts::parse(&text);
    let (imports, destroys, mut symbols) = (imports::parse(&text), imports::destroys(&text), symbols::parse(&text));
    // An address that is imported or destroyed is spelled like a name in code, and is a claim already.
    let addresses = imports.iter().map(|it| it.at.span.0).chain(destroys.iter().map(|it| it.at.span.0));
    let addresses: rustc_hash::FxHashSet<u32> = addresses.collect();
    symbols.retain(|symbol| !addresses.contains(&symbol.at.span.0));
    let facts = Facts {
        squash: subject::is_squash(&text, &subject),
        partial_revert: subject::is_partial_revert(&text, &subject),
        plans: plans::parse(&text),
        imports,
        import_notes: imports::notes(&text, &subject),
        destroys,
        issues: issues::parse(&text, &subject, prefixes),
        files: files::parse(&text),
        edits: files::edits(&text),
        lengths,
        commits: commits::parse(&text),
        generated: generated::parse(&text),
        counts,
        values: values::parse(&text),
        symbols,
        test_counts: test_counts::parse(&text),
        promises: promises::parse(&text),
        test_results: test_results::parse(&text),
        operations: operations::parse(&text),
        trailers,
        subject,
    };
    Ok(Reading { facts, text })
}

/// The facts that a message states, for a reader that needs no more.
pub fn facts(message: &str, prefixes: &[String]) -> Result<Facts> {
    Ok(read(message, prefixes)?.facts)
}

/// The parts of a subject line, for a reader that needs no other fact.
pub fn subject(line: &str) -> Subject {
    subject::parse(line, &[])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_configured_prefix_is_always_read() {
        for id in ["MyApp-4kq", "terraform-aws-landing-zone-4kq", "base-4kq", "ARM-12", "2fa-run", "app-7x"] {
            let prefixes = [id.rsplit_once('-').unwrap().0.to_owned()];
            let issues = super::facts(&format!("Work\n\nCloses {id}"), &prefixes).unwrap().issues;
            assert!(matches!(&issues[..], [only] if only.closes() && only.id == id), "{id}");
        }
    }

    #[test]
    fn clauses_carry_their_stance() {
        let text = super::Text::new("Add a cache but do not warm it, as in \"the old way\"; we will tune it");
        let stances = text.sentences().flat_map(|sentence| sentence.clauses()).map(|clause| clause.stance);
        let found: Vec<_> = stances.map(|it| (it.is_asserted(), it.negated, it.quoted, it.supposed)).collect();
        let (asserted, negated) = ((true, false, false, false), (false, true, false, false));
        assert_eq!(found, [asserted, negated, asserted, (false, false, true, false), (false, false, false, true)]);
    }
}
