//! Puts hooks in place beside whatever is there, and takes them out again.
//!
//! An earlier hook moves, under its own name, to a folder beside the hooks folder, among links to its old
//! neighbours. So it still finds its name in `$0`, its helpers beside it, and the repository above it.

use std::fs;
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use chrono::SecondsFormat;
use memchr::memmem::find;

use super::Hook;
use super::person;
use super::push::SINCE_SETTING;
use super::script::{self, BEGIN, END, EarlierHook, KEPT_SUFFIX, PROGRAM_SETTING};
use crate::git::Repo;
use crate::model::Commit;

/// The place where one repository's hooks are set up.
pub struct Installer<'r> {
    repo: &'r Repo,
    folder: PathBuf,
    /// Whether the folder holds husky's scripts, which belong to the project and are added to.
    husky: bool,
    shared: bool,
    /// Whether `install` has not run in this clone before. Our hooks may still have come with it.
    first: bool,
}

impl<'r> Installer<'r> {
    /// The folder in which git looks for hooks now, and husky's if a later `npm install` will send git there.
    pub fn all(repo: &'r Repo) -> Result<Vec<Self>> {
        let found = repo.hook_folder()?;
        let mut folder = found.path;
        // husky generates the folder `_`, whose hooks run the scripts beside it.
        let generated = folder.ends_with("_") && (folder.ends_with(".husky/_") || folder.join("h").is_file());
        if generated {
            folder.pop();
        }
        let husky = generated || folder.join("_/husky.sh").is_file();
        let first = repo.setting(PROGRAM_SETTING).is_none();
        let later = repo.work_tree().filter(|root| !husky && sets_up_husky(root)).map(|root| root.join(".husky"));
        let later = later.map(|folder| Self { repo, folder, husky: true, shared: false, first });
        Ok([Self { repo, folder, husky, shared: found.shared, first }].into_iter().chain(later).collect())
    }

    /// Sets a hook up, and says what was done. A `pre-push` that was not asked for by name keeps to new
    /// commits, so that it stops no push of an old history.
    pub fn install(&self, hook: Hook, by_name: bool) -> Result<String> {
        let content = read(&self.path(hook))?;
        let configured = self.repo.configured_hooks(hook.name());
        if let Some((name, _)) = configured.iter().find(|(_, command)| calls_us(command.as_bytes(), hook)) {
            return Ok(format!("{}: git's setting hook.{name}.command runs git-audit already", hook.name()));
        }
        let new = content.as_deref().is_none_or(|content| match our_lines(content) {
            Some(_) => self.first,
            None => !calls_us(content, hook),
        });
        let mut done = self.place(hook, content)?;
        if hook == Hook::PrePush && by_name {
            self.unset(SINCE_SETTING);
            done += "; it audits every commit that the remote lacks";
        } else if hook == Hook::PrePush && new {
            if self.repo.setting(SINCE_SETTING).is_none() {
                let now = person::date("committer").to_rfc3339_opts(SecondsFormat::Secs, true);
                self.repo.git(["config", "--local", SINCE_SETTING, &now])?;
            }
            done += "; it audits what is committed from now on";
        }
        Ok(done)
    }

    /// Takes away a setting, which is absent where the hooks came with a clone.
    fn unset(&self, setting: &str) {
        let _ = self.repo.git(["config", "--local", "--unset", setting]);
    }

    /// Puts our lines in the hook's file, which holds `content`.
    fn place(&self, hook: Hook, content: Option<Vec<u8>>) -> Result<String> {
        let (name, path) = (hook.name(), self.path(hook));
        let ours = content.as_deref().and_then(our_lines).is_some();
        let done = if content.as_deref().is_some_and(|content| !ours && calls_us(content, hook)) {
            let place = path.display();
            ensure!(
                self.husky || is_runnable(&path),
                "{place} calls git-audit, but git skips it; run `chmod +x` on it"
            );
            return Ok(format!("{name}: {place} runs git-audit already"));
        } else if self.shared {
            bail!(
                "core.hooksPath names {}, which other repositories use too, so it is left alone; to audit them all, \
                 add `git-audit hook {name} \"$@\" || exit` to {}; for this one only, first run \
                 `git config core.hooksPath .git/hooks`",
                self.folder.display(),
                path.display()
            );
        } else if ours {
            if self.husky { Ok(()) } else { make_runnable(&path) }.map(|()| "already installed in")
        } else if self.husky {
            self.add_block(hook, &content.unwrap_or_default()).map(|()| "added to husky's")
        } else if self.is_shared_with_others(&path)? {
            bail!(
                "{} may serve others too, so it is left alone; add `git-audit hook {name} \"$@\" || exit` to it{}",
                path.display(),
                if hook == Hook::CommitMsg { "" } else { ", and give that the hook's standard input" }
            );
        } else if path.symlink_metadata().is_ok() {
            let content = content.unwrap_or_default();
            // lefthook writes its hooks again whenever its configuration changes, which would drop ours unseen.
            ensure!(
                find(&content, b"call_lefthook").is_none(),
                "lefthook manages {}; in its configuration, give {name} the command `git-audit hook {name} {{1}}`{}",
                path.display(),
                if hook == Hook::CommitMsg { "" } else { " with `use_stdin: true`" }
            );
            Ok(match self.chain(hook, &content)? {
                EarlierHook::Lfs => "git-audit runs first, and then Git LFS: installed in",
                _ => "the hook that was there runs first, and then git-audit: installed in",
            })
        } else {
            replace(&path, script::whole(hook, None).as_bytes()).map(|()| "installed in")
        };
        let done = done.with_context(|| format!("cannot write {}", path.display()))?;
        let program = std::env::current_exe().context("cannot find this program's own path")?;
        self.repo.git(["config".as_ref(), "--local".as_ref(), PROGRAM_SETTING.as_ref(), program.as_os_str()])?;
        Ok(format!("{name}: {done} {}", path.display()))
    }

    /// Takes a hook out, and says what was done; `None` if it is not installed.
    pub fn uninstall(&self, hook: Hook) -> Result<Option<String>> {
        let (name, path, kept) = (hook.name(), self.path(hook), self.kept_folder().join(hook.name()));
        let Some(mut content) = read(&path)? else { return Ok(None) };
        let Some(lines) = our_lines(&content) else { return Ok(None) };
        content.drain(lines);
        let all_ours = if self.husky { content.is_empty() } else { content == b"#!/bin/sh\n" };
        let done = if kept.symlink_metadata().is_err() {
            if all_ours { fs::remove_file(&path) } else { fs::write(&path, content) }.map(|()| "removed from")
        } else {
            ensure!(all_ours, "{} has been edited; merge it with {} yourself", path.display(), kept.display());
            self.restore(&kept, &path).map(|()| "removed, and the earlier hook is back in")
        };
        let done = done.with_context(|| format!("cannot change {}", path.display()))?;
        if !Hook::ALL.iter().any(|&hook| holds_ours(&self.path(hook))) {
            self.unset(PROGRAM_SETTING);
        }
        match hook {
            Hook::CommitMsg => self.unset(super::strict::SETTING),
            Hook::PrePush => self.unset(SINCE_SETTING),
            Hook::PreReceive => {}
        }
        Ok(Some(format!("{name}: {done} {}", path.display())))
    }

    /// Whether a hook is tracked, or lies outside the git folder. To move it aside would switch it off for whoever
    /// gets the folder without the copy, as after a commit or a `git clean`.
    fn is_shared_with_others(&self, path: &Path) -> Result<bool> {
        let Ok(folder) = self.folder.canonicalize() else { return Ok(false) };
        let private = folder.starts_with(self.repo.common_dir().canonicalize()?);
        let tracked = || self.repo.tracks(&folder.join(path.file_name().unwrap_or_default()));
        Ok(!private && (path.symlink_metadata().is_ok() || tracked()?))
    }

    /// The hook's file. Where pre-commit was installed after us, it has renamed ours and runs it.
    fn path(&self, hook: Hook) -> PathBuf {
        let path = self.folder.join(hook.name());
        let renamed = path.with_extension("legacy");
        if is_pre_commit(&fs::read(&path).unwrap_or_default()) && holds_ours(&renamed) { renamed } else { path }
    }

    fn kept_folder(&self) -> PathBuf {
        let mut folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.as_mut_os_string().push(KEPT_SUFFIX);
        folder
    }

    /// Our lines go first, since the script may end in `exit` or `exec`; but after its interpreter and husky's loader.
    fn add_block(&self, hook: Hook, content: &[u8]) -> io::Result<()> {
        let (mut at, mut end) = (0, 0);
        for line in content.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            end += line.len();
            if (end == line.len() && line.starts_with(b"#!")) || find(line, b"_/husky.sh").is_some() {
                at = end;
            }
        }
        let (path, script) =
            (self.path(hook), [&content[..at], script::block(hook).as_bytes(), &content[at..]].concat());
        if path.exists() { fs::write(path, script) } else { replace(&path, &script) }
    }

    fn chain(&self, hook: Hook, content: &[u8]) -> Result<EarlierHook> {
        let (path, folder) = (self.path(hook), self.kept_folder());
        let kept = folder.join(hook.name());
        ensure!(
            kept.symlink_metadata().is_err() || read(&kept)?.as_deref() == Some(content),
            "another tool has replaced {}, and the hook from before is still in {}; delete the one that you do not need",
            path.display(),
            kept.display()
        );
        let earlier = if is_pre_commit(content) {
            EarlierHook::PreCommit
        } else if find(content, b"git lfs pre-push").is_some() {
            EarlierHook::Lfs
        } else {
            EarlierHook::Other
        };
        let swap = || -> io::Result<()> {
            fs::create_dir_all(&folder)?;
            link_neighbours(&self.folder, &folder)?;
            fs::rename(&path, &kept)?;
            let written = replace(&path, script::whole(hook, Some(earlier)).as_bytes());
            written.or_else(|cause| fs::rename(&kept, &path).and(Err(cause)))
        };
        swap().with_context(|| format!("cannot move {} to {}", path.display(), kept.display()))?;
        Ok(earlier)
    }

    fn restore(&self, kept: &Path, path: &Path) -> io::Result<()> {
        // pre-commit refuses to run a copy of itself as the hook that it renamed.
        if path.extension().is_some() && is_pre_commit(&fs::read(kept).unwrap_or_default()) {
            fs::remove_file(kept).and_then(|()| fs::remove_file(path))?;
        } else {
            fs::rename(kept, path)?;
        }
        let folder = self.kept_folder();
        if Hook::ALL.iter().all(|hook| folder.join(hook.name()).symlink_metadata().is_err()) {
            let links = fs::read_dir(&folder)?.flatten().map(|entry| entry.path()).filter(|path| path.is_symlink());
            links.into_iter().try_for_each(fs::remove_file)?;
            // Whatever the earlier hook wrote there stays.
            let _ = fs::remove_dir(&folder);
        }
        Ok(())
    }
}

/// Whether a script in the project's `package.json` runs husky.
fn sets_up_husky(root: &Path) -> bool {
    let manifest = Commit::decode(&fs::read(root.join("package.json")).unwrap_or_default(), None);
    let manifest: serde_json::Value = serde_json::from_str(&manifest).unwrap_or_default();
    manifest["scripts"].to_string().contains("husky")
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Where our lines stand in a script, whichever line ends a checkout has given it.
fn our_lines(content: &[u8]) -> Option<Range<usize>> {
    let start = find(content, BEGIN.trim_end().as_bytes())?;
    let last = start + find(&content[start..], END.trim_end().as_bytes())?;
    Some(start..memchr::memchr(b'\n', &content[last..]).map_or(content.len(), |at| last + at + 1))
}

fn holds_ours(path: &Path) -> bool {
    fs::read(path).is_ok_and(|content| our_lines(&content).is_some())
}

/// Whether a user has put the call in a script of their own.
fn calls_us(content: &[u8], hook: Hook) -> bool {
    let call = format!("audit hook {}", hook.name());
    String::from_utf8_lossy(content).lines().any(|line| line.split('#').next().is_some_and(|code| code.contains(&call)))
}

fn is_pre_commit(content: &[u8]) -> bool {
    find(content, b"File generated by pre-commit").is_some()
}

/// Puts a whole, runnable file in place at once.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |name| fs::File::create_new(name))?;
    file.write_all(content)?;
    make_runnable(file.path())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

#[cfg(unix)]
fn is_runnable(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

#[cfg(unix)]
fn make_runnable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    fs::set_permissions(path, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(unix)]
fn link_neighbours(hooks: &Path, kept: &Path) -> io::Result<()> {
    let back = Path::new("..").join(hooks.canonicalize()?.file_name().unwrap_or_default());
    for entry in fs::read_dir(hooks)? {
        let name = entry?.file_name();
        let wanted = Hook::ALL.iter().all(|hook| name != hook.name()) && !name.to_string_lossy().ends_with(".sample");
        if wanted && kept.join(&name).symlink_metadata().is_err() {
            std::os::unix::fs::symlink(back.join(&name), kept.join(&name))?;
        }
    }
    Ok(())
}

/// Git for Windows runs any file that names an interpreter.
#[cfg(not(unix))]
fn is_runnable(_: &Path) -> bool {
    true
}

#[cfg(not(unix))]
fn make_runnable(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Windows lets few users make links.
#[cfg(not(unix))]
fn link_neighbours(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
