//! What each kind of lock file records for one manifest.

use serde_json::Value;

use super::manifests::{NPM_SECTIONS, gem_range, python_name, sorted_range, text};
use super::{Locked, Member, Pins};
use crate::source::data::{self, entries, select};

fn locked(kind: Pins, only_direct: bool, pins: impl Iterator<Item = (String, String)>) -> Locked {
    let mut locked = Locked { kind, only_direct, ..Locked::default() };
    pins.for_each(|(name, pin)| locked.pins.entry(name).or_default().push(pin));
    locked
}

/// A copy of the sections of a `package.json`. pnpm has each range under `specifier`.
fn copied_sections(copy: &Value) -> Locked {
    let pins = NPM_SECTIONS.iter().flat_map(|section| entries(&copy[section]));
    let range =
        |name: &str, value: &Value| text(copy["specifiers"].get(name).or(value.get("specifier")).unwrap_or(value));
    locked(Pins::Ranges, true, pins.map(|(name, value)| (name.clone(), range(name, value))))
}

pub fn npm(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    let lock: Value = serde_json::from_slice(content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content)).ok()?;
    let (own, locked) = match lock.get("packages") {
        Some(packages) => (&packages[member.folder], copied_sections(packages.get(member.folder)?)),
        // The first format has no copy of the manifest.
        None if member.folder.is_empty() => {
            let names = entries(&lock["dependencies"]).map(|(name, _)| (name.clone(), String::new()));
            (&lock, locked(Pins::Ranges, false, names))
        }
        None => return None,
    };
    Some(Locked { own_versions: vec![text(&own["version"])], ..locked })
}

pub fn pnpm(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    // The long lists of packages come after the copies of the manifests.
    let lock = data::yaml(&content[..memchr::memmem::rfind(content, b"\npackages:").unwrap_or(content.len())])?;
    let copy = match member.folder {
        "" => lock["importers"].get(".").unwrap_or(&lock),
        folder => lock["importers"].get(folder)?,
    };
    Some(copied_sections(copy))
}

pub fn bun(content: &[u8], member: &Member<'_>) -> Option<Locked> {
    Some(copied_sections(data::json(content)?["workspaces"].get(member.folder)?))
}

/// The format is Bun's own, but names stand in it as plain text, and so do the addresses that hold them.
pub fn binary_bun(content: &[u8], _: &Member<'_>) -> Option<Locked> {
    let text = String::from_utf8_lossy(content);
    let names = text.split("https://").filter_map(|address| address.split_once('/')?.1.split_once("/-/"));
    Some(locked(Pins::Digested, false, names.map(|(name, _)| (name.to_owned(), "the old range".to_owned()))))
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
    let locked = locked(Pins::Ranges, false, pins);
    // Only the later formats list the members of a workspace; the first is taken at its word by what it holds.
    let lists_members = locked.pins.values().flatten().any(|range| range.starts_with("workspace:"));
    (member.folder.is_empty() || !lists_members || locked.pins.contains_key(member.name)).then_some(locked)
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
        locked(Pins::Versions, true, direct.map(|package| (text(&package["name"]), text(&package["version"]))));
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
    let pins = asked.map(|(_, it)| (text(&it["name"]), sorted_range(&text(&it["specifier"]))));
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
    Some(locked(Pins::Ranges, true, pins))
}
