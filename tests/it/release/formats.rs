//! The formats: their bytes, their links, and that text from commits stays text.

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::Regex;

use super::{Estate, estate, report};
use crate::support::Repo;

const FORMATS: [&str; 5] = ["text", "markdown", "html", "json", "csv"];

fn render(repo: &Repo, format: &str, args: &[&str]) -> String {
    let run = repo.audit(&[&["release", "--fail-on=never", "--format", format], args].concat());
    run.expect(0, "").stdout.clone()
}

#[test]
fn json_is_that_of_check_and_more() {
    let repo = estate().repo;
    let (release, check) = (report(&repo, &["v2.0.0"]), repo.audit(&["check", "--format=json", "v1.0.0.."]).json());
    for key in ["schema", "commits", "summary"] {
        assert_eq!(release[key], check[key]);
    }
    assert_eq!([&release["from"], &release["to"], &release["closed"][0]], ["v1.0.0", "v2.0.0", "#7"]);
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let repo = estate().repo;
    let before = FORMATS.map(|format| render(&repo, format, &["v2.0.0", "--jobs=1"]));
    repo.write("later", "1").commit("Go on");
    repo.git(&["clone", "-q", "--bare", ".", "../elsewhere"]);
    assert!(before == FORMATS.map(|format| render(&repo, format, &["v2.0.0", "--jobs=4", "-C", "../elsewhere"])));

    let digest = |repo: &Repo| report(repo, &[])["provenance"]["config_sha256"].clone();
    let default = digest(&repo);
    let with_lf = digest(repo.write(".git-audit.toml", "[rules]\nfiles = \"off\"\n"));
    assert_ne!(with_lf, default);
    assert_eq!(with_lf, digest(repo.write(".git-audit.toml", "\u{feff}[rules]\r\nfiles = \"off\"\r\n")));
}

#[test]
fn the_command_in_a_report_makes_it_again() {
    let repo = estate().repo;
    let first = render(&repo, "text", &["--since", "2026-01-01", "--group-by", "type"]);
    repo.write("later", "1").commit("Go on");
    let command = first.lines().find_map(|line| line.split_once("git-audit release ")).unwrap().1;
    assert_eq!(render(&repo, "text", &Vec::from_iter(command.split(' '))), first);

    repo.write("strict.toml", "");
    let given = ["--config=./strict.toml", "--repo-url", "https://user:s3cret@example.com/o/r"];
    assert!(render(&repo, "text", &given).contains("--config=strict.toml --repo-url=https://example.com/o/r\n"));
}

#[test]
fn the_ending_of_the_file_chooses_the_format() {
    let repo = estate().repo;
    for (file, format) in
        [("r.HTML", "html"), ("r.md", "markdown"), ("r.json", "json"), ("r.csv", "csv"), ("r.txt", "text")]
    {
        assert_eq!(repo.audit(&["release", "v2.0.0", "-o", file]).expect(1, "").stdout, "");
        assert!(std::fs::read_to_string(repo.path.join(file)).unwrap() == render(&repo, format, &["v2.0.0"]));
    }
}

#[test]
fn links_follow_the_forge_and_hold_no_credentials() {
    let Estate { repo, accident, .. } = estate();
    repo.git(&["remote", "add", "origin", "unset"]);
    for (remote, root, blob) in [
        ("https://user:s3cret@github.com/o/r.git", "https://github.com/o/r", "blob"),
        ("git@gitlab.example.com:g/sub/r.git", "https://gitlab.example.com/g/sub/r/-", "blob"),
        ("ssh://git@codeberg.org:22/o/r", "https://codeberg.org/o/r", "src/commit"),
    ] {
        repo.git(&["remote", "set-url", "origin", remote]);
        for format in FORMATS {
            let output = render(&repo, format, &["v2.0.0"]);
            assert!(!output.contains("s3cret"));
            for page in ["issues/7", &format!("commit/{accident}"), &format!("{blob}/{accident}/stacks/store/main.tf")]
            {
                let linked = output.contains(&format!("{root}/{page}"));
                assert_eq!(linked, ["markdown", "html"].contains(&format), "{root}/{page} in {format}");
            }
        }
    }
    let given = render(&repo, "markdown", &["v2.0.0", "--repo-url", "https://example.com/o/r"]);
    assert!(given.contains("(https://example.com/o/r/issues/7)"));
}

/// Subjects, paths, a scope and a tag that would act if they were not kept as text.
pub fn unruly() -> Repo {
    let repo = Repo::new();
    for subject in [
        "fix: </script><img src=x onerror=alert(1)><!-- & \"quotes\"",
        "feat: [link](https://example.com) ![image](x) **bold** `code` | cell | www.example.com",
        "Fixes #1, closes: o/r#2, resolves https://example.com/o/r/issues/3, Closed GH-4 for @someone",
        "/close",
        "# heading",
        "1. list ##[error]",
        "[::error::] \x1b[2J\x1b]0;title\x07 \u{202e}reversed",
        "[::error::] <b>again</b>\n\nFiles added:\n- docs/a|b<i>.md\n\nTerraform destroy ran | <u>twice</u>, fixes #5.",
    ] {
        repo.commit(subject);
    }
    repo.git(&["tag", "v1.0.0-@all&`x`"]);
    repo
}

#[test]
fn no_control_character_reaches_any_format() {
    let repo = unruly();
    for format in FORMATS {
        let output = render(&repo, format, &["--full", "--group-by=scope"]);
        assert!(output.contains("reversed") && !output.contains(['\x1b', '\x07', '\u{202e}']), "{format}");
        assert!(output.lines().all(|line| !line.trim_start().starts_with("::")), "{format}");
    }
    assert!(render(&repo, "text", &["--full"]).contains("1. list ## [error]"));
}

#[test]
fn markdown_holds_nothing_that_acts() {
    let markdown = render(&unruly(), "markdown", &["--full", "v1.0.0-@all&`x`"]);
    let mut shown = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(text) | Event::Code(text) => shown += &text,
            Event::InlineHtml(html) => assert_eq!(&*html, "<br>"),
            Event::Html(html) => assert!(html.contains("details>") || html.starts_with("<summary>"), "{html}"),
            Event::Start(Tag::Link { dest_url, .. }) => assert_eq!(&*dest_url, "https://example.com/o/r/issues/3"),
            Event::Start(tag @ (Tag::Image { .. } | Tag::List(Some(_)))) => panic!("{tag:?}"),
            _ => shown += "\n",
        }
    }
    let acts = Regex::new(r"(?im)\b(close[sd]?|fix(e[sd])?|resolve[sd]?)\W*(#\d|o/r#|https|GH-)|\B@\w").unwrap();
    assert_eq!((acts.find(&markdown), acts.find(&shown)), (None, None));
    assert!(markdown.lines().all(|line| !line.starts_with('/')));
    let shown = shown.replace('\u{2060}', "");
    for text in ["[link](https://example.com) ![image](x) **bold** `code` | cell |", "# heading", "Fixes #1, closes:"] {
        assert!(shown.contains(text), "{text} in {shown}");
    }
}

/// A history of this many commits, each with a long subject, an issue and a false claim in every fiftieth.
pub fn long_history(commits: usize) -> Repo {
    let repo = Repo::new();
    let commit = |n: usize| {
        let claim = if n.is_multiple_of(50) { "Files removed:\n- area0/file.txt\n\n" } else { "" };
        let message = format!("feat(area{}): change {n} {}\n\n{claim}Closes #{n}\n", n % 40, "and so on ".repeat(8));
        format!(
            "commit refs/heads/main\ncommitter Test Author <author@example.com> {} +0000\ndata {}\n{message}\n\
             M 100644 inline area{}/file.txt\ndata <<END\n{n}\nEND\n",
            1_770_000_000 + 3600 * n,
            message.len(),
            (n - 1) % 40,
        )
    };
    let stream: String = (1..=commits).map(commit).collect();
    crate::support::Run::of(repo.command("git").args(["fast-import", "--quiet"]), stream.as_bytes()).expect(0, "");
    repo.git(&["remote", "add", "origin", "https://example.com/owner/name"]);
    repo
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_leaves_out() {
    let repo = long_history(600);
    let (short, full) = (render(&repo, "markdown", &["--group-by=scope"]), render(&repo, "markdown", &["--full"]));
    assert!(short.len() < 65_536 && short.contains("more._") && short.contains("git-audit release"));
    assert!(full.contains("issues/600)") && !full.contains("more._"));
}

#[test]
fn text_fits_two_screens_and_full_lists_what_it_counts() {
    let repo = long_history(600);
    let (short, full) = (render(&repo, "text", &[]), render(&repo, "text", &["--full"]));
    assert!(short.lines().count() <= 100 && short.contains("All changes (600 changes)"), "{short}");
    assert!(!full.contains(" more") && full.contains("change 1 "));
}

#[test]
fn every_format_names_the_repository() {
    let repo = long_history(1);
    FORMATS.iter().for_each(|format| assert!(render(&repo, format, &[]).contains("owner/name"), "{format}"));
}

#[test]
fn a_large_page_goes_through_a_temporary_file() {
    let repo = Repo::new();
    let ids = ["first", "second"].map(|name| repo.commit(format!("The {name}\n\n{}{name}", "word ".repeat(1 << 20))));
    let page = render(&repo, "html", &[]);
    let data = page.split_once(r#"id="data">"#).unwrap().1.split_once("</script>").unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    for (at, (id, name)) in ids.iter().zip(["first", "second"]).rev().enumerate() {
        assert_eq!(data["commits"][at]["id"], **id);
        assert!(data["commits"][at]["message"][0]["pieces"][0][0].as_str().unwrap().ends_with(name));
    }
    #[cfg(unix)]
    repo.shell("TMPDIR=missing git-audit release --format html").expect(2, "cannot write a temporary file in missing");
}
