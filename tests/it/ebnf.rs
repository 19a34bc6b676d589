//! Generates sentences from `grammar/claims.ebnf` and the lexicon. The parser must read each as the fact that it is.

use std::collections::{BTreeMap, BTreeSet};

use nom::branch::alt;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::{char, multispace1};
use nom::combinator::all_consuming;
use nom::multi::{many0, many0_count, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use self::parse::lexicon::{self, Sense, Senses};
use crate::grammar::{brief, list_of};

/// The lexicon is no part of the library's interface, so it is compiled here again.
#[path = "../../src/message"]
#[allow(dead_code, reason = "only its spellings are needed")]
mod parse {
    pub mod lexicon;
}

const EBNF: &str = include_str!("../../grammar/claims.ebnf");
const SENTENCES: usize = 400;
/// The first of the productions that are one word.
const FIRST_WORD: &str = "address";
/// Productions whose text must come back in the facts.
const KEPT: [&str; 4] = ["address", "issue-id", "path", "hash"];

enum Term {
    Literal(&'static str),
    Name(&'static str),
    Special(&'static str),
    /// Choices, of which one is taken from `.0` to `.1` times.
    Group(usize, usize, Choices),
}

type Choices = Vec<Vec<Term>>;
type Parsed<T> = IResult<&'static str, T>;

fn blank(input: &'static str) -> Parsed<usize> {
    many0_count(alt((multispace1, delimited(tag("(*"), take_until("*)"), tag("*)"))))).parse(input)
}

fn name(input: &'static str) -> Parsed<&'static str> {
    delimited(blank, take_while1(|c: char| c.is_ascii_alphabetic() || c == '-'), blank).parse(input)
}

fn choices(input: &'static str) -> Parsed<Choices> {
    let between = |mark| delimited(tag(mark), take_until(mark), tag(mark));
    let group = |open, close, least, most| {
        delimited(char(open), choices, char(close)).map(move |inside| Term::Group(least, most, inside))
    };
    let term = alt((
        between("\"").map(Term::Literal),
        between("?").map(str::trim).map(Term::Special),
        group('(', ')', 1, 1),
        group('[', ']', 0, 1),
        group('{', '}', 0, 2),
        name.map(Term::Name),
    ));
    separated_list1(char('|'), separated_list1(char(','), delimited(blank, term, blank))).parse(input)
}

fn productions() -> Vec<(&'static str, Choices)> {
    let production = terminated(separated_pair(name, char('='), choices), preceded(char(';'), blank));
    all_consuming(many0(production)).parse(EBNF).map_err(|error| error.to_string()).unwrap().1
}

/// The names that some choices use.
fn names(choices: &Choices) -> BTreeSet<&'static str> {
    let of_term = |term: &Term| match term {
        Term::Name(name) => BTreeSet::from([*name]),
        Term::Group(_, _, inside) => names(inside),
        _ => BTreeSet::new(),
    };
    choices.iter().flatten().flat_map(of_term).collect()
}

/// The kinds of fact.
pub fn facts() -> BTreeSet<&'static str> {
    names(&productions().iter().find(|(name, _)| *name == "fact").unwrap().1)
}

fn sense(name: &str) -> Sense {
    *Sense::ALL.iter().find(|sense| format!("{sense:?}") == name).unwrap_or_else(|| panic!("{name} is no sense"))
}

struct Generator<'g> {
    productions: &'g [(&'static str, Choices)],
    spellings: Vec<(String, Senses)>,
    /// The spellings for each description of senses that has been met.
    words: BTreeMap<&'static str, Vec<String>>,
    runner: TestRunner,
    kept: Vec<String>,
}

impl Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        (0..bound).new_tree(&mut self.runner).unwrap().current()
    }

    /// A word that fits `Sense Sense - Sense Sense`.
    fn word(&mut self, description: &'static str) -> String {
        let words = self.words.entry(description).or_insert_with(|| {
            let (wanted, unwanted) = description.split_once(" - ").unwrap_or((description, ""));
            let [wanted, unwanted]: [Vec<Sense>; 2] =
                [wanted, unwanted].map(|it| it.split_whitespace().map(sense).collect());
            let fits =
                |senses: &Senses| wanted.iter().all(|it| senses.has(*it)) && !unwanted.iter().any(|it| senses.has(*it));
            self.spellings.iter().filter(|(_, senses)| fits(senses)).map(|(word, _)| word.clone()).collect()
        });
        let count = words.len();
        let chosen = self.below(count);
        self.words[description][chosen].clone()
    }

    fn production(&mut self, name: &'static str) -> Vec<String> {
        let place = |name| self.productions.iter().position(|(known, _)| *known == name).unwrap();
        let (choices, is_word) = (&self.productions[place(name)].1, place(name) >= place(FIRST_WORD));
        let parts = self.choice(choices);
        self.kept.extend(KEPT.contains(&name).then(|| parts.concat()));
        if is_word { vec![parts.concat()] } else { parts }
    }

    fn choice(&mut self, choices: &Choices) -> Vec<String> {
        choices[self.below(choices.len())].iter().flat_map(|term| self.term(term)).collect()
    }

    fn term(&mut self, term: &Term) -> Vec<String> {
        vec![match *term {
            Term::Group(least, most, ref inside) => {
                return (0..least + self.below(most - least + 1)).flat_map(|_| self.choice(inside)).collect();
            }
            Term::Name(name) if name.starts_with(char::is_lowercase) => return self.production(name),
            Term::Literal(text) => text.to_owned(),
            Term::Special("word") => ["widget", "ledger", "kiosk", "Orchard"][self.below(4)].to_owned(),
            Term::Special("number") => (1 + self.below(1500)).to_string(),
            Term::Special("hash") => "9f8e7d6c5b4a".repeat(6)[..7 + self.below(58)].to_owned(),
            Term::Special("date") => "2026-04-18".to_owned(),
            Term::Special("string") => "\"blue one\"".to_owned(),
            Term::Name(senses) | Term::Special(senses) => self.word(senses),
        }]
    }

    /// A message whose body is one such sentence, and the texts that its facts must hold.
    fn message(&mut self, name: &'static str) -> (String, Vec<String>) {
        let spaced = self.production(name).join(" ");
        let closing =
            [",", ":", ";", ")", "]"].iter().fold(spaced, |text, mark| text.replace(&format!(" {mark}"), mark));
        let body = closing.replace("( ", "(").replace("[ ", "[").replace(" . ", ". ");
        (format!("A subject\n\n{body}{}\n", ["", "."][self.below(2)]), std::mem::take(&mut self.kept))
    }
}

#[test]
fn every_production_is_defined_and_used() {
    let productions = productions();
    let used = productions.iter().flat_map(|(_, choices)| names(choices)).chain(["message"]);
    let (senses, used): (BTreeSet<_>, BTreeSet<_>) = used.partition(|name| name.starts_with(char::is_uppercase));
    senses.into_iter().for_each(|name| _ = sense(name));
    assert_eq!(used, productions.iter().map(|(name, _)| *name).collect());
}

#[test]
fn the_parser_reads_what_the_grammar_generates() {
    let productions = productions();
    let (spellings, runner) = (lexicon::spellings().collect(), TestRunner::deterministic());
    let mut generator =
        Generator { productions: &productions, spellings, words: BTreeMap::new(), runner, kept: Vec::new() };
    let mut wrong = Vec::new();
    for production in facts().into_iter().chain(["closes"]) {
        let fact = if production == "closes" { "issue" } else { production };
        let unread = (0..SENTENCES).map(|_| generator.message(production)).filter_map(|(message, kept)| {
            let facts = serde_json::to_value(git_audit::facts(&message).unwrap()).unwrap();
            let found = brief(&facts, fact);
            let read = facts[list_of(fact).0].as_array().is_some_and(|list| !list.is_empty())
                && kept.iter().all(|text| found.iter().any(|line| line.contains(text)))
                && (production != "closes" || found.iter().all(|line| line.starts_with("closes")));
            (!read).then(|| format!("{production}: {} => {found:?}", message.lines().last().unwrap()))
        });
        wrong.extend(unread.take(8));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_lexicon_finds_each_word_in_any_case_and_no_other() {
    let words: BTreeMap<String, Senses> = lexicon::spellings().filter(|(word, _)| !word.contains(' ')).collect();
    for (word, senses) in &words {
        assert_eq!(lexicon::senses(&word.to_ascii_uppercase()), *senses, "{word}");
        for (at, letter) in word.char_indices() {
            let other = [&word[..at], "q", &word[at + letter.len_utf8()..]].concat();
            assert_eq!(lexicon::senses(&other), words.get(&other).copied().unwrap_or_default(), "{other}");
        }
    }
}
