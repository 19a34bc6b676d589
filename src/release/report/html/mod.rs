//! The report as one HTML file that loads nothing.
//!
//! The outline and the charts are plain markup. The commits travel as JSON, and the script builds only the rows
//! that are looked at, which keeps the page quick.

mod annotate;
mod charts;
mod commits;

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use sha2::{Digest, Sha256};

pub use commits::Commits;

use super::Outline;
use super::outline::{Body, Lead, Part, Span, and_more};
use crate::model::Id;
use crate::model::wording::grouped;
use crate::release::Grade;

/// The groups of release notes that show before the reader asks for all.
const GROUPS: usize = 9;

/// All up to the scripts.
#[derive(Template)]
#[template(path = "page.html", config = "src/release/report/html/askama.toml")]
struct Page<'a> {
    outline: &'a Outline<'a>,
    timeline: &'a charts::Timeline,
    areas: Vec<charts::Bar>,
    /// The address of a commit, less its id.
    commit_pages: Option<String>,
    style: String,
    script: String,
}

/// `commits` are those of the outline's release.
pub fn write(out: &mut dyn Write, outline: &Outline<'_>, commits: Commits) -> io::Result<()> {
    // A checkout with CRLF must not change the page, nor the digest by which the browser admits the script.
    let asset = |text: &str| text.replace('\r', "");
    let timeline = &charts::Timeline::of(&outline.release.commits);
    let page = Page {
        outline,
        areas: charts::areas(&outline.release.commits),
        commit_pages: outline.links.commits(),
        timeline,
        style: asset(concat!(include_str!("page.css"), include_str!("commits.css"), include_str!("media.css"))),
        script: asset(concat!(
            include_str!("dom.js"),
            include_str!("sheet.js"),
            include_str!("list.js"),
            include_str!("page.js")
        )),
    };
    page.write_into(out)?;
    write!(out, "\n<script type=\"application/json\" id=\"data\">")?;
    commits.write(out, outline, timeline)?;
    write!(out, "</script>\n<script>{}</script>\n</body>\n</html>", page.script)
}

impl Page<'_> {
    fn script_digest(&self) -> String {
        base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&self.script))
    }

    /// The parts of the verdict, in two columns of about the same height.
    fn verdict(&self) -> Vec<&[Part<'_>]> {
        let Some(verdict) = self.outline.sections.iter().find(|section| section.id == "verdict") else {
            return Vec::new();
        };
        let height = |column: &[Part<'_>]| column.iter().map(|part| self.shown(part) + 1).sum::<usize>();
        let cuts = (1..=verdict.parts.len()).map(|at| verdict.parts.split_at(at));
        let even = cuts.min_by_key(|(left, right)| height(left).abs_diff(height(right)));
        even.into_iter().flat_map(<[_; 2]>::from).filter(|column| !column.is_empty()).collect()
    }

    fn place(&self, commit: &Id) -> Option<usize> {
        self.outline.release.place(*commit)
    }

    /// The rows of a part that show before the reader asks for all.
    fn shown(&self, part: &Part<'_>) -> usize {
        part.body.shown(match part.id {
            "attention" => 12,
            "remarks" => 3,
            "fixed" | "waived" | "unchecked" | "declared" | "moved" | "plans" | "no-issue" | "ci-skip"
            | "exclusions" | "" => 5,
            _ => 8,
        })
    }
}

/// A grade's class in the style sheet, and what the legend calls it.
fn names(grade: &Grade) -> (&'static str, &'static str) {
    match grade {
        Grade::Error => ("error", "Error"),
        Grade::Warning => ("warning", "Warning"),
        Grade::Settled => ("settled", "Fixed or waived"),
        Grade::Confirmed => ("confirmed", "Confirmed"),
        Grade::Consistent => ("consistent", "Consistent"),
        Grade::Quiet => ("quiet", "Nothing confirmed"),
    }
}
