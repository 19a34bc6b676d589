//! Which files are change logs.

use super::among;
use crate::model::path::{file_name, folder_of, folders};

const STEMS: &str =
    "changelog change_log change-log changes history news releases release_notes release-notes releasenotes";
const ENDINGS: &str = "md markdown mdx mkd mkdn mdown mdwn mkdown txt rst adoc asciidoc rdoc org";

/// How likely a file of this name is the change log, the likeliest being the least; `None` if it is none.
pub fn rank(name: &str) -> Option<(usize, usize)> {
    let (stem, ending) = name.split_once('.').unwrap_or((name, "txt"));
    let place = |list: &str, part: &str| list.split(' ').position(|listed| listed.eq_ignore_ascii_case(part));
    Some((place(STEMS, stem)?, place(ENDINGS, ending)?))
}

/// Whether a path is a change log of this project, not a sample or that of a copied library.
pub fn is_changelog(path: &str) -> bool {
    const FOREIGN: &str = "test tests testdata test-data fixture fixtures __fixtures__ __tests__ spec example examples \
        sample samples template templates vendor vendored third_party third-party external deps node_modules \
        .terraform .terragrunt-cache";
    rank(file_name(path)).is_some() && !folders(path).any(|part| among(FOREIGN, part))
}

/// The folder of the package that a change log is about; empty for the whole project.
pub fn package(path: &str) -> &str {
    let folder = folder_of(path);
    let top = folder.split('/').next().unwrap_or_default();
    if among("doc docs documentation .github", top) { "" } else { folder }
}
