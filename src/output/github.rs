//! Workflow commands, which GitHub Actions and Forgejo Actions show as annotations.

use std::io::{self, Write};

use super::terminal::plain;
use super::{Format, annotation, claims, summary};
use crate::model::{Audit, Summary};

/// One command for each error and warning. Text from the repository stands only inside a command's data.
#[derive(Default)]
pub struct Github {
    of_text: bool,
}

impl Format for Github {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        self.of_text = audit.commit.id.is_pending();
        for finding in annotation::reported(audit) {
            let line = |path| finding.line_in(path).map(|line| format!("line={line},")).unwrap_or_default();
            let file = finding.paths.first().map(|path| format!("file={},{}", property(path), line(path)));
            let file = file.unwrap_or_default();
            let title = property(&format!("{} in {}", finding.rule, annotation::name(&audit.commit)));
            let text = data(&annotation::describe(&audit.commit, finding));
            writeln!(out, "::{} {file}title={title}::{text}", finding.severity)?;
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        if let Some(unchecked) = annotation::unchecked(summary) {
            writeln!(out, "::notice title=git-audit::{}", data(&unchecked))?;
        }
        if let Some(cause) = summary.failure() {
            writeln!(out, "::error title=git-audit::{}", data(&plain(cause)))?;
        }
        match summary.commits {
            0 => summary::write(out, summary),
            _ if self.of_text && summary.commits == 1 => writeln!(out, "{}", claims::totals("1 message", summary)),
            _ => writeln!(out, "{}", summary::totals(summary)),
        }
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&plain(text)).replace(':', "%3A").replace(',', "%2C")
}
