//! What is particular to one tracker.

use serde_json::json;

use super::mock::{Api, Mock};
use super::server::{Reply, Server};
use super::{actions, history};
#[cfg(unix)]
use crate::support::{BINARY, Run};

#[test]
fn a_locked_issue_is_closed_with_no_comment() {
    for api in [Api::Github, Api::Gitlab] {
        let (mock, repo) = (Mock::new(api, 3), history(["Mend much\n\nCloses: #1\nCloses: #2\nUpdates: #3"]));
        (1..=3).for_each(|number| mock.store().touch(number).locked = true);
        mock.store().touch(2).closed = true;
        let run = mock.apply(&repo);
        assert_eq!(actions(run.expect(0, "")), ["#1 done close locked", "#2 skipped locked", "#3 skipped locked"]);
        mock.apply(&repo).expect(0, "");
        assert_eq!((mock.closed(), mock.server.writes()), (vec![1, 2], 1));
        mock.store().reopen(1);
        assert_eq!(actions(&mock.apply(&repo))[0], "#1 skipped reopened");
    }
}

#[test]
fn github_with_issues_turned_off_calls_none_missing() {
    let (mock, repo) = (Mock::new(Api::Github, 0), history(["Mend\n\nCloses: #1"]));
    mock.server.interfere(|request, serve| match request.path().ends_with("/1") {
        true => Reply::error(410, "Issues are disabled for this repo"),
        false => serve(),
    });
    assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped unknown"]);
}

#[test]
fn github_enterprise_server_is_found_below_its_own_path() {
    let (mut mock, repo) = (Mock::new(Api::Github, 1), history(["Mend\n\nCloses: #1"]));
    let store = mock.shared_store();
    let enterprise = Server::start(move |request| match request.target.strip_prefix("/api/v3") {
        Some(rest) => {
            let request = super::server::Request { target: rest.to_owned(), ..request.clone() };
            super::mock::github::serve(&mut store.lock().unwrap(), &request)
        }
        None => Reply::error(302, "").with("Location", "/login"),
    });
    mock.server.url.clone_from(&enterprise.url);
    assert_eq!(actions(&mock.apply(&repo)), ["#1 done comment close"]);
}

#[test]
fn gitlab_calls_no_issue_missing_that_it_may_be_hiding() {
    let (mock, repo) = (Mock::new(Api::Gitlab, 0), history(["Mend\n\nCloses: #1"]));
    assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped missing"]);
    mock.server.interfere(|_, serve| serve().replace(r#""access_level":30"#, r#""access_level":10"#));
    assert_eq!(actions(&mock.apply(&repo)), ["#1 skipped unknown"]);
    mock.run(&repo, &["check", "--fail-on", "warning", "--format", "json"]).expect(0, "confidential");
}

#[test]
fn gitlab_has_words_and_references_of_its_own() {
    for (api, closed) in [(Api::Gitlab, vec![1, 2, 3]), (Api::Github, vec![])] {
        let mock = Mock::new(api, 4);
        let mut messages =
            vec!["Add search\n\nImplements #1".to_owned(), "Plan\n\nWe still need to implement #4.".to_owned()];
        if api == Api::Gitlab {
            messages.push("Mend the cart\n\nCloses [issue:2]".to_owned());
            messages.push(format!("Restart\n\nCloses {}/acme/shop/-/issues/incident/3", mock.server.url));
        }
        mock.apply(&history(messages));
        assert_eq!((mock.closed(), mock.comment_counts()[0]), (closed, 1), "{api:?}");
    }
}

#[test]
fn gitlab_that_ignores_a_close_fails_the_issue() {
    let (mock, repo) = (Mock::new(Api::Gitlab, 1), history(["Mend\n\nCloses: #1"]));
    mock.server.interfere(|_, serve| serve().replace(r#""closed""#, r#""opened""#));
    mock.apply(&repo).expect(1, "left the issue open");
}

#[test]
fn jira_takes_no_transition_that_ends_in_a_rejection() {
    let to =
        |id, name, status| json!({"id": id, "name": name, "to": {"name": status, "statusCategory": {"key": "done"}}});
    let (mock, repo) = (Mock::new(Api::JiraCloud, 1), history(["Mend\n\nCloses: OPS-1"]));
    for (offered, closes) in [
        (json!([to("31", "Close", "Won't Do")]), false),
        (json!([to("31", "Close", "Cancelled"), to("32", "Archive", "Archived")]), false),
        (json!([to("41", "Close", "Won't Do"), to("31", "Finish", "Completed")]), true),
    ] {
        mock.server.interfere(move |request, serve| match request.target.contains("transitions?") {
            true => Reply::new(200, json!({"transitions": offered})),
            false => serve(),
        });
        mock.apply(&repo).expect(i32::from(!closes), if closes { "done" } else { "--transition" });
        assert_eq!(mock.closed().len(), usize::from(closes));
    }
}

#[test]
fn a_jira_comment_is_kept_from_the_customers_of_a_service_project() {
    for api in [Api::JiraCloud, Api::JiraDataCenter] {
        let mock = Mock::new(api, 1);
        mock.apply(&history(["Start\n\nUpdates: OPS-1"]));
        let (request, _) = mock.server.drain().into_iter().find(|(request, _)| request.is_write()).unwrap();
        assert_eq!(request.body["properties"], json!([{"key": "sd.public.comment", "value": {"internal": true}}]));
    }
}

#[test]
fn jira_behind_its_gateway_knows_the_links_of_its_own_site() {
    let mut mock = Mock::new(Api::JiraCloud, 2);
    mock.server.url += "/ex/jira/c10ud";
    mock.store().answers.insert("/serverInfo".into(), json!({"baseUrl": "https://shop.example.com"}));
    let links = ["https://shop.example.com/browse/OPS-1", "https://other.example.com/browse/OPS-2"];
    let run = mock.apply(&history(links.map(|link| format!("Mend\n\nCloses: {link}"))));
    assert_eq!(
        actions(&run),
        [format!("{} done comment close", links[0]), format!("{} skipped other-repository", links[1])]
    );
}

#[test]
fn jira_data_center_refusing_one_issue_is_no_rate_limit() {
    let (mock, repo) = (Mock::new(Api::JiraDataCenter, 2), history(["Mend\n\nCloses: OPS-1\nCloses: OPS-2"]));
    mock.server.interfere(|request, serve| {
        let refuses = request.is_write() && request.path().contains("OPS-1");
        let reply = if refuses { Reply::error(403, "You may not comment") } else { serve() };
        reply.with("X-RateLimit-Remaining", 40).with("Retry-After", 0)
    });
    assert_eq!(
        actions(mock.apply(&repo).expect(1, "may not comment")),
        ["OPS-1 failed failed", "OPS-2 done comment close"]
    );
}

/// A stand-in for `bd` 1.0 with its embedded database, answering as its source does. Each issue has our comment.
#[cfg(unix)]
#[test]
fn embedded_beads_tells_an_edit_from_a_reopening_and_knows_custom_statuses() {
    use std::os::unix::fs::PermissionsExt;
    let repo = history(["Mend much\n\nCloses: my-shop-1aa\nCloses: my-shop-2bb\nCloses: my-shop-3cc"]);
    repo.write(".beads/metadata.json", "{}");
    let comments = json!([{"text": format!("git-audit:{}", repo.git(&["rev-parse", "HEAD"])), "created_at": "2026-06-01T00:00:00Z"}]);
    let issues = [("1aa", "open"), ("2bb", "open"), ("3cc", "shipped")].map(|(id, status)| {
        json!({"id": format!("My-Shop-{id}"), "status": status, "updated_at": "2026-07-01T00:00:00Z", "comment_count": 1, "comments": comments})
    });
    let version =
        |status, month| json!({"CommitDate": format!("2026-0{month}-01T00:00:00Z"), "Issue": {"status": status}});
    let answers = [
        ("config*", json!({"value": "My-Shop"})),
        ("list*|show*--include-comments*", json!(issues)),
        ("statuses*", json!({"custom_statuses": [{"name": "shipped", "category": "done"}]})),
        ("history*1aa", json!([version("open", 7), version("open", 1)])),
        ("history*2bb", json!([version("open", 7), version("closed", 6), version("open", 1)])),
    ];
    let cases: String = answers.iter().map(|(pattern, answer)| format!("{pattern}) echo '{answer}';;\n")).collect();
    let bd = repo.scratch.path().join("bd");
    let refusal = "echo \"Error: 'bd $1' is not yet supported in embedded mode\" >&2; exit 1";
    std::fs::write(&bd, format!("#!/bin/sh\ncase $* in\n{cases}*) {refusal};;\nesac\n")).unwrap();
    std::fs::set_permissions(&bd, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut sync = repo.command(BINARY);
    sync.args(["sync", "--format", "json"]).env_remove("BEADS_DIR");
    sync.env("PATH", format!("{}:{}", repo.scratch.path().display(), std::env::var("PATH").unwrap()));
    let expected = ["my-shop-1aa planned close", "my-shop-2bb skipped reopened", "my-shop-3cc current"];
    assert_eq!(actions(Run::of(&mut sync, b"").expect(0, "")), expected);
}

#[test]
fn jira_comments_that_never_end_are_given_up() {
    let (mock, repo) = (Mock::new(Api::JiraCloud, 1), history(["Mend\n\nCloses: OPS-1"]));
    mock.server.interfere(|request, serve| match request.number("startAt") {
        Some(start) => Reply::new(200, json!({"total": start + 2, "comments": [{"id": start.to_string()}]})),
        None => serve(),
    });
    mock.apply(&repo).expect(1, "pages never end");
    assert_eq!(mock.server.writes(), 0);
}
