//! The pull request that a commit merges or squashes, as forges and their tools write that into its message.

use crate::changelog::parse::Target;
use crate::message::reference::{Reference, address, numbered};
use crate::model::Commit;

/// `#12`, or on GitLab `!12`. `stated` are the values of any trailers that name it, which outweigh a squash's subject.
pub fn pull_request<'a>(commit: &Commit, stated: impl IntoIterator<Item = &'a str>) -> Option<Target> {
    let subject = commit.subject();
    // GitHub: `Merge pull request #12 from …`. Gitea: `Merge pull request 'title' (#12) from …`.
    let merged = || {
        let rest = subject.strip_prefix("Merge pull request ")?;
        number(rest.split(' ').next()?).or_else(|| number(rest.rsplit_once(") from ")?.0.rsplit_once('(')?.1))
    };
    let on_gitlab = || number(commit.message.lines().rev().find_map(|line| line.strip_prefix("See merge request "))?);
    let in_trailer = || stated.into_iter().find_map(|value| number(value.trim_matches(['<', '>'])));
    // A squash ends in `(#12)`. A revert has the number of the reverted one before that, inside its quotation marks.
    let squashed = || number(subject.strip_suffix(')')?.rsplit_once('(')?.1.trim_start_matches("pull request "));
    merged().or_else(on_gitlab).or_else(in_trailer).or_else(squashed)
}

/// Reads `#12`, `!12`, `owner/name!12` or a pull request's address.
fn number(word: &str) -> Option<Target> {
    match numbered(word.trim()).or_else(|| address(word.trim()).filter(|it| !matches!(it.0, Reference::Number(_))))? {
        (it @ Reference::Number(_), None) | (it @ (Reference::PullRequest(_) | Reference::MergeRequest(_)), _) => {
            Target::of(it)
        }
        _ => None,
    }
}
