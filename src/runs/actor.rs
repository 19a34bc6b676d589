//! Who started a run, and in which CI job.

use crate::git::Repo;

/// Where CI services name the user: GitHub, Gitea and Forgejo; GitLab; Woodpecker; Buildkite; CircleCI; Jenkins.
const USERS: [&str; 8] = [
    "GITHUB_TRIGGERING_ACTOR",
    "GITHUB_ACTOR",
    "GITLAB_USER_LOGIN",
    "CI_PIPELINE_AUTHOR",
    "CI_COMMIT_AUTHOR",
    "BUILDKITE_BUILD_CREATOR",
    "CIRCLE_USERNAME",
    "BUILD_USER_ID",
];

const JOBS: [&str; 5] = ["CI_JOB_URL", "CI_PIPELINE_URL", "BUILDKITE_BUILD_URL", "CIRCLE_BUILD_URL", "BUILD_URL"];

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn actor(repo: &Repo) -> Option<String> {
    USERS.into_iter().chain(["GIT_AUTHOR_NAME"]).find_map(variable).or_else(|| repo.setting("user.name"))
}

/// The job's web address, without a password or a query.
pub(super) fn job() -> Option<String> {
    let of_actions = || {
        let [server, project, run] = ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_RUN_ID"].map(variable);
        Some(format!("{}/{}/actions/runs/{}", server?.trim_end_matches('/'), project?, run?))
    };
    let address = of_actions().or_else(|| JOBS.into_iter().find_map(variable))?;
    let (scheme, rest) = address.split_once("://").filter(|(scheme, _)| matches!(*scheme, "http" | "https"))?;
    Some(format!("{scheme}://{}", rest.split(['?', '#']).next()?.rsplit('@').next()?))
}
