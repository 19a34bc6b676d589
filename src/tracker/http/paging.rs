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

    /// Every element of a list that must be there.
    pub fn all(&self, path: &str) -> Result<Vec<Value>> {
        self.rest_of(path, self.get(path)?)
    }

    /// The elements of the page `first`, which `path` gave, and of all that follow it.
    pub fn rest_of(&self, path: &str, first: Response) -> Result<Vec<Value>> {
        self.rest_until(path, first, |_| false)
    }

    /// The same, up to the first page whose last element `is_past` all that is wanted.
    pub fn rest_until(&self, path: &str, first: Response, is_past: impl Fn(&Value) -> bool) -> Result<Vec<Value>> {
        let (mut all, mut seen, mut page) = (Vec::new(), HashSet::new(), first);
        loop {
            all.extend_from_slice(page.list().ok_or_else(|| page.refusal())?);
            let Some(next) = page.next_page(path).filter(|_| !all.last().is_some_and(&is_past)) else { return Ok(all) };
            page = self.get(&next)?;
            if !seen.insert(next) || seen.len() > PAGE_LIMIT {
                return Err(too_many_pages());
            }
        }
    }

    /// Every element of one of Gitea's lists that have no `Link`, and whose pages fall short where entries are hidden.
    /// `path` has a query. `None` if the server has no such list.
    pub fn list_by_number(&self, path: &str) -> Result<Option<Vec<Value>>> {
        let mut all: Vec<Value> = Vec::new();
        for number in 1..=PAGE_LIMIT {
            let page = self.get(&format!("{path}&page={number}"))?;
            if page.is_absent() {
                return Ok(None);
            }
            let list = page.list().ok_or_else(|| page.refusal())?;
            // The page is empty, or the server gives the same one for every number.
            if all.ends_with(list) {
                return Ok(Some(all));
            }
            all.extend_from_slice(list);
        }
        Err(too_many_pages())
    }
}

/// The error for a list with more pages than [`PAGE_LIMIT`].
pub fn too_many_pages() -> Error {
    Error::Refused("the server's pages never end".to_owned())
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
