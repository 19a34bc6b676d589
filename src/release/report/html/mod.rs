//! The report as one HTML file that loads nothing.
//!
//! The outline is plain markup. The commits travel as JSON, from which the script shows one at a time.

mod annotate;
mod commits;

use std::io::{self, Write};

use askama::Template;
use base64::Engine;
use sha2::{Digest, Sha256};

pub use commits::Commits;

use super::Outline;
use super::outline::{Length, Rank, Span, and_more};
use crate::model::Id;

/// The rows that show before the reader asks for all.
const UNFOLDED: Length = Length([12, 6, 4]);

/// All up to the scripts.
#[derive(Template)]
#[template(path = "page.html", config = "src/release/report/html/askama.toml")]
struct Page<'a> {
    outline: &'a Outline<'a>,
    /// The address of a commit, less its id.
    commit_pages: Option<String>,
    style: String,
    script: String,
}

/// `commits` are those of the outline's release.
pub fn write(out: &mut dyn Write, outline: &Outline<'_>, commits: Commits) -> io::Result<()> {
    // A checkout with CRLF must not change the page, nor the digest by which the browser admits the script.
    let asset = |text: &str| text.replace('\r', "");
    let page = Page {
        outline,
        commit_pages: outline.links.commits(),
        style: asset(include_str!("page.css")),
        script: asset(concat!(include_str!("sheet.js"), include_str!("search.js"), include_str!("navigation.js"))),
    };
    page.write_into(out)?;
    write!(out, "\n<script type=\"application/json\" id=\"data\">")?;
    commits.write(out, page.commit_pages.as_deref())?;
    write!(out, "</script>\n<script>{}</script>\n</body>\n</html>", page.script)
}

impl Page<'_> {
    fn script_digest(&self) -> String {
        base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&self.script))
    }

    fn index(&self, commit: &Id) -> Option<usize> {
        self.outline.release.index(*commit)
    }
}
