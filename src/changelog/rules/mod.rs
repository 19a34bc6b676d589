//! The rules about the change log. One judges a commit, and the others the whole log.

mod added;
mod citations;
pub mod late;
mod sections;

use crate::model::Severity;
use crate::rules::{Check, Rule};

const fn of_the_log(id: &'static str, check: Check, summary: &'static str, doc: &'static str) -> Rule {
    Rule { id, severity: Some(Severity::Warning), summary, doc, check }
}

pub static MISSING_SECTION: Rule = of_the_log(
    "changelog/missing-section",
    Check::Log(sections::missing),
    "A release is tagged, but the change log has no section for it.",
    "\
Whoever runs that version cannot look up what changed in it.

    tags: v1.3.0, v1.2.1, v1.2.0      sections: 1.3.0, 1.2.0

It is a warning for a gap of up to three releases in a log that is otherwise kept. One note stands for all the
releases before the log begins, one for all after it was given up, and one for those that it leaves out by habit: more
than one in five. A version that the log mentions elsewhere, or that a patch replaced within a day, is a note too.
It leaves alone pre-releases, tags that
HEAD does not reach, floating tags such as `v1`, and the tags of other packages.

Add the section, even if it only says that the release repeats another.",
);

pub static UNTAGGED_SECTION: Rule = of_the_log(
    "changelog/untagged-section",
    Check::LogHistory(sections::untagged),
    "The change log has a section for a version that has no tag.",
    "\
Nobody can check out that release, or see which commits it holds.

    sections: 1.3.0, 1.2.1, 1.2.0      tags: v1.3.0, v1.2.0

It is a warning for up to three final versions in a row, where the others have tags. One note stands for all the
sections before the first tag, one for all after tagging stopped, and one where more than one in five have no tag. A
release that may be in preparation is a note too. It leaves alone pre-releases, a heading that says `Unreleased`,
`TBD` or `YANKED`, and a clone that is shallow or has no tags.

Tag the release, run `git fetch --tags`, or move the entries to the release that shipped them.",
);

pub static DUPLICATE_SECTION: Rule = of_the_log(
    "changelog/duplicate-section",
    Check::Log(sections::duplicates),
    "Two sections have the same version.",
    "\
Readers and release tools stop at the first, and the second is often a copied heading whose number was not changed.

    ## [1.2.0] - 2026-03-04
    ## [1.2.0] - 2026-02-11

Only headings that are written alike count. More than three make one finding.

Join the sections, or correct the version of one.",
);

pub static WRONG_DATE: Rule = of_the_log(
    "changelog/wrong-date",
    Check::Log(sections::dates),
    "The date of a section is not the date of its tag.",
    "\
Readers use the date to tell whether a fix was out at some time. A wrong year in January is the usual case.

    ## [1.2.0] - 2025-01-06      <- v1.2.0 was tagged on 2026-01-06

It is a warning for a day that the calendar lacks, and for the right day in the wrong year. Any other date more than a
week from both the tagged commit and the making of the tag is a note, since a tag may be made or moved long after the
release. Dates such as `03/04/2026` are left alone. More than three make one finding.

Write the date of the tag.",
);

pub static OUTSIDE_RELEASE: Rule = of_the_log(
    "changelog/outside-release",
    Check::LogHistory(citations::outside),
    "An entry cites a commit or pull request that came after its release.",
    "\
The release does not have what its notes promise.

    ## [1.2.0]
    - Retry failed uploads (#41)      <- #41 was merged after v1.2.0, and is first in v1.3.0

The subject of the cited commit must say much what the entry does. It leaves alone a release from a side branch, an
entry that also cites other work, backports, other projects' numbers, and background such as \"to be fixed in #12\".
The entries of one section make one finding.

Move the entry to the release that the finding names.",
);

pub static REVERTED_ENTRY: Rule = Rule {
    severity: Some(Severity::Note),
    ..of_the_log(
        "changelog/reverted-entry",
        Check::LogHistory(citations::reverted),
        "An entry announces a change that was reverted before the release.",
        "\
The release does not have what its notes promise. Generators do this whenever a change and its revert fall in one
release.

    ## [1.2.0]
    - Retry failed uploads (3f2a9c1)      <- reverted by 8d41b07, also in v1.2.0

The entry must cite the commit or its pull request. It leaves alone a change that came back, a partial revert, a revert
in a later release, and a section that mentions a revert.

Remove the entry.",
    )
};

pub static MANIFEST_VERSION: Rule = of_the_log(
    "changelog/manifest-version",
    Check::Tags,
    "A release tag is on a commit whose manifest has another version.",
    "\
What is built from the tag reports the wrong version, or cannot be published.

    v1.4.0                          <- package.json still has 1.3.0

It reads `package.json`, `Cargo.toml`, `pyproject.toml` and `composer.json`, and needs no change log. The manifest must
have agreed with four in five of the earlier tags. It leaves alone pre-releases and the placeholder `0.0.0`. It is a
note where the tag names a package and the manifest is at the root.

If the tag is not published yet, set the version and move the tag.",
);
