//! What each kind of lock file records for one manifest.

use serde_json::Value;

use super::manifests::{NPM_SECTIONS, PEERS, catalog_entries, python_name, text};
use super::ranges::{gem_range, normalized};
use super::workspace::Workspace;
use super::{Locked, Member, Pins, Requirement};
use crate::files::data::{self, entries, select};
use crate::model::path::{child, is_within};

fn locked(kind: Pins, only_direct: bool, pins: impl Iterator<Item = (String, String)>) -> Locked {
    let mut locked = Locked { kind, only_direct, ..Locked::default() };
    pins.for_each(|(name, pin)| locked.pins.entry(name).or_default().push(pin));
    locked
}

/// The lock file's copy of a `package.json`, with the installed versions in place of the ranges that they answer.
/// npm and Bun accept any new range that such a version still fits.
fn installed(copy: &Value, versions: impl Iterator<Item = (String, String)>) -> Locked {
    let mut locked = locked(Pins::NpmVersions, false, versions);
    for (name, range) in NPM_SECTIONS.iter().flat_map(|section| entries(&copy[section])) {
        // An address or a path says more than the version that was found there.
        if text(range).contains('/') || !locked.pins.contains_key(name) {
            locked.pins.insert(name.clone(), vec![text(range)]);
        }
    }
    locked
}

/// What the older formats may leave out: peers, and whatever is in the repository itself.
fn is_peer_or_local(asked: &Requirement) -> bool {
    let is_local = ["workspace:", "file:", "link:", "catalog:"].iter().any(|it| asked.range.starts_with(it));
    asked.section == PEERS || asked.range == "*" || is_local
}

pub fn npm(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let lock: Value = serde_json::from_slice(content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content)).ok()?;
    let Some(packages) = lock.get("packages") else {
        // The first format has no copy of the manifest.
        let versions = entries(&lock["dependencies"]).map(|(name, it)| (name.clone(), plain_version(&it["version"])));
        let (own_versions, omits) = (vec![text(&lock["version"])], Some(is_peer_or_local as _));
        return member.folder.is_empty().then(|| Locked { own_versions, omits, ..installed(&Value::Null, versions) });
    };
    let versions = entries(packages).filter_map(|(path, it)| {
        let (folder, name) = path.rsplit_once("node_modules/")?;
        is_within(member.folder, folder.trim_end_matches('/')).then(|| (name.to_owned(), plain_version(&it["version"])))
    });
    let own = packages.get(member.folder)?;
    Some(Locked { own_versions: vec![text(&own["version"])], ..installed(own, versions) })
}

/// A version, or for a link or an address the empty pin, which meets any range.
fn plain_version(version: &Value) -> String {
    Some(text(version)).filter(|it| semver::Version::parse(it).is_ok()).unwrap_or_default()
}

pub fn bun(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let lock = data::json(content)?;
    let own = lock["workspaces"].get(member.folder)?;
    let names = NPM_SECTIONS.iter().flat_map(|section| entries(&own[section])).map(|(name, _)| name);
    let versions = names.filter_map(|name| {
        // A package is `["name@version", …]`, under the member's name if another version has the top place.
        let package = lock["packages"].get(child(member.name, name)).unwrap_or(&lock["packages"][name]);
        Some((name.clone(), plain_version(&package[0].as_str()?.rsplit('@').next()?.into())))
    });
    Some(Locked { only_direct: true, ..installed(own, versions) })
}

/// The format is Bun's own, but the address of each package stands in it as plain text: `…/name/-/name-1.2.3.tgz`.
pub fn binary_bun(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let text = String::from_utf8_lossy(content);
    let versions = text.split("https://").filter_map(|address| {
        let (name, file) = address.split_once('/')?.1.split_once("/-/")?;
        let version = file.split_once(".tgz")?.0.strip_prefix(name.rsplit('/').next()?)?.strip_prefix('-')?;
        Some((name.to_owned(), version.to_owned()))
    });
    Some(Locked { omits: Some(is_peer_or_local), ..installed(&Value::Null, versions) })
}

/// The part of pnpm's lock file that copies the manifests. The long lists of packages come after it.
fn pnpm_head(content: &[u8]) -> Option<Value> {
    data::yaml(&content[..memchr::memmem::rfind(content, b"\npackages:").unwrap_or(content.len())])
}

pub fn pnpm(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let lock = pnpm_head(content)?;
    let members: Vec<String> = entries(&lock["importers"]).map(|(folder, _)| folder.clone()).collect();
    // A workspace may keep a lock file for each member instead.
    let is_shared = members.iter().any(|folder| folder != ".");
    let copy = match (member.folder, lock["importers"].get(member.folder)) {
        ("", _) => lock["importers"].get(".").unwrap_or(&lock),
        (_, Some(copy)) => copy,
        (folder, None) if member.is_new && is_shared => {
            Workspace::of_pnpm(member.evidence, member.root)?.includes(folder).then_some(&Value::Null)?
        }
        _ => return None,
    };
    let installs_peers = lock["settings"]["autoInstallPeers"] != "false"
        && text(&lock["lockfileVersion"]).parse().is_ok_and(|version: f32| version >= 9.0);
    let omits = if installs_peers {
        |it: &Requirement| it.range.starts_with("link:")
    } else {
        |it: &Requirement| it.range.starts_with("link:") || it.section == PEERS
    };
    let mut locked = Locked { only_direct: true, omits: Some(omits), members, ..Locked::default() };
    for section in NPM_SECTIONS {
        for (name, entry) in entries(&copy[section]) {
            let range = copy["specifiers"].get(name).or(entry.get("specifier")).unwrap_or(entry);
            locked.pins.insert(name.clone(), vec![text(range)]);
            locked.sections.insert(name.clone(), section);
        }
    }
    Some(locked)
}

pub fn pnpm_catalogs(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let lock = pnpm_head(content)?;
    Some(locked(Pins::Ranges, false, catalog_entries(&lock).map(|(name, entry)| (name, text(&entry["specifier"])))))
}

/// Each entry is headed by the ranges that it meets: `"a@^1", a@npm:^1.2:`. The first format is not YAML.
pub fn yarn(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let heads = str::from_utf8(content).ok()?.lines().filter(|line| !line.starts_with([' ', '#']));
    let pins = heads.filter_map(|line| line.strip_suffix(':')).flat_map(|line| line.split(", ")).flat_map(|asked| {
        let asked = asked.trim_matches('"');
        // The name ends at the first `@` that does not begin a scope.
        let at = asked.match_indices('@').map(|(at, _)| at).find(|&at| at > 0).unwrap_or_default();
        let (name, range) = (&asked[..at], asked.get(at + 1..).unwrap_or_default());
        let ranges = [range].into_iter().chain(range.strip_prefix("npm:"));
        ranges.map(move |range| (name.to_owned(), range.to_owned()))
    });
    let workspace = Workspace::of_yarn(member.evidence, member.root);
    (member.folder.is_empty() || workspace.as_ref()?.includes(member.folder)).then_some(())?;
    // Yarn 1 links one member to another, and records nothing of it.
    let members = workspace.map_or(Some(Vec::new()), |workspace| workspace.names())?;
    let pins = pins.chain(members.into_iter().map(|name| (name, String::new())));
    Some(Locked { omits: Some(is_peer_or_local), ..locked(Pins::Ranges, false, pins) })
}

fn packages(lock: &Value) -> impl Iterator<Item = &Value> {
    ["package", "packages", "packages-dev"].into_iter().filter_map(|key| lock[key].as_array()).flatten()
}

/// The `[[package]]` tables of a lock file in TOML, unparsed. Most of such a file is hashes that need no parsing.
fn tables(content: &[u8]) -> Option<impl Iterator<Item = &str>> {
    Some(str::from_utf8(content).ok()?.split("[[package]]").skip(1))
}

pub fn cargo(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let lock = data::toml(content)?;
    // A manifest without a name is that of a whole workspace.
    let is_own =
        |package: &&Value| package["source"].is_null() && (member.name.is_empty() || package["name"] == member.name);
    let own: Vec<&Value> = packages(&lock).filter(is_own).collect();
    let used = own.iter().flat_map(|package| select(package, "dependencies"));
    let used: rustc_hash::FxHashSet<&str> = used.filter_map(|(_, name)| name.as_str()?.split(' ').next()).collect();
    let direct = packages(&lock).filter(|package| package["name"].as_str().is_some_and(|name| used.contains(name)));
    let locked =
        locked(Pins::CargoVersions, true, direct.map(|package| (text(&package["name"]), text(&package["version"]))));
    let own_versions: Vec<String> = own.iter().map(|package| text(&package["version"])).collect();
    (!own.is_empty() && (member.folder.is_empty() || !member.name.is_empty()))
        .then_some(Locked { own_versions, ..locked })
}

pub fn uv(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let name = format!("name = \"{}\"", python_name(member.name));
    let named = tables(content)?.filter(|table| table.trim_start().starts_with(&name));
    let lock = data::toml(named.flat_map(|table| ["[[package]]", table]).collect::<String>().as_bytes())?;
    let own = packages(&lock).find(|it| it["source"]["registry"].is_null())?;
    let asked = ["metadata/requires-dist", "metadata/requires-dev/*"].into_iter().flat_map(|query| select(own, query));
    let pins = asked.map(|(_, it)| (text(&it["name"]), normalized(&text(&it["specifier"]))));
    Some(Locked { own_versions: vec![text(&own["version"])], ..locked(Pins::Ranges, true, pins) })
}

pub fn poetry(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let heads =
        tables(content)?.flat_map(|table| ["[[package]]", table.split("\nfiles = [").next().unwrap_or(table), "\n"]);
    let lock = data::toml(heads.collect::<String>().as_bytes())?;
    Some(locked(
        Pins::Digested,
        false,
        packages(&lock).map(|it| (python_name(&text(&it["name"])), text(&it["version"]))),
    ))
}

pub fn composer(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let lock = data::json(content)?;
    Some(locked(
        Pins::Digested,
        false,
        packages(&lock).map(|it| (text(&it["name"]).to_lowercase(), text(&it["version"]))),
    ))
}

pub fn go(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let pins = str::from_utf8(content).ok()?.lines().filter_map(|line| {
        let (name, rest) = line.split_once(' ')?;
        Some((name.to_owned(), rest.split_once("/go.mod ")?.0.to_owned()))
    });
    Some(locked(Pins::Ranges, false, pins))
}

/// The lines under `DEPENDENCIES`: `rails (~> 7.0)`, with a `!` after a gem that has its own source.
pub fn bundler(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let section = str::from_utf8(content).ok()?.lines().skip_while(|line| *line != "DEPENDENCIES").skip(1);
    let pins = section.map_while(|line| line.strip_prefix("  ")).map(|line| {
        let line = line.trim_end_matches('!');
        let (name, range) = line.split_once(' ').unwrap_or((line, ""));
        (name.to_owned(), gem_range(range))
    });
    Some(Locked { omits: Some(|gem| gem.optional), ..locked(Pins::Ranges, true, pins) })
}
