//! What hooks need to know of a repository: where they live, its settings, and a merge in progress.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::refs::parse_id;
use super::{Reader, Repo};
use crate::model::Id;

/// The folder in which git looks for hooks.
pub struct HookFolder {
    pub path: PathBuf,
    /// Whether a global or system `core.hooksPath` makes other repositories use it too.
    pub shared: bool,
}

/// Part of git's configuration, in the order in which git reads it, with keys in lower case.
#[derive(Default)]
pub struct Settings(Vec<(String, String)>);

impl Settings {
    /// The value that counts, of one key or of several that name the same setting.
    pub fn last(&self, keys: &[&str]) -> Option<&str> {
        let wanted = |key: &str| keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(key));
        self.0.iter().rfind(|(key, _)| wanted(key)).map(|(_, value)| value.as_str())
    }
}

impl Repo {
    pub fn hook_folder(&self) -> Result<HookFolder> {
        let path = self.git(["rev-parse", "--path-format=absolute", "--git-path", "hooks"])?;
        let setting = self.git(["config", "--show-scope", "--type=path", "core.hooksPath"]).unwrap_or_default();
        let shared = setting.split_once('\t').is_some_and(|(scope, value)| {
            let value = std::path::Path::new(value);
            matches!(scope, "global" | "system") && (value.has_root() || value.starts_with(".."))
        });
        Ok(HookFolder { path: path.trim_end_matches(['\r', '\n']).into(), shared })
    }

    /// The name and the command of each hook that git's configuration sets for an event. Before 2.54, git runs none.
    pub fn configured_hooks(&self, event: &str) -> Vec<(String, String)> {
        let names = self.git(["hook", "list", "-z", event]).unwrap_or_default();
        // A hook that is switched off, or is a file, is listed under words that name no setting.
        let command = |name: &str| self.git(["config", "--get", &format!("hook.{name}.command")]).ok();
        names.split_terminator('\0').filter_map(|name| Some((name.to_owned(), command(name)?))).collect()
    }

    /// The settings in these sections, those of `git -c` included.
    pub fn settings(&self, sections: &[&str]) -> Result<Settings> {
        // gix does not read the variable through which `git -c` reaches a hook.
        if std::env::var_os("GIT_CONFIG_PARAMETERS").is_some() {
            let listing = self.git(["config", "--null", "--list"])?;
            let pairs = listing.split_terminator('\0').map(|pair| pair.split_once('\n').unwrap_or((pair, "true")));
            return Ok(Settings(pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()));
        }
        let (local, mut settings) = (self.gix.to_thread_local(), Settings::default());
        let config = local.config_snapshot();
        for name in sections {
            let found = config.plumbing().sections_by_name(name).into_iter().flatten();
            for section in found.filter(|section| section.header().subsection_name().is_none()) {
                for key in section.value_names() {
                    let value = section.value(&key).map_or("true".to_owned(), |value| value.to_string());
                    settings.0.push((format!("{name}.{key}"), value));
                }
            }
        }
        Ok(settings)
    }

    /// The full name of the branch that HEAD is on, born or not.
    pub fn head_branch(&self) -> Option<String> {
        if self.refs_by_git {
            return self.git(["symbolic-ref", "-q", "HEAD"]).ok().map(|name| name.trim_end().to_owned());
        }
        self.gix.to_thread_local().head_name().ok()?.map(|name| name.as_bstr().to_string())
    }
}

impl Reader<'_> {
    /// The commits that a merge in progress brings in.
    pub fn merge_heads(&self) -> Result<Vec<Id>> {
        let listing = std::fs::read_to_string(self.repo.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        listing.lines().map(|hex| self.commit_at(hex)).collect::<Result<_>>().context("cannot read MERGE_HEAD")
    }

    /// The commit that a full hash names, directly or through tags.
    pub fn commit_at(&self, hex: &str) -> Result<Id> {
        self.peel(parse_id(hex)?)
    }

    /// Whether a full hash names an object that is here.
    pub fn holds(&self, hex: &str) -> bool {
        parse_id(hex).is_ok_and(|id| self.size(id).is_some())
    }
}
