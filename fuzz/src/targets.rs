//! What must hold of each parser for any bytes. `cargo test` runs the same checks on `seeds/` and `found/`.

use super::changelog::parse::{Changelog, Series, Words};
use super::model::{Address, At, Commit, Facts};
use super::runs::{SavedPlan, Trailer};
use super::terraform::Declarations;
use super::{files, message};

/// Panics if the parser does, or if its result is unsound.
pub type Target = fn(&[u8]);

pub const ALL: [(&str, Target); 7] = [
    ("message", message),
    ("address", address),
    ("plan", plan),
    ("trailer", trailer),
    ("changelog", changelog),
    ("source", file),
    ("terraform", configuration),
];

/// A span lies in the text, on character boundaries, and begins on the line that it names.
fn assert_place(text: &str, at: At) {
    assert!(text.get(at.range()).is_some(), "{at:?} is no part of {text:?}");
    let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..at.range().start]).count() + 1;
    assert_eq!(line, at.line as usize, "{at:?} begins on another line of {text:?}");
}

fn message(input: &[u8]) {
    let text = Commit::decode(input, None);
    let facts = message::facts(&text, &["app".to_owned()]).expect("the input is within the limit");
    macro_rules! assert_places {
        ($($list:ident),*) => {
            // No `..`, so that a new kind of fact cannot be forgotten.
            let Facts { subject, squash: _, partial_revert: _, $($list),* } = facts;
            $($list.iter().for_each(|fact| assert_place(&text, fact.at));)*
            if !text.trim().is_empty() && !subject.at.range().is_empty() {
                assert_place(&text, subject.at);
            }
        };
    }
    assert_places!(
        plans,
        imports,
        import_notes,
        destroys,
        issues,
        files,
        edits,
        lengths,
        commits,
        generated,
        counts,
        values,
        symbols,
        test_counts,
        promises,
        test_results,
        operations,
        trailers
    );
}

fn address(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let Some((address, rest)) = Address::parse(&text) else { return };
    assert!(text.ends_with(rest) && rest.len() < text.len());
    // Terraform itself needs the `resource.` prefix for a type of that name.
    if address.kind != "resource" {
        assert_eq!(Address::parse(&address.to_string()), Some((address, "")));
    }
}

fn plan(input: &[u8]) {
    let Ok(plans) = SavedPlan::parse("plan", input) else { return };
    assert!(!plans.is_empty());
    for tally in plans.iter().map(|plan| plan.run.tally.expect("only a finished plan is taken")) {
        assert!([tally.add, tally.change, tally.destroy, tally.import, tally.forget].iter().all(Option::is_some));
    }
}

/// A trailer has one spelling, so no edit of its fields goes unseen.
fn trailer(input: &[u8]) {
    let text = Commit::decode(input, None);
    for (at, trailer) in Trailer::all_in(&text) {
        assert_place(&text, at);
        let Some(trailer) = trailer else { continue };
        assert_eq!(text[at.range()][Trailer::KEY.len()..].trim(), trailer.to_string()[Trailer::KEY.len()..].trim());
        let sealed = Trailer::new(trailer.run, "content");
        assert!(Trailer::parse(&sealed.to_string()).is_some_and(|read| read == sealed && read.fits("content")));
    }
}

fn changelog(input: &[u8]) {
    let log = Changelog::parse(input);
    assert!(log.sections.is_sorted_by(|one, next| one.span.end <= next.span.start), "sections overlap");
    for section in &log.sections {
        assert!(log.text.get(section.span.clone()).is_some());
        assert_place(&log.text, section.at);
        log.compared(section);
        for entry in &section.entries {
            assert_place(&log.text, entry.at);
            Words::of(log.words_at(entry.at));
            for cite in log.cites(entry) {
                cite.is_background();
            }
        }
    }
    Series::of(&log, "CHANGELOG.md", std::iter::empty());
}

/// The first line is the file's name. The lexer's pieces cover the rest, and every reader of content takes it.
fn file(input: &[u8]) {
    let (name, content) = input.split_at(memchr::memchr(b'\n', input).unwrap_or(0));
    let (name, half) = (&*String::from_utf8_lossy(name), &content[..content.len() / 2]);
    if let Some(language) = files::language(name) {
        let end = files::lex(language, content).into_iter().fold(0, |end, piece| {
            assert!(piece.at.start == end && !piece.at.is_empty(), "the pieces leave a gap");
            piece.at.end
        });
        assert_eq!(end, content.len());
        files::difference(language, half, content);
    }
    let settings = files::Settings::new(name, content);
    for (number, line) in settings.numbered() {
        settings.owners(number);
        files::value::is_version_range(line);
        let (first, last) = (line.split(' ').next().unwrap_or_default(), line.rsplit(' ').next().unwrap_or_default());
        let _ =
            (files::value::has(line, last), files::value::qualifies(line, last), files::value::compare(first, last));
    }
    files::test_cases(name, content);
    files::Searched::new(name, content).find("item");
    files::conflict::conflicts(content, 7);
    files::secret::credentials(content);
    files::secret::private_keys(content);
    files::generated::kind_of_content(content);
    let _ = (files::data::json(content), files::data::yaml(content));
}

/// A file that is skimmed has the blocks that the parser finds in all of it. Their values may differ where the parser
/// is laxer than Terraform, as when it lets an expression run on over a line end.
fn configuration(input: &[u8]) {
    let blocks = |file: Declarations| {
        let resources = file.resources.into_iter().map(|resource| (resource.address, resource.line));
        (Vec::from_iter(resources), Vec::from_iter(file.calls.into_iter().map(|call| call.name)))
    };
    let skimmed = Declarations::skim("main.tf", input);
    if let Ok(whole) = Declarations::parse("main.tf", input) {
        assert_eq!(blocks(skimmed.unwrap()), blocks(whole));
    }
}
