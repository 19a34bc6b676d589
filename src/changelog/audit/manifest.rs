//! Release tags against the version in the package's manifest.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::changelog::evidence::LogFinding;
use crate::changelog::rules::MANIFEST_VERSION;
use crate::engine::Auditor;
use crate::files::locks::{VERSIONED_MANIFESTS, own_version};
use crate::git::Reader;
use crate::git::release_tags::Tags;
use crate::model::path::{child, file_name};
use crate::model::wording::counted;
use crate::model::{Finding, Severity, Tag, Version};

/// How many earlier releases show whether the manifest follows the tags.
const LOOK_BACK: usize = 10;

impl Auditor<'_> {
    /// The `wanted` releases whose manifest has another version than the tag, where the two usually agree.
    pub fn manifest_versions(&self, wanted: impl Fn(&Tag) -> bool) -> Result<Vec<LogFinding>> {
        let mut packages: BTreeMap<&str, Vec<(&Tag, &Version)>> = BTreeMap::new();
        for (tag, version) in Tags::of(self.repo)?.releases().filter(|(_, version)| !version.is_pre_release()) {
            packages.entry(&version.prefix).or_default().push((tag, version));
        }
        let (reader, mut found) = (self.repo.reader(), Vec::new());
        for (prefix, releases) in packages {
            let wanted: Vec<usize> = (0..releases.len()).filter(|&at| wanted(releases[at].0)).collect();
            for path in manifests_of(prefix) {
                let mut known = FxHashMap::default();
                let mut stated =
                    |at: usize| known.entry(at).or_insert_with(|| version_at(&reader, releases[at].0, &path)).clone();
                let agrees = |at: usize, stated: &Version| stated.cmp_bare(releases[at].1).is_eq();
                for &at in &wanted {
                    let Some(other) = stated(at).filter(|stated| !agrees(at, stated)) else { continue };
                    let earlier = (at.saturating_sub(LOOK_BACK)..at).filter_map(|at| Some(agrees(at, &stated(at)?)));
                    let earlier: Vec<bool> = earlier.collect();
                    let agreeing = earlier.iter().filter(|&&agrees| agrees).count();
                    if agreeing >= 2 && 5 * agreeing >= 4 * earlier.len() {
                        let habit =
                            format!("they agree at {agreeing} of the {}", counted(earlier.len(), "earlier tag"));
                        found.extend(self.settle(&reader, finding(releases[at], &path, &other, habit)));
                    }
                }
            }
        }
        Ok(found)
    }
}

/// Where the manifest of the package with this tag prefix may be.
fn manifests_of(prefix: &str) -> Vec<String> {
    let mut folders = vec![String::new()];
    if !prefix.is_empty() {
        folders.extend([prefix.to_owned(), child("packages", file_name(prefix)), child("crates", file_name(prefix))]);
        folders.dedup();
    }
    folders.iter().flat_map(|folder| VERSIONED_MANIFESTS.map(|name| child(folder, name))).collect()
}

/// `0.0.0` is what a manifest holds while the pipeline sets the version.
fn version_at(reader: &Reader<'_>, tag: &Tag, path: &str) -> Option<Version> {
    let entry = reader.entry(reader.commit(tag.commit).ok()?.tree, path).ok()??;
    Version::parse(&own_version(path, &reader.blob(entry.id).ok()?)?).filter(|version| !version.stem().is_empty())
}

fn finding((tag, version): (&Tag, &Version), path: &str, other: &Version, habit: String) -> LogFinding {
    let message = format!("{} is on a commit whose {path} has the version {other}", tag.name);
    // The manifest at the root may belong to another package than the one that the tag names.
    let is_own = version.prefix.is_empty() || path.contains('/');
    let mut finding =
        Finding::new(MANIFEST_VERSION.id, if is_own { Severity::Warning } else { Severity::Note }, message);
    finding.evidence(habit).help("if the tag is not published yet, set the version and move the tag");
    let (version, file) = (version.bare.clone(), path.to_owned());
    LogFinding { version, versions: Vec::new(), file, entry: None, commit: Some(tag.commit), finding }
}
