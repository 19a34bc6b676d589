//! Servers that fail, limit or refuse.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::mock::{Api, EVERY_API, Mock};
use super::server::Reply;
use super::{Dice, actions, history};
use crate::support::{Repo, Run};

fn three_fixes(mock: &Mock) -> Repo {
    history((1..=3).map(|number| mock.spell(&format!("Mend part {number}\n\nCloses: #{number}"))))
}

#[test]
fn errors_before_and_after_a_write_leave_each_comment_once() {
    for (api, seed) in EVERY_API.into_iter().zip(1..) {
        let (mock, mut dice) = (Mock::new(api, 3), Dice(seed));
        mock.server.interfere(move |_, serve| match dice.below(10) {
            0 => Reply::error(500, "before the request"),
            1 | 2 => Reply { status: 502, ..serve() },
            3 => Reply::error(429, "slow down").with("Retry-After", 0),
            _ => serve(),
        });
        let run = mock.apply(&three_fixes(&mock));
        let done = ["#1", "#2", "#3"].map(|id| mock.spell(&format!("{id} done comment close")));
        assert_eq!(actions(run.expect(0, "")), done, "{api:?}");
        assert_eq!((mock.closed(), mock.comment_counts()), (vec![1, 2, 3], vec![1, 1, 1]), "{api:?}");
    }
}

#[test]
fn a_rate_limit_is_waited_out() {
    let mock = Mock::new(Api::Github, 3);
    let (waits, waited) = mpsc::channel();
    let (mut limited, mut count) = (None::<Instant>, 0);
    mock.server.interfere(move |request, serve| {
        limited.take().inspect(|since| waits.send(since.elapsed()).unwrap());
        count += usize::from(request.is_write());
        let reset = chrono::Utc::now().timestamp() + 2;
        let spent = |reply: Reply| reply.with("X-RateLimit-Remaining", 0).with("X-RateLimit-Reset", reset);
        let reply = match count {
            1 => Reply::error(403, "You have exceeded a secondary rate limit").with("Retry-After", 1),
            3 => spent(Reply::error(403, "API rate limit exceeded")),
            5 => spent(serve()),
            _ => return serve(),
        };
        limited = Some(Instant::now());
        reply
    });
    mock.apply(&three_fixes(&mock)).expect(0, "");
    assert_eq!(waited.try_iter().filter(|&wait| wait >= Duration::from_secs(1)).count(), 3);
    assert_eq!(mock.comment_counts(), [1, 1, 1]);
}

#[test]
fn waiting_is_bounded() {
    for (seconds, requests) in [(0, 9), (3600, 1)] {
        let mock = Mock::new(Api::Gitlab, 3);
        mock.server.interfere(move |_, _| Reply::error(429, "Retry later").with("Retry-After", seconds));
        mock.apply(&three_fixes(&mock)).expect(2, "rate limit");
        assert_eq!(mock.server.drain().len(), requests);
    }
}

#[test]
fn one_failing_issue_does_not_stop_the_rest() {
    for (status, tries) in [(403, 1), (500, 6)] {
        let mock = Mock::new(Api::Github, 3);
        mock.server.interfere(move |request, serve| match request.is_write() && request.path().contains("/2/") {
            true => Reply::error(status, "the issue is locked"),
            false => serve(),
        });
        let repo = three_fixes(&mock);
        let run = mock.apply(&repo);
        assert_eq!(
            actions(run.expect(1, "the issue is locked")),
            ["#1 done comment close", "#2 failed failed", "#3 done comment close"]
        );
        assert_eq!(mock.server.writes(), 4 + tries);
        mock.server.behave();
        assert_eq!(actions(mock.apply(&repo).expect(0, "")), ["#1 current", "#2 done comment close", "#3 current"]);
    }
}

#[test]
fn a_run_that_stopped_between_comment_and_close_is_finished() {
    for api in EVERY_API {
        let (mock, mut writes) = (Mock::new(api, 3), 0);
        mock.server.interfere(move |request, serve| {
            writes += usize::from(request.is_write());
            if writes < 4 { serve() } else { Reply::error(401, "the token has expired") }
        });
        let repo = three_fixes(&mock);
        let expected = ["#1 done comment close", "#2 failed comment unusable", "#3 failed unusable"];
        assert_eq!(actions(mock.apply(&repo).expect(2, "expired")), expected.map(|line| mock.spell(line)));
        mock.server.behave();
        assert_eq!(
            actions(&mock.apply(&repo)),
            ["#1 current", "#2 done close", "#3 done comment close"].map(|line| mock.spell(line))
        );
    }
}

#[test]
fn a_bad_token_gets_one_message() {
    for api in EVERY_API {
        let mock = Mock::new(api, 3);
        let variable = format!("{}_TOKEN", mock.kind().to_uppercase());
        let run = Run::of(mock.command(&three_fixes(&mock), &["sync", "--apply"]).env(&variable, "wrong"), b"");
        run.expect(2, &format!("check the token in {variable}"));
        assert_eq!(
            (run.stderr.lines().count(), run.stdout.lines().count(), mock.server.writes()),
            (1, 1, 0),
            "{run:?}"
        );
    }
}

#[test]
fn a_token_that_may_only_read_gets_one_message() {
    let mock = Mock::new(Api::Github, 3);
    mock.server.interfere(|request, serve| match request.is_write() {
        true => Reply::error(403, "Resource not accessible by integration"),
        false => serve(),
    });
    mock.apply(&three_fixes(&mock)).expect(2, "the token may not write");
    assert_eq!(mock.server.writes(), 1);
}

#[test]
fn a_server_that_hangs_up_gets_one_message() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut mock = Mock::new(Api::Github, 3);
    mock.server.url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let run = mock.run(&three_fixes(&mock), &["sync"]);
    assert_eq!(run.expect(2, &format!("cannot reach {}", mock.server.url)).stderr.lines().count(), 1);
}

#[test]
fn a_hidden_project_is_not_taken_for_missing_issues() {
    for api in [Api::Github, Api::Gitlab, Api::JiraCloud] {
        let mock = Mock::new(api, 3);
        mock.server.interfere(|_, _| Reply::error(404, "Not Found"));
        let run = mock.run(&three_fixes(&mock), &["sync"]);
        assert!(!run.expect(2, "cannot read the issues of").stdout.contains("does not exist"));
    }
}
