//! Lists that come a page at a time.

use std::collections::HashSet;

use serde_json::Value;

use super::{Client, Response};
use crate::tracker::{Error, Result};

/// Pages in one list.
pub const PAGE_LIMIT: usize = 2000;

impl Client {
    /// Every element of a list; `None` if the server has no such list.
    pub fn list(&self, path: &str) -> Result<Option<Vec<Value>>> {
        let first = self.get(path)?;
        if first.is_absent() { Ok(None) } else { self.rest_of(path, first).map(Some) }
    }

    /// The elements of the page `first`, which `path` gave, and of all that follow it.
    pub fn rest_of(&self, path: &str, first: Response) -> Result<Vec<Value>> {
        let (mut all, mut seen, mut page) = (Vec::new(), HashSet::new(), first);
        loop {
            all.extend_from_slice(page.list().ok_or_else(|| page.refusal())?);
            let Some(next) = page.next_page(path) else { return Ok(all) };
            page = self.get(&next)?;
            if !seen.insert(next) || seen.len() > PAGE_LIMIT {
                return Err(Error::Refused("the server's pages never end".to_owned()));
            }
        }
    }
}

impl Response {
    /// The path of the next page of the list that begins at `first`. Only the query of a `Link` is
    /// used, so that it cannot lead elsewhere, and a server behind a proxy may name itself as it likes.
    pub fn next_page(&self, first: &str) -> Option<String> {
        let links =
            self.header_values("link").flat_map(|header| header.split('<')).filter_map(|link| link.split_once('>'));
        let is_next = |parameters: &str| parameters.split([';', ',', '=', '"', ' ']).any(|word| word == "next");
        let (path, query) = first.split_once('?').unwrap_or((first, ""));
        let next = match links.filter(|(_, parameters)| is_next(parameters)).find_map(|(url, _)| url.split_once('?')) {
            Some((_, next)) => next.to_owned(),
            None => format!("page={}", self.header("x-next-page")?.parse::<u64>().ok()?),
        };
        let name = |pair: &str| url::form_urlencoded::parse(pair.as_bytes()).next().map(|(name, _)| name.into_owned());
        let named: HashSet<_> = next.split('&').map(name).collect();
        let kept = query.split('&').filter(|pair| !pair.is_empty() && !named.contains(&name(pair)));
        Some(format!("{path}?{}", kept.chain([next.as_str()]).collect::<Vec<_>>().join("&")))
    }
}
