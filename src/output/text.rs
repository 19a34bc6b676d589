//! Findings as a compiler would print them: the commit, the words underlined, the evidence, the remedy.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::terminal::{DIM, paint, plain};
use super::{Format, summary};
use crate::model::wording::{grouped, one_line};
use crate::model::{At, Audit, Commit, Finding, Severity, Summary};

/// The most paths that one finding lists. JSON has them all.
const MOST_PATHS: usize = 8;
/// The most characters shown on either side of the underlined words.
const CONTEXT: usize = 60;

/// The default format of `check`. It says nothing of a clean commit.
#[derive(Default)]
pub struct Text;

impl Format for Text {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        for found in &audit.findings {
            let (id, rule) = (name(&audit.commit), found.rule);
            match (&found.waived, found.duplicate_of) {
                (Some(waiver), _) if waiver.by != "baseline" => {
                    writeln!(out, "{}\n", paint(DIM, format!("waived[{rule}]: {id}: {}", plain(&waiver.reason))))?;
                }
                _ if found.severity == Severity::Note || found.same_cause_as.is_some() => {}
                (_, Some(duplicate)) => {
                    writeln!(
                        out,
                        "{}\n",
                        paint(DIM, format!("duplicate: {id} repeats {}, with the same {rule}", duplicate.short()))
                    )?;
                }
                _ => writeln!(out, "{}\n", finding(&audit.commit, found))?,
            }
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        summary::write(out, summary)
    }
}

/// A commit's short id, or "message" for one that is not made yet.
fn name(commit: &Commit) -> String {
    if commit.id.is_pending() { "message".to_owned() } else { commit.id.short() }
}

/// One finding in full, in colour, with no final line end.
pub fn finding(commit: &Commit, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let name = name(commit);
    let subject = plain(&one_line(commit.subject(), 100)).into_owned();
    let title = Group::with_title(level.primary_title(plain(&finding.message)).id(finding.rule));
    let mut remarks: Vec<(&str, String)> = Vec::new();
    let group = match finding.at.and_then(|at| Some((at, excerpt(&commit.message, at)?))) {
        Some((at, (excerpt, marked))) => {
            remarks.extend((at.line > 1 && !commit.id.is_pending()).then_some(("commit", subject)));
            let label = finding.correction.as_ref().map(|words| format!("should be: {}", plain(words)));
            let snippet = Snippet::source(excerpt).path(name).line_start(at.line as usize).fold(false);
            title.element(snippet.annotation(AnnotationKind::Primary.span(marked).label(label)))
        }
        None => title.element(Origin::path(format!("{name} {subject}"))),
    };
    remarks.extend(finding.evidence.iter().map(|line| ("evidence", plain(&line.to_string()).into())));
    let told =
        |path: &String| finding.message.contains(path) || finding.evidence.iter().any(|line| line.text.contains(path));
    if finding.paths.len() > MOST_PATHS || !finding.paths.iter().all(told) {
        let mut paths: Vec<String> = finding.paths.iter().take(MOST_PATHS).map(|path| plain(path).into()).collect();
        paths.extend(
            (finding.paths.len() > MOST_PATHS)
                .then(|| format!("and {} more", grouped(finding.paths.len() - MOST_PATHS))),
        );
        remarks.push(("paths", paths.join("\n")));
    }
    remarks
        .extend(finding.waived.iter().map(|waiver| ("waived", format!("by {}: {}", waiver.by, plain(&waiver.reason)))));
    match finding.fixed_by {
        Some(id) => remarks.push(("fixed", format!("by {}", id.short()))),
        None if finding.help.is_empty() || finding.waived.is_some() => {}
        None => remarks.push(("help", plain(&finding.help).into())),
    }
    let remarks = remarks.into_iter().map(|(name, text)| Level::NOTE.with_name(name).message(text));
    Renderer::styled().term_width(200).render(&[group.elements(remarks)])
}

/// The first lines that hold the words at `at`, made safe and short, and where the words are in them.
fn excerpt(message: &str, at: At) -> Option<(String, std::ops::Range<usize>)> {
    let words = message.get(at.range())?;
    let before = message[..at.range().start].rsplit('\n').next()?;
    let after = message[at.range().end..].split('\n').next()?;
    let before = match before.char_indices().nth_back(CONTEXT) {
        Some((cut, _)) if cut > 20 => format!("…{}", &before[cut..]),
        _ => before.to_owned(),
    };
    let short = |text: &str, most: usize| match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", plain(&text[..cut])),
        None => plain(text).into_owned(),
    };
    let lines: Vec<String> = words.lines().take(3).map(|line| short(line, 3 * CONTEXT)).collect();
    let (before, marked) = (plain(&before), lines.join("\n"));
    let after = if words.lines().nth(3).is_some() { String::new() } else { short(after, CONTEXT + 20) };
    Some((format!("{before}{marked}{after}"), before.len()..before.len() + marked.len()))
}
