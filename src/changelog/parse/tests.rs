//! The spellings that the parser reads, and those that it must not take for releases.

use proptest::prelude::*;

use super::{Changelog, Date, Role, Target, Words};

/// Each section as `version`, `version@date`, with `?` if it is not released.
fn outline(text: &str) -> String {
    let log = Changelog::parse(text.as_bytes());
    let sections = log.sections.iter().map(|section| {
        let date = if let Some(Date::Day(day)) = section.heading.date { format!("@{day}") } else { String::new() };
        format!("{}{date}{}", section.name(), if section.heading.unreleased { "?" } else { "" })
    });
    sections.collect::<Vec<_>>().join(" ")
}

#[test]
fn reads_the_usual_headings() {
    for heading in [
        "## [1.2.0] - 2026-03-04",
        "## [1.2.0](https://example.com/o/r/compare/v1.1.0...v1.2.0) (2026-03-04)",
        "# v1.2.0 (March 4th, 2026)",
        "### Version 1.2.0 — 4 Mar 2026",
        "## 🚀 Release v1.2.0 / 2026/03/04",
        "## 2026-03-04, Version 1.2.0 (Current)",
        "## 2026.03.04 - v1.2.0",
        "## <small>1.2.0 (2026-03-04)</small>",
        "## <a name=\"1.2.0\"></a> **1.2.0** _(2026-03-04)_",
        "<h2>1.2.0 - 2026.03.04</h2>",
        "##1.2.0 2026-03-04 ##",
        "1.2.0 / 2026-03-04\n==================",
        "Changes in 1.2.0\n----------------\n\nReleased 2026-03-04",
        "## My Tool 1.2.0 \"Heron\" (2026-03-04)",
        "## \\[1.2.0\\] - 2026-03-04",
        "**1.2.0** (2026-03-04)",
    ] {
        assert_eq!(outline(&format!("# Changelog\n\n{heading}\n\n- A change\n")), "1.2.0@2026-03-04", "{heading}");
    }
    assert_eq!(
        outline("## [Unreleased]\n## 3.0.0 - TBD\n## 2.0.0 RC 1\n## 1.9 [YANKED]"),
        "Unreleased? 3.0.0? 2.0.0-RC1 1.9?"
    );
    assert_eq!(outline("# 1.1.0\n### Features\n- a\n### 1.0.1\n### Bug Fixes\n- b\n## 1.0.0"), "1.1.0 1.0.1 1.0.0");
    assert_eq!(outline("## 2.1\n### 2.1.1\n- a\n### 2.1.0\n- b\n## 1.x\n### 1.0.0"), "2.1.1 2.1.0 1.0.0");
    assert_eq!(outline("## 1.0.0 (03/04/2026)\n## 2026-01-05\n"), "1.0.0 2026-01-05");
    assert_eq!(outline("## 04.03.2026, Version 1.1.0\n## 2026.01.05\n"), "1.1.0 2026.01.05");
}

#[test]
fn a_log_shows_its_own_style() {
    for heading in [
        "What's new in version {}",
        "KILN {} [Hot Start]\n--------------",
        "Changes in {} (4 Mar)",
        "* Noteworthy changes in release {} [stable]",
        "Neu in Ausgabe {}:",
        "== {}",
    ] {
        let section = |version| format!("{}\n\n- Needs zlib 1.2.3\n\n", heading.replace("{}", version));
        let text = format!("{}Works with Python 3.12 now.\n\n{}", section("3.3"), section("3.2.1"));
        assert_eq!(outline(&text), "3.3 3.2.1", "{heading}");
    }
    let section = |new, old| format!("2026.03.04, Version {new} (Stable)\n\nChanges since version {old}:\n\n* a\n\n");
    assert_eq!(outline(&(section("1.2", "1.1") + &section("1.1", "1.0"))), "1.2@2026-03-04 1.1@2026-03-04");
    assert_eq!(outline("2026-03-04  A. Writer\n\n\t* main.c: Need zlib 1.2.\n\nSee the NEWS of 1.2.\n"), "");
}

#[test]
fn a_version_with_open_numbers_is_no_release() {
    for heading in ["## v2.?.?", "## [[v2.?.?](https://example.com/v2.0.0...HEAD)] - 2026-xx-xx", "## Version 2.0.?"] {
        assert_eq!(outline(&format!("{heading}\n- a\n## 2.0.0\n- b")), "Unreleased? 2.0.0", "{heading}");
    }
    assert_eq!(outline("## Next release\n### v2.?.?\n- a\n## 2.0.0 (2026.??.??)"), "Unreleased? 2.0.0?");
}

#[test]
fn a_version_is_not_always_a_release() {
    for text in [
        "### Upgrading to 0.9.8",
        "### Python 3.12 support",
        "### 2.0 migration guide",
        "#### Go 1.21",
        "```sh\n# 9.9.9\n```",
        "~~~~~\n## [9.9.9] - 2026-01-01\n~~~~~",
        "<!--\n## [9.9.9] - 2026-01-01\n-->",
        "    ## 9.9.9",
        "Requires version 1.2.3\nof the server.\n\n---",
        "_2026-03-04_",
        "1.0.5 was a bad release.",
        "- 1.0.5",
    ] {
        assert_eq!(outline(&format!("## 1.1.0\n- a\n\n{text}\n\n## 1.0.0\n- b\n")), "1.1.0 1.0.0", "{text}");
    }
}

#[test]
fn code_that_never_ends_hides_nothing() {
    assert_eq!(outline("## 1.1.0\n```\ncode\n## 1.0.0\n<!-- note\n## 0.9.0\n"), "1.1.0 1.0.0 0.9.0");
}

#[test]
fn tells_changes_from_details() {
    let text =
        "## 1.0.0\nIntro.\n\n- one\n  goes on\n  - detail\n- **api:**\n  - two\n## New Contributors\n- someone\n";
    let log = Changelog::parse(text.as_bytes());
    let entries: Vec<_> = log.sections[0].entries.iter().map(|it| (it.at.line, it.role, log.words_at(it.at))).collect();
    let wanted = [
        (2, Role::Prose, "Intro."),
        (4, Role::Change, "one\n  goes on"),
        (6, Role::Detail, "detail"),
        (7, Role::Change, "**api:**"),
        (8, Role::Change, "two"),
    ];
    assert_eq!(entries, wanted);
}

#[test]
fn reads_citations() {
    let cited = |entry: &str| {
        let text = format!("## 1.0.0\n- {entry}\n\n[#8]: https://example.com/other/lib/pull/8\n");
        let log = Changelog::parse(text.as_bytes());
        let cites = log.cites(&log.sections[0].entries[0]);
        let spelled = cites.iter().map(|it| format!("{}{}", it.repository.unwrap_or_default(), it.target));
        spelled.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(cited("a (#1, GH-2, PR #3, !4) lib#5 `ABC1234`. OPS-7"), "#1 #2 #3 !4 lib#5 abc1234 ops-7");
    assert_eq!(cited("[#6](https://example.com/o/r/issues/7) [#8] [#9]"), "o/r#7 other/lib#8 #9");
    assert_eq!(cited("[x](https://example.com/o/r/-/commit/abc1234def)"), "o/rabc1234def");
    assert_eq!(cited("#1039a691 &#123; defaced [#5](https://example.com/docs) well-known pin@abc1234"), "");
    let background: Vec<_> = super::cites("Crash introduced in #4 (#9)").iter().map(|it| it.is_background()).collect();
    assert_eq!(background, [true, false]);
    assert_eq!(super::cites("(app-4kq)")[0].target, Target::Key("app-4kq".into()));
}

#[test]
fn words_ignore_markup_and_inflection() {
    let entry = "**Retries** failed `uploads` ([#4](https://example.com/o/r/pull/4)) by @someone";
    assert_eq!(Words::of(entry), Words::of("fix: retries failing upload"));
    assert_eq!(Words::of("retry uploads").likeness(&Words::of("list uploads by date")), 0);
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\n\n",
        "## ",
        "# ",
        "- ",
        "  ",
        "\t",
        "1.2.0",
        "v2",
        "2026-03-04",
        "```",
        "~~~~~",
        "---",
        "===",
        "<!--",
        "-->",
        "[",
        "]",
        "(",
        ")",
        ":",
        "#7",
        "é",
        "—",
        "<a ",
        ">",
        "word",
        "abc1234",
        "https://",
        "/",
        "rc",
        "**",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(5), ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn places_are_true_and_line_ends_do_not_matter(text in markdown()) {
        let log = Changelog::parse(text.as_bytes());
        for section in &log.sections {
            log.compared(section);
            for entry in &section.entries {
                log.cites(entry).iter().for_each(|cite| { cite.is_background(); });
                Words::of(log.words_at(entry.at));
            }
            for at in section.entries.iter().map(|entry| entry.at).chain([section.at]) {
                prop_assert_eq!(text[..at.range().start].matches('\n').count() + 1, at.line as usize);
            }
        }
        prop_assert_eq!(outline(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), outline(&text));
    }
}
