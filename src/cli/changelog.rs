//! `git-audit changelog`.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use super::check::FailOn;
use super::context::read;
use super::destination::{Output, format_for, protect};
use super::{Context, Status, tell};
use crate::changelog::audit::is_old;
use crate::changelog::evidence::{Focus, Source, locate};
use crate::changelog::parse::{Families, Series};
use crate::changelog::report;
use crate::engine::Auditor;
use crate::git::release_tags::Tags;
use crate::git::{Reader, Repo};
use crate::model::path::file_name;
use crate::model::{Id, Severity, Tag, Version, limits};

#[derive(clap::Args)]
pub struct Args {
    /// The change log, read from disk [default: the project's own, as HEAD has it]
    file: Option<PathBuf>,
    /// Audit every change log at HEAD, each against the tags of its own package
    #[arg(long, conflicts_with = "file")]
    all: bool,
    /// Audit only the release with this tag
    #[arg(long, value_name = "TAG")]
    release: Option<String>,
    /// The output format [default: by the ending of -o, else text]
    #[arg(long, ignore_case = true)]
    format: Option<LogFormat>,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", ignore_case = true)]
    fail_on: FailOn,
    /// Write to FILE, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    #[value(alias = "md")]
    Markdown,
    Json,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let auditor = Auditor::new(&repo, context.config(Some(&repo))?)?;
    let (reader, head, tags) = (repo.reader(), repo.resolve("HEAD")?, Tags::of(&repo)?);
    let tree = reader.commit(head)?.tree;
    let only = args.release.as_deref().map(|name| repo.tag(name)?.ok_or_else(|| tags.unknown(name))).transpose()?;
    let versioned = only.as_ref().is_none_or(|tag| tag.version.is_some());
    ensure!(versioned, "that tag has no version number, so no section belongs to it");
    let focus = only.as_ref().map(Focus::on).unwrap_or_default();
    let of = |sources: &[Source]| {
        if let (Some(only), [first, rest @ ..]) = (&only, sources) {
            let families = Families::of(tags.releases());
            let mut series = sources.iter().flat_map(|it| Series::among(&it.log, &it.path, &families));
            let logs = if rest.is_empty() { &first.path } else { "any change log" };
            ensure!(series.any(|series| series.has(only)), "{} is not among the releases of {logs}", only.name);
        }
        auditor.changelogs(sources, head, &focus)
    };
    let audit = match &args.file {
        Some(file) => Some(of(&[named(&repo, &reader, tree, file)?])?),
        None if args.all => Some(of(&Source::all(&reader, tree)?)?).filter(|audit| !audit.files.is_empty()),
        None => auditor.changelog(head, &focus)?,
    };
    let mut audit = audit.ok_or_else(|| locate::not_found(&reader, tree, None))?;
    let now = reader.commit(head)?.committer.time.timestamp();
    let is_audited = |tag: &Tag| match (&only, &tag.version) {
        (Some(only), _) => only.name == tag.name,
        (None, version) => {
            let has_log = |version: &Version| audit.files.iter().any(|file| file.prefixes.contains(&version.prefix));
            version.as_ref().is_some_and(has_log) && !is_old(tag, now)
        }
    };
    for found in auditor.manifest_versions(is_audited)? {
        audit.summary.add_finding(&found.finding);
        audit.findings.push(found);
    }
    if let (None, Some(root), [file]) = (&args.file, repo.work_tree(), &audit.files[..]) {
        let edited = read(&root.join(&file.path)).ok().zip(repo.file_at(head, &file.path)?);
        let text = |content: &[u8]| crate::model::Commit::decode(content, None);
        if edited.is_some_and(|(on_disk, at_head)| text(&on_disk) != text(&at_head)) {
            tell(Severity::Note, &format!("auditing {} as HEAD has it; name the file to audit your edits", file.path));
        }
    }
    let file = args.output.as_deref();
    audit.files.iter().filter_map(|log| Some(repo.work_tree()?.join(&log.path))).for_each(protect);
    let format = format_for(args.format, file)?.unwrap_or(LogFormat::Text);
    let mut out = if matches!(format, LogFormat::Text) { Output::styled(file)? } else { Output::plain(file)? };
    match format {
        LogFormat::Text => report::text(&mut out, &audit)?,
        LogFormat::Markdown => report::markdown(&mut out, &audit)?,
        LogFormat::Json => report::json(&mut out, &audit)?,
    }
    out.finish()?;
    args.fail_on.status(&audit.summary)
}

/// The file on disk, or else the one with that path at HEAD, as in a bare repository.
fn named(repo: &Repo, reader: &Reader<'_>, tree: Id, file: &Path) -> Result<Source> {
    if file.is_dir() {
        return Err(locate::not_found(reader, tree, Some(&file.to_string_lossy())));
    }
    let root = repo.work_tree().and_then(|root| root.canonicalize().ok());
    let whole = file.canonicalize().or_else(|_| Path::new(".").canonicalize().map(|here| here.join(file)))?;
    let inside = root.and_then(|root| whole.strip_prefix(root).ok().map(slashed));
    let source = if file.exists() || file == Path::new("-") {
        let content = read(file)?;
        let (name, limit) = (file.display(), limits::BLOB >> 20);
        ensure!(content.len() as u64 <= limits::BLOB, "{name} is larger than the limit of {limit} MiB");
        Source::on_disk(inside.unwrap_or_else(|| counterpart(reader, tree, &whole)), content)
    } else {
        let path = inside.unwrap_or_else(|| slashed(file));
        Source::in_tree(reader, tree, &path)?.ok_or_else(|| locate::not_found(reader, tree, Some(&path)))?
    };
    ensure!(!source.log.sections.is_empty(), "{} has no heading with a version, such as `## 1.2.0`", file.display());
    Ok(source)
}

/// The path in the repository that a file from outside it is a copy of: the longest that its own ends with.
fn counterpart(reader: &Reader<'_>, tree: Id, file: &Path) -> String {
    let path = slashed(file);
    let mut endings = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
    let known = endings.find(|ending| reader.entry(tree, ending).is_ok_and(|entry| entry.is_some()));
    known.unwrap_or(file_name(&path)).to_owned()
}

fn slashed(path: &Path) -> String {
    let names = path.components().filter(|part| matches!(part, Component::Normal(_)));
    names.map(|name| name.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
