//! `git-audit release`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::check::{FailOn, Missing, without_findings};
use super::destination::{Output, format_for};
use super::range::Progress;
use super::{Context, Status, tell};
use crate::engine::Auditor;
use crate::git::release_tags::Tags;
use crate::git::{Remote, Repo, parse_date};
use crate::model::Severity;
use crate::model::wording::some_of;
use crate::release::report::{Forge, Links, Outline, csv, html, json, markdown, text};
use crate::release::{Fate, Grouping, Options, Release, Request, Scope, ScopeKind};
use crate::tracker::{self, kind_of_host};

#[derive(clap::Args)]
pub struct Args {
    /// A tag, for what it adds to the previous release, or a range [default: what is unreleased]
    #[arg(value_name = "TAG | A..B")]
    target: Option<String>,
    /// Only what reached the branch from this date on (a bare day is in UTC). With no tag or range, tags play no part
    #[arg(long, alias = "after", value_name = "DATE")]
    since: Option<String>,
    /// Only what reached it up to and including this date
    #[arg(long, alias = "before", value_name = "DATE")]
    until: Option<String>,
    /// In a monorepo, what is unreleased of the package whose tags begin with NAME
    #[arg(long, value_name = "NAME")]
    prefix: Option<String>,
    /// The output format [default: by the ending of -o, else text]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Write to FILE, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// In text and Markdown, list every row and give the evidence of each finding
    #[arg(long)]
    full: bool,
    /// How to group the release notes [default: by what most subjects have]
    #[arg(long, value_name = "PART", ignore_case = true)]
    group_by: Option<Grouping>,
    /// Leave the change log out of the audit
    #[arg(long)]
    no_changelog: bool,
    /// The repository's web page, for links [default: from the remote]
    #[arg(long, value_name = "URL")]
    repo_url: Option<String>,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", ignore_case = true)]
    fail_on: FailOn,
    /// Do not fail on a finding that a later commit of the release fixes
    #[arg(long)]
    allow_mended: bool,
    #[command(flatten)]
    missing: Missing,
    /// Only commits that change these paths
    #[arg(last = true, value_name = "PATH")]
    paths: Vec<String>,
    #[command(flatten)]
    trackers: super::trackers::Reading,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    #[value(alias = "md")]
    Markdown,
    #[value(alias = "htm")]
    Html,
    Json,
    /// A row for each commit, for change management
    Csv,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let repo = context.repo()?;
    let mut auditor = Auditor::new(&repo, context.config(Some(&repo))?)?;
    let scope = Scope::find(&repo, args.request()?)?;
    let (file, format) = (args.output.as_deref(), args.format()?);
    let mut out = if format == Format::Text { Output::styled(file) } else { Output::plain(file) }?;
    let links = args.links(&repo)?;
    auditor.home.clone_from(&links.remote);
    args.trackers.inform(&mut auditor, &repo, || repo.walk(&scope.revs), Some(scope.tip))?;

    let mut progress = Progress::new();
    let options = Options {
        grouping: args.group_by,
        changelog: !args.no_changelog,
        arrivals: args.trackers.arrivals(
            &repo,
            || repo.walk(&scope.revs),
            scope.tip,
            &auditor.config().issues.prefixes,
        )?,
    };
    let (mut document, mut commits_of_page) = (json::Writer::default(), html::Commits::default());
    let mut release = Release::audit(&auditor, scope, &options, |audit, record, events| {
        progress.advance(&audit.commit);
        match format {
            Format::Json => document.commit(&mut out, audit, record, events)?,
            Format::Html => commits_of_page.add(audit, record, events)?,
            Format::Text | Format::Markdown | Format::Csv => {}
        }
        Ok(())
    })?;
    drop(progress);
    release.summary.missing = args.trackers.add_to(args.missing).failure(&repo);
    release
        .changelog
        .iter()
        .filter_map(|log| Some(repo.work_tree()?.join(&log.file)))
        .for_each(super::destination::protect);
    hint(&release, &repo).inspect(|hint| tell(Severity::Note, hint));

    let outline = || Outline::new(&release, &links, &args.options(&links, context));
    match format {
        Format::Text => text::write(&mut out, &outline(), args.full)?,
        Format::Markdown => markdown::write(&mut out, &outline(), args.full)?,
        Format::Html => html::write(&mut out, &outline(), commits_of_page)?,
        Format::Json => document.finish(&mut out, &release)?,
        Format::Csv => csv::write(&mut out, &release)?,
    }
    out.finish()?;
    let status = args.fail_on.status(&release.summary)?;
    let worst_open = release.findings(Fate::Open).map(|finding| finding.severity).max();
    if status == Status::Findings && !args.fail_on.fails(worst_open) {
        if args.allow_mended {
            return without_findings(&release.summary);
        }
        tell(Severity::Note, "the exit status is 1 for fixed findings alone; --allow-mended lets them pass");
    }
    Ok(status)
}

/// What to type instead, where the report may not be the one that was meant.
fn hint(release: &Release, repo: &Repo) -> Option<String> {
    let scope = &release.scope;
    if scope.kind == ScopeKind::Release && scope.prefix.is_some() {
        return Some("--prefix has no effect beside a tag, which has its own".to_owned());
    }
    let last = scope.from().filter(|_| scope.kind == ScopeKind::Unreleased)?;
    if release.commits.is_empty() {
        let hint = format!("nothing is unreleased; name the tag {last} to audit that release");
        return scope.revs.paths.is_empty().then_some(hint);
    }
    let tags = Tags::of(repo).ok()?;
    let prefixes: Vec<&str> = tags.prefixes().into_iter().filter(|prefix| !prefix.is_empty()).collect();
    let choice = || format!("starting at {last}; --prefix chooses the tags of a package: {}", some_of(&prefixes, 8));
    (scope.prefix.is_none() && tags.prefixes().len() > 1).then(choice)
}

impl Args {
    fn request(&self) -> Result<Request> {
        Ok(Request {
            target: self.target.clone(),
            prefix: self.prefix.clone(),
            since: self.since.as_deref().map(|date| parse_date(date, false)).transpose()?,
            until: self.until.as_deref().map(|date| parse_date(date, true)).transpose()?,
            paths: self.paths.clone(),
        })
    }

    fn format(&self) -> Result<Format> {
        Ok(format_for(self.format, self.output.as_deref())?.unwrap_or(Format::Text))
    }

    /// The options, other than those of the scope, that the report must name to be made again.
    fn options(&self, links: &Links, context: &Context) -> Vec<String> {
        let grouping = self.group_by.as_ref().and_then(clap::ValueEnum::to_possible_value);
        // A report holds no local path and no password.
        let config = context.config.as_ref().and_then(|file| file.file_name());
        let options = [
            config.map(|name| format!("--config={}", name.display())),
            grouping.map(|value| format!("--group-by={}", value.get_name())),
            self.no_changelog.then(|| "--no-changelog".to_owned()),
            self.repo_url.as_ref().and(links.home()).map(|home| format!("--repo-url={home}")),
        ];
        options.into_iter().flatten().chain(self.trackers.options()).collect()
    }

    fn links(&self, repo: &Repo) -> Result<Links> {
        let remote = match &self.repo_url {
            Some(url) => {
                Some(Remote::parse(url).context("--repo-url needs an address such as https://host/owner/name")?)
            }
            None => repo.remote(),
        };
        let forge = remote.as_ref().map_or(Forge::Github, |remote| forge_of(repo, remote));
        let jira = repo.setting("audit.jira.url").and_then(|url| Remote::parse(&url)).map(|server| server.url);
        Ok(Links { remote, forge, jira })
    }
}

/// By the name of the host, or else by the tracker that git's configuration names.
fn forge_of(repo: &Repo, remote: &Remote) -> Forge {
    match kind_of_host(remote.host()).or_else(|| kind_of_host(&repo.setting("audit.tracker")?.replace([',', ' '], ".")))
    {
        Some(tracker::TrackerKind::Gitlab) => Forge::Gitlab,
        Some(tracker::TrackerKind::Gitea) => Forge::Gitea,
        _ if remote.host() == "bitbucket.org" => Forge::Bitbucket,
        _ => Forge::Github,
    }
}
