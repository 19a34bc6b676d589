//! JUnit XML: a test case for each commit.

use std::io::{self, Write};

use super::spool::Spool;
use super::terminal::plain;
use super::{Format, annotation};
use crate::model::{Audit, Finding, Severity, Summary};

/// The totals stand at the top of the document, so the cases are held until the end.
pub struct Junit {
    /// The least severity that fails a case. Lesser findings become its output.
    failing: Severity,
    cases: Spool,
    failures: usize,
    skipped: usize,
}

impl Junit {
    pub fn new(failing: Severity) -> Self {
        Self { failing, cases: Spool::default(), failures: 0, skipped: 0 }
    }
}

impl Format for Junit {
    fn commit(&mut self, _: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        let (cases, commit) = (&mut self.cases, &audit.commit);
        let (failed, lesser): (Vec<_>, Vec<_>) =
            annotation::raised(audit).partition(|finding| finding.severity >= self.failing);
        let describe = |findings: &[&Finding]| {
            let one = |f: &&Finding| format!("{}[{}]: {}", f.severity, f.rule, annotation::describe(commit, f));
            escape(&findings.iter().map(one).collect::<Vec<_>>().join("\n\n"))
        };
        write!(cases, r#"    <testcase classname="git-audit" name="{}">"#, escape(&annotation::title(commit)))?;
        if let Some(first) = failed.first() {
            let message = escape(&plain(&first.message));
            write!(cases, r#"<failure type="{}" message="{message}">{}</failure>"#, first.rule, describe(&failed))?;
            self.failures += 1;
        } else if audit.skipped {
            self.skipped += 1;
            write!(cases, r#"<skipped message="the configuration skips this commit"/>"#)?;
        }
        if !lesser.is_empty() {
            write!(cases, "<system-out>{}</system-out>", describe(&lesser))?;
        }
        writeln!(cases, "</testcase>")
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        let errors = usize::from(summary.failure().is_some());
        let totals = format!(r#"tests="{}" failures="{}" errors="{errors}""#, summary.commits + errors, self.failures);
        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"git-audit\" {totals}>")?;
        writeln!(out, r#"  <testsuite name="git-audit" {totals} skipped="{}">"#, self.skipped)?;
        io::copy(&mut self.cases.read()?, out)?;
        if let Some(cause) = summary.failure() {
            let error = format!(r#"<error message="{}"/>"#, escape(&plain(cause)));
            writeln!(out, r#"    <testcase classname="git-audit" name="the history is complete">{error}</testcase>"#)?;
        }
        if let Some(unchecked) = annotation::unchecked(summary) {
            writeln!(out, "    <system-err>{}</system-err>", escape(&unchecked))?;
        }
        writeln!(out, "  </testsuite>\n</testsuites>")
    }
}

/// For text that has no control characters. `[[ATTACHMENT|path]]` would make GitLab and Jenkins attach a file.
fn escape(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").replace("[[ATTACHMENT|", "[[ ATTACHMENT|")
}
