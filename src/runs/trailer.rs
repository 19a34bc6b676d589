//! The `Audit-Run:` trailer. It is a stored format, which docs/runs.md specifies.

use std::fmt;

use chrono::{DateTime, SecondsFormat};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::run::{Action, Kind, NOTHING, Run};
use crate::model::{At, sha256};

/// Hexadecimal digits in a seal. It guards against accidents, and 64 bits leave no room for one.
const SEAL_LENGTH: usize = 16;

/// What is escaped in a name, besides all that is not ASCII.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'%');

const KINDS: [(Kind, &str); 7] = [
    (Kind::Plan, "plan"),
    (Kind::Apply, "apply"),
    (Kind::Destroy, "destroy"),
    (Kind::Import, "import"),
    (Kind::Forget, "state-rm"),
    (Kind::Move, "state-mv"),
    (Kind::Tests, "tests"),
];

const ACTIONS: [(Action, &str); 7] = [
    (Action::Delete, "delete"),
    (Action::Replace, "replace"),
    (Action::Import, "import"),
    (Action::Forget, "forget"),
    (Action::Move, "move"),
    (Action::Create, "create"),
    (Action::Update, "update"),
];

fn word_for<T: PartialEq>(table: &[(T, &'static str)], value: &T) -> &'static str {
    table.iter().find(|(known, _)| known == value).map_or("", |(_, word)| word)
}

fn value_of<T: Copy>(table: &[(T, &str)], word: &str) -> Option<T> {
    table.iter().find(|(_, known)| *known == word).map(|(value, _)| *value)
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(word_for(&KINDS, self))
    }
}

/// The fields of a trailer: all of its value but the seal.
impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |name| utf8_percent_encode(name, ESCAPED);
        let folder = if self.folder.is_empty() { "." } else { &self.folder };
        let name = |f: &mut fmt::Formatter<'_>, key: &str, name: &String| {
            write!(f, " {key}={}", utf8_percent_encode(name, ESCAPED))
        };
        let (version, target) = (if self.is_v1 { "v1" } else { "v2" }, &self.target);
        write!(f, "{version} {} {} {}", escaped(&self.program), self.kind, escaped(folder))?;
        target.workspace.iter().try_for_each(|workspace| name(f, "workspace", workspace))?;
        target.var_files.iter().try_for_each(|file| name(f, "var-file", file))?;
        target.variables.iter().try_for_each(|variable| name(f, "var", variable))?;
        target.values.iter().try_for_each(|digest| name(f, "values", digest))?;
        target.command.iter().try_for_each(|digest| name(f, "command", digest))?;
        write!(f, " exit={}", self.exit)?;
        for (is_set, flag) in [
            (self.failed, "failed"),
            (self.narrowed, "narrowed"),
            (self.earlier, "earlier"),
            (self.no_changes, "no-changes"),
        ] {
            if is_set {
                write!(f, " {flag}")?;
            }
        }
        let mut counts = Vec::new();
        if let Some(tally) = self.tally.filter(|_| !self.no_changes) {
            let unless_zero = |count: Option<u64>| count.filter(|&count| count > 0);
            counts.extend([("import", unless_zero(tally.import)), ("add", tally.add), ("change", tally.change)]);
            counts.extend([("destroy", tally.destroy), ("forget", unless_zero(tally.forget))]);
        }
        if let Some(tests) = self.tests {
            counts.extend([("pass", Some(tests.passed)), ("fail", Some(tests.failed)), ("skip", Some(tests.skipped))]);
            counts.extend([("subtests", Some(tests.subtests).filter(|&count| count > 0)), ("defined", self.defined)]);
        }
        counts
            .iter()
            .filter_map(|(key, count)| Some((key, (*count)?)))
            .try_for_each(|(key, count)| write!(f, " {key}={count}"))?;
        for (action, address) in &self.resources {
            write!(f, " {}:{}", word_for(&ACTIONS, action), escaped(address))?;
        }
        if self.more > 0 {
            write!(f, " more={}", self.more)?;
        }
        write!(f, " at={}", self.time.to_rfc3339_opts(SecondsFormat::Millis, true))?;
        self.actor.iter().try_for_each(|actor| name(f, "by", actor))?;
        self.job.iter().try_for_each(|job| name(f, "job", job))
    }
}

impl Run {
    /// Reads what `Display` writes, and no other spelling of it.
    pub(super) fn from_fields(fields: &str) -> Option<Self> {
        let unescaped = |name: &str| Some(percent_decode_str(name).decode_utf8().ok()?.into_owned());
        let mut words = fields.split(' ');
        let is_v1 = words.next()? == "v1";
        let (program, kind) = (unescaped(words.next()?)?, value_of(&KINDS, words.next()?)?);
        let folder =
            words.next().and_then(unescaped).map(|folder| if folder == "." { String::new() } else { folder })?;
        let mut run = Self { program, kind, folder, is_v1, ..Self::default() };
        for word in words {
            let (key, value) = word.split_at(word.find(['=', ':']).unwrap_or(word.len()));
            match (key, value.split_at_checked(1).unwrap_or_default()) {
                (action, (":", address)) => run.resources.push((value_of(&ACTIONS, action)?, unescaped(address)?)),
                ("failed", _) => run.failed = true,
                ("narrowed", _) => run.narrowed = true,
                ("earlier", _) => run.earlier = true,
                ("no-changes", _) => (run.no_changes, run.tally) = (true, Some(NOTHING)),
                ("workspace", (_, name)) => run.target.workspace = Some(unescaped(name)?),
                ("var-file", (_, file)) => run.target.var_files.push(unescaped(file)?),
                ("var", (_, name)) => run.target.variables.push(unescaped(name)?),
                ("values", (_, digest)) => run.target.values = Some(unescaped(digest)?),
                ("command", (_, digest)) => run.target.command = Some(unescaped(digest)?),
                ("by", (_, name)) => run.actor = Some(unescaped(name)?),
                ("job", (_, address)) => run.job = Some(unescaped(address)?),
                ("exit", (_, status)) => run.exit = status.parse().ok()?,
                ("more", (_, count)) => run.more = count.parse().ok()?,
                ("at", (_, time)) => run.time = DateTime::parse_from_rfc3339(time).ok()?.to_utc(),
                (key, (_, count)) => run.set_count(key, count.parse().ok()?)?,
            }
        }
        (run.to_string() == fields).then_some(run)
    }

    fn set_count(&mut self, key: &str, count: u64) -> Option<()> {
        match key {
            "import" => self.tally.get_or_insert(NOTHING).import = Some(count),
            "add" => self.tally.get_or_insert(NOTHING).add = Some(count),
            "change" => self.tally.get_or_insert(NOTHING).change = Some(count),
            "destroy" => self.tally.get_or_insert(NOTHING).destroy = Some(count),
            "forget" => self.tally.get_or_insert(NOTHING).forget = Some(count),
            "pass" => self.tests.get_or_insert_default().passed = count,
            "fail" => self.tests.get_or_insert_default().failed = count,
            "skip" => self.tests.get_or_insert_default().skipped = count,
            "subtests" => self.tests.get_or_insert_default().subtests = count,
            "defined" => self.defined = Some(count),
            _ => return None,
        }
        Some(())
    }
}

/// A run, sealed to the content that it ran on. It displays as a whole line, without the line end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trailer {
    pub run: Run,
    seal: String,
}

impl Trailer {
    /// How its line begins.
    pub const KEY: &str = "Audit-Run:";

    /// `content` is the digest of a stack's inputs, or for tests the id of the tree.
    pub fn new(run: Run, content: &str) -> Self {
        Self { seal: seal(&run, content), run }
    }

    /// Whether it is unedited, and was made for this content.
    pub fn fits(&self, content: &str) -> bool {
        self.seal == seal(&self.run, content)
    }

    /// `None` for a line that is damaged, or of another version.
    pub fn parse(line: &str) -> Option<Self> {
        let (fields, seal) = line.strip_prefix(Self::KEY)?.trim().rsplit_once(" seal=")?;
        Some(Self { run: Run::from_fields(fields)?, seal: seal.to_owned() })
    }

    /// Each line of a message that begins with the key. A squash leaves them in the middle of the text.
    pub fn all_in(message: &str) -> impl Iterator<Item = (At, Option<Self>)> {
        let starts =
            memchr::memmem::find_iter(message.as_bytes(), Self::KEY).filter(|&at| message[..at].ends_with('\n'));
        let (mut line, mut counted) = (1, 0);
        starts.map(move |start| {
            line += memchr::memchr_iter(b'\n', &message.as_bytes()[counted..start]).count() as u32;
            counted = start;
            let text = message[start..].lines().next().unwrap_or_default();
            (At { line, span: (start as u32, (start + text.len()) as u32) }, Self::parse(text))
        })
    }
}

impl fmt::Display for Trailer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} seal={}", Self::KEY, self.run, self.seal)
    }
}

fn seal(run: &Run, content: &str) -> String {
    sha256(format!("{run}\n{content}"))[..SEAL_LENGTH].to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::Tally;
    use crate::runs::target::Target;

    fn runs() -> impl Strategy<Value = Run> {
        let resource =
            (prop::sample::select(&ACTIONS[..]), "\\PC{1,12}").prop_map(|((action, _), address)| (action, address));
        let parts = (
            "[a-z %é]{1,6}",
            prop::sample::select(&KINDS[..]),
            "([a-z =%\n]{1,5}/?){0,3}",
            any::<(i32, bool, bool, u32)>(),
        );
        let names = prop::collection::vec("[a-z :=%é]{0,5}", 0..3);
        (parts, any::<Option<[u64; 3]>>(), prop::collection::vec(resource, 0..4), names).prop_map(
            |(parts, counts, resources, names)| {
                let actor = names.first().cloned();
                let target = Target { workspace: names.last().cloned(), var_files: names, ..Target::default() };
                let (program, (kind, _), folder, (exit, failed, narrowed, time)) = parts;
                let tally = counts.map(|counts| counts.map(Some)).map(|[add, destroy, import]| Tally {
                    add,
                    destroy,
                    import,
                    ..NOTHING
                });
                let time = DateTime::from_timestamp_millis(i64::from(time) * 999).unwrap();
                Run {
                    program,
                    kind,
                    folder,
                    target,
                    actor,
                    time,
                    exit,
                    failed,
                    narrowed,
                    tally,
                    resources,
                    ..Run::default()
                }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(15), ..ProptestConfig::with_cases(300) })]

        #[test]
        fn a_trailer_reads_back_and_no_edit_of_it_fits(run in runs(), place: prop::sample::Index, typo in "[!-~]") {
            let trailer = Trailer::new(run, "content");
            let mut line = trailer.to_string();
            prop_assert!(line.is_ascii() && !line.contains('\n'));
            prop_assert_eq!(Trailer::parse(&line), Some(trailer.clone()));
            prop_assert!(trailer.fits("content") && !trailer.fits("other content"));
            let at = place.index(line.len());
            prop_assume!(line[at..=at] != typo);
            line.replace_range(at..=at, &typo);
            prop_assert!(Trailer::parse(&line).is_none_or(|edited| !edited.fits("content")));
        }
    }
}
