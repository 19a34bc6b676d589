//! The ways to write an issue, a pull request or a commit in one word. Messages and change logs share them.

use super::lexicon::Sense::*;
use super::lexicon::senses;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reference<'a> {
    /// `#7`, which may as well be a pull request, or the address of an issue on a forge.
    Number(u64),
    PullRequest(u64),
    /// GitLab numbers these apart from its issues.
    MergeRequest(u64),
    Commit(&'a str),
    /// The `OPS-7` in an address of Jira, Linear or YouTrack.
    Key(&'a str),
    /// An address in any other tracker.
    Ticket,
}

/// A reference, and the repository that it names: `owner/name`, or a bare name.
pub type Located<'a> = (Reference<'a>, Option<&'a str>);

/// Whether a word can be the hash of a commit.
pub fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn number(word: &str) -> Option<u64> {
    word.parse().ok().filter(|_| word.len() < 10 && !word.starts_with(['0', '+']))
}

/// `numbered = [ repository | IssueNoun | PullRequest | "GH" ], ( "#" | "!" ), number | "GH-", number`
pub fn numbered(word: &str) -> Option<Located<'_>> {
    let name = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let number = number(&word[name.len()..])?;
    let (name, reference) = match name.split_at_checked(name.len().checked_sub(1)?)? {
        (name, "#") => (name, Reference::Number(number)),
        (name, "!") => (name, Reference::MergeRequest(number)),
        (name, "-") if senses(name).has(GitHubShort) => (name, Reference::Number(number)),
        _ => return None,
    };
    if name.is_empty() || senses(name).has(GitHubShort | IssueNoun | PullRequest) {
        return Some((reference, None));
    }
    let is_repository = name.len() > 1
        && name.starts_with(char::is_alphanumeric)
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte));
    is_repository.then_some((reference, Some(name)))
}

/// What an address points to. It may be relative, as a link in a change log is.
pub fn address(url: &str) -> Option<Located<'_>> {
    let page = url.split([' ', '#']).next()?.trim_end_matches(['.', ',', ';', '>']);
    let (page, query) = page.split_once('?').unwrap_or((page, ""));
    let (host, path) = page.split_once("://").map_or(Some(("", page)), |(_, rest)| rest.split_once('/'))?;
    let repository = |name| Some(name).filter(|name: &&str| !host.is_empty() && !name.is_empty());
    let on_forge = on_forge(path).map(|(reference, name)| (reference, repository(name)));
    on_forge.or_else(|| Some((in_tracker(host, path, query)?, None)))
}

/// `repository, [ "/-" ], "/", kind, "/", ( number | hash )`, and whatever follows.
fn on_forge(path: &str) -> Option<(Reference<'_>, &str)> {
    let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
    [0].into_iter().chain(starts).find_map(|start| {
        let (kind, rest) = path[start..].split_once('/')?;
        let id = rest.strip_prefix("incident/").unwrap_or(rest).split('/').next()?;
        let reference = match kind {
            "issues" | "work_items" => Reference::Number(number(id)?),
            "pull" | "pulls" | "pull-requests" => Reference::PullRequest(number(id)?),
            "merge_requests" => Reference::MergeRequest(number(id)?),
            "commit" | "commits" if is_hash(id) => Reference::Commit(id),
            _ => return None,
        };
        Some((reference, path[..start].trim_end_matches("/-/").trim_end_matches('/')))
    })
}

/// An id after a word that names a tracker or what it holds, in the host, the path or the query:
/// `/browse/OPS-7`, `/issue/OPS-7/slow-cart`, `/a/tickets/7`, `show_bug.cgi?id=7`, `trello.com/c/Ab3dEf`.
fn in_tracker<'a>(host: &str, path: &'a str, query: &'a str) -> Option<Reference<'a>> {
    let names_tracker = |part: &str| part.split(['.', '_', '+']).any(|word| senses(word).has(Tracker));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_key = |part: &str| {
        part.split_once('-').is_some_and(|(project, number)| {
            is_digits(number) && project.starts_with(char::is_uppercase) && !project.contains(char::is_lowercase)
        })
    };
    let (mut is_tracker, mut previous) = (names_tracker(host), "");
    for part in path.split('/').chain(query.split(['&', '='])) {
        if is_key(part) && (is_tracker || matches!(previous, "browse" | "selectedIssue")) {
            return Some(Reference::Key(part));
        }
        // Some trackers give a card letters too, after `/c/` or `/t/`, and some write `issue7` or `T7`.
        let is_id = is_digits(part.trim_start_matches("issue").trim_start_matches('T'))
            || matches!(previous, "c" | "t") && !part.is_empty();
        if is_tracker && is_id {
            return Some(Reference::Ticket);
        }
        (is_tracker, previous) = (is_tracker || names_tracker(part), part);
    }
    None
}
