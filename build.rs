//! Compiles `grammar/lexicon/*.txt` into the `Sense` type and a static hash table. `grammar/README.md` has the format.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::path::Path;
use std::{env, fs};

#[path = "src/message/lexicon/hash.rs"]
mod hash;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Sense {
    name: String,
    doc: String,
    entries: Vec<String>,
}

#[derive(Default)]
struct Lexicon {
    senses: Vec<Sense>,
    /// The other forms of each verb that is not regular.
    irregular: BTreeMap<String, Vec<String>>,
}

/// Each word or phrase, with the numbers of its senses.
type Spellings = BTreeMap<String, BTreeSet<usize>>;

impl Lexicon {
    fn read(&mut self, line: &str) -> Result<()> {
        let list = |text: &str| text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect();
        if line.starts_with(' ') {
            let entries: Vec<String> = list(line);
            self.senses.last_mut().ok_or("words before the first sense")?.entries.extend(entries);
        } else if let Some((lemma, forms)) = line.strip_prefix("= ").and_then(|rest| rest.split_once(':')) {
            self.irregular.insert(lemma.to_owned(), list(forms));
        } else {
            let (name, doc) = line.split_once(": ").ok_or("expected `Sense: what it means`")?;
            if self.number(name).is_ok() {
                return Err(format!("{name} is defined twice").into());
            }
            self.senses.push(Sense { name: name.to_owned(), doc: doc.to_owned(), entries: Vec::new() });
        }
        Ok(())
    }

    fn number(&self, name: &str) -> Result<usize> {
        Ok(self.senses.iter().position(|sense| sense.name == name).ok_or(format!("no sense is called {name}"))?)
    }

    /// Each form of a word, with the senses that say which form it is.
    fn forms(&self, word: &str) -> Vec<(String, &'static [&'static str])> {
        if let Some(noun) = word.strip_suffix("(n)") {
            return vec![(noun.to_owned(), &[]), (with_s(noun), &["Plural"])];
        }
        let Some(verb) = word.strip_suffix("(v)") else { return vec![(word.to_owned(), &[])] };
        let forms = self.irregular.get(verb).cloned().unwrap_or_else(|| regular_forms(verb));
        let tagged = forms.into_iter().map(|form| {
            let senses: &[&str] = match form.as_bytes() {
                [.., b'i', b'n', b'g'] => &["Verb", "Gerund"],
                [.., b's'] => &["Verb", "Third"],
                _ => &["Verb", "Past"],
            };
            (form, senses)
        });
        tagged.chain([(verb.to_owned(), &["Verb"][..])]).collect()
    }

    /// Gives the sense `number` to the entries of the sense `from`, and to those of the senses that it includes.
    fn spell(&self, number: usize, from: usize, spellings: &mut Spellings) -> Result<()> {
        for entry in &self.senses[from].entries {
            if let Some(included) = entry.strip_prefix('@') {
                self.spell(number, self.number(included)?, spellings)?;
                continue;
            }
            if entry.contains(char::is_uppercase) {
                return Err(format!("`{entry}` is not in lower case").into());
            }
            let mut phrases = vec![String::new()];
            for word in entry.split(' ') {
                let mut forms = self.forms(word);
                let curled = forms.iter().filter(|(form, _)| form.contains('\''));
                forms.extend(curled.map(|(form, senses)| (form.replace('\'', "’"), *senses)).collect::<Vec<_>>());
                for (form, senses) in &forms {
                    let numbers = senses.iter().map(|name| self.number(name)).collect::<Result<Vec<_>>>()?;
                    spellings.entry(form.clone()).or_default().extend(numbers);
                }
                let longer = phrases.iter().flat_map(|head| forms.iter().map(move |form| format!("{head} {}", form.0)));
                phrases = longer.collect();
            }
            for phrase in phrases {
                spellings.entry(phrase.trim_start().to_owned()).or_default().insert(number);
            }
        }
        Ok(())
    }
}

fn is_vowel(letter: char) -> bool {
    "aeiou".contains(letter)
}

/// `copi` for `copy`, and nothing for `deploy`.
fn y_as_i(word: &str) -> Option<String> {
    word.strip_suffix('y').filter(|stem| !stem.ends_with(is_vowel)).map(|stem| format!("{stem}i"))
}

fn with_s(word: &str) -> String {
    let hisses = ["s", "x", "z", "ch", "sh"].iter().any(|ending| word.ends_with(ending));
    y_as_i(word).map_or_else(|| format!("{word}{}", if hisses { "es" } else { "s" }), |stem| stem + "es")
}

fn regular_forms(verb: &str) -> Vec<String> {
    // One vowel and one consonant end a word of one syllable: drop, dropped.
    let stem = match verb.trim_start_matches(|letter| !is_vowel(letter)).as_bytes() {
        [_, last] if !b"aeiouwxy".contains(last) => format!("{verb}{}", char::from(*last)),
        _ => verb.trim_end_matches('e').to_owned(),
    };
    vec![with_s(verb), y_as_i(verb).unwrap_or_else(|| stem.clone()) + "ed", stem + "ing"]
}

/// The Rust source that `src/message/lexicon.rs` includes.
fn source(lexicon: &Lexicon, spellings: &Spellings) -> String {
    let blocks = lexicon.senses.len().div_ceil(64);
    let set = |senses: &BTreeSet<usize>| {
        let block = |block| senses.iter().filter(|&n| n / 64 == block).map(|n| 1 << (n % 64)).sum::<u64>();
        format!("Senses({:?})", (0..blocks).map(block).collect::<Vec<_>>())
    };
    let (phrases, words): (Vec<_>, Vec<_>) = spellings.iter().partition(|(spelling, _)| spelling.contains(' '));
    // Word 0 stands for every word that the lexicon lacks.
    let number = |word: &str| words.partition_point(|(known, _)| known.as_str() < word) + 1;
    let mut entries =
        format!("Word {{ key: [0, 0], spelling: (0, 0), phrases: (0, 0), senses: {} }},\n", set(&BTreeSet::new()));
    let (mut letters, mut slots) = (String::new(), vec![0; (words.len() * 4).next_power_of_two()]);
    for (word, senses) in &words {
        let (key, spelling) = (hash::key(word.as_bytes(), word.len()), (letters.len(), letters.len() + word.len()));
        let from = |bound: String| phrases.partition_point(|(phrase, _)| **phrase < bound);
        // `!` sorts right after the space.
        let phrases = (from(format!("{word} ")), from(format!("{word}!")));
        entries += &format!(
            "Word {{ key: {key:?}, spelling: {spelling:?}, phrases: {phrases:?}, senses: {} }},\n",
            set(senses)
        );
        letters += word;
        let mut slot = hash::hash(key) % slots.len();
        while slots[slot] != 0 {
            slot = (slot + 1) % slots.len();
        }
        slots[slot] = number(word);
    }
    let longest = phrases.iter().map(|(phrase, _)| phrase.split(' ').count()).max().unwrap_or_default();
    let phrase = |(phrase, senses): &(&String, &BTreeSet<usize>)| {
        let words: Vec<usize> = phrase.split(' ').map(number).chain(std::iter::repeat(0)).take(longest).collect();
        format!("Phrase {{ words: {words:?}, senses: {} }},\n", set(senses))
    };
    let each_sense = |line: fn(&Sense) -> String| lexicon.senses.iter().map(line).collect::<String>();
    format!(
        "/// What a word can mean, or how it is written. `grammar/lexicon` defines each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(dead_code, reason = \"some senses are only parts of others\")]
        pub enum Sense {{ {} }}
        impl Sense {{
            /// Every sense.
            #[allow(dead_code, reason = \"the test of the grammar names senses\")]
            pub const ALL: &[Self] = &[{}];
        }}
        const BLOCKS: usize = {blocks};
        const LONGEST_PHRASE: usize = {longest};
        static LETTERS: &str = {letters:?};
        static SLOTS: [u16; {}] = {slots:?};
        static WORDS: [Word; {}] = [{entries}];
        static PHRASES: [Phrase; {}] = [{}];",
        each_sense(|sense| format!("/// {}\n{},\n", sense.doc, sense.name)),
        each_sense(|sense| format!("Self::{},", sense.name)),
        slots.len(),
        words.len() + 1,
        phrases.len(),
        phrases.iter().map(phrase).collect::<String>(),
    )
}

fn main() -> Result<()> {
    // The fuzzer's crate runs this script too, from its own folder.
    let folder = Path::new(file!()).with_file_name("grammar/lexicon");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = fs::read_dir(folder)?.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    let mut lexicon = Lexicon::default();
    for file in files {
        for (number, line) in (1..).zip(fs::read_to_string(&file)?.lines()) {
            if !line.trim().is_empty() && !line.starts_with('#') {
                lexicon.read(line).map_err(|error| format!("{}:{number}: {error}", file.display()))?;
            }
        }
    }
    let mut spellings = Spellings::new();
    (0..lexicon.senses.len()).try_for_each(|number| lexicon.spell(number, number, &mut spellings))?;
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("lexicon.rs"), source(&lexicon, &spellings))?)
}
