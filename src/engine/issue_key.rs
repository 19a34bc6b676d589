//! Tells whether two references mean one issue.

use url::Url;

use crate::git::Remote;
use crate::model::IssueRef;

/// One spelling for `#7`, and for `owner/name#7` and its address where they mean the repository at `home`.
pub fn issue_key(reference: &IssueRef, home: Option<&Remote>) -> String {
    let (Some(number), Some(home)) = (reference.number, home) else { return reference.key() };
    let url = Url::parse(&reference.id).ok();
    let host = url.as_ref().and_then(Url::host_str).map(|host| host.trim_start_matches("www."));
    // GitLab numbers its merge requests apart from its issues.
    let sign = if reference.id.contains("/merge_requests/") { '!' } else { '#' };
    let named = reference.repository.as_deref().unwrap_or_default().to_lowercase();
    match host.filter(|&host| host != home.host().trim_start_matches("www.")) {
        Some(other) => format!("{other}/{named}{sign}{number}"),
        None if format!("/{}", home.path().to_lowercase()).ends_with(&format!("/{named}")) => format!("{sign}{number}"),
        None => format!("{named}{sign}{number}"),
    }
}
