//! What each kind of manifest asks for.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::ranges::{gem_range, normalized};
use super::{Asked, Requirement};
use crate::files::data::{self, entries, select};

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A package with its name and version, and these requirements.
fn asked(package: &Value, requirements: impl Iterator<Item = Requirement>) -> Option<Asked> {
    let version = package["version"].as_str().map(str::to_owned);
    Some(Asked { name: text(&package["name"]), version, requirements: requirements.collect() })
}

pub const PEERS: &str = "peerDependencies";
/// Of two sections that name the same package, the later one counts.
pub const NPM_SECTIONS: [&str; 4] = [PEERS, "devDependencies", "dependencies", "optionalDependencies"];

pub fn npm(content: &[u8]) -> Option<Asked> {
    let (manifest, mut by_name) = (data::json(content)?, FxHashMap::default());
    for section in NPM_SECTIONS {
        for (name, range) in entries(&manifest[section]) {
            let optional = section == PEERS && manifest["peerDependenciesMeta"][name]["optional"] == true;
            by_name.insert(name, Requirement { section, ..Requirement::new(name, text(range), optional) });
        }
    }
    asked(&manifest, by_name.into_values())
}

/// The entries of pnpm's catalogs, each with its name and its range or record. The lock file has the same layout.
pub fn catalog_entries(file: &Value) -> impl Iterator<Item = (String, &Value)> {
    let named = entries(&file["catalogs"]).map(|(catalog, packages)| (catalog.as_str(), packages));
    named.chain([("default", &file["catalog"])]).flat_map(|(catalog, packages)| {
        entries(packages).map(move |(name, entry)| (format!("{name} (catalog {catalog})"), entry))
    })
}

/// An entry of a catalog is locked only once a member uses it.
pub fn pnpm_catalogs(content: &[u8]) -> Option<Asked> {
    let workspace = data::yaml(content)?;
    // An alias of YAML has no text.
    let ranges = catalog_entries(&workspace).filter_map(|(name, range)| Some((name, range.as_str()?)));
    asked(&Value::Null, ranges.map(|(name, range)| Requirement::new(name, range, true)))
}

pub fn composer(content: &[u8]) -> Option<Asked> {
    let manifest = data::json(content)?;
    // `php` and its extensions have no vendor, and are no packages.
    let all = ["require", "require-dev"].iter().flat_map(|section| entries(&manifest[section]));
    asked(&manifest, all.map(|(name, range)| Requirement::new(name.to_lowercase(), text(range), !name.contains('/'))))
}

pub fn cargo(content: &[u8]) -> Option<Asked> {
    let manifest = data::toml(content)?;
    let owners = [&manifest].into_iter().chain(entries(&manifest["target"]).map(|(_, target)| target));
    let own = owners
        .flat_map(|owner| ["dependencies", "dev-dependencies", "build-dependencies"].map(|it| (&owner[it], false)));
    // What a workspace offers is locked only once a member uses it.
    let requirements = own.chain([(&manifest["workspace"]["dependencies"], true)]).flat_map(|(table, optional)| {
        entries(table).map(move |(key, value)| {
            let range = text(value.get("version").unwrap_or(value));
            Requirement::new(value["package"].as_str().unwrap_or(key), range, optional)
        })
    });
    let mut asked = asked(&manifest["package"], requirements)?;
    asked.version = asked.version.or(manifest["workspace"]["package"]["version"].as_str().map(str::to_owned));
    Some(asked)
}

/// A Python package's name as its index spells it.
pub fn python_name(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// The requirements of a `pyproject.toml` that are written as `name[extra]>=1; marker`.
fn python_requirements(manifest: &Value) -> impl Iterator<Item = Requirement> {
    let lists =
        ["project/dependencies", "project/optional-dependencies/*", "dependency-groups/*", "tool/uv/dev-dependencies"];
    let lines = lists.into_iter().flat_map(|query| select(manifest, query)).filter_map(|(_, line)| line.as_str());
    lines.map(|line| python_requirement(line, manifest["project"]["name"].as_str().unwrap_or_default()))
}

fn python_requirement(line: &str, project: &str) -> Requirement {
    let line = line.split([';', '@']).next().unwrap_or_default().trim();
    let (name, rest) =
        line.split_at(line.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(line.len()));
    let name = python_name(name);
    let optional = name == python_name(project);
    Requirement::new(name, normalized(rest.rsplit(']').next().unwrap_or_default()), optional)
}

/// A `requirements.txt`, less its options and addresses.
pub fn pip(content: &[u8]) -> Option<Asked> {
    let lines = str::from_utf8(content).ok()?.trim_start_matches('\u{feff}').lines();
    let lines = lines.filter_map(|line| line.split(['#', '\\']).next()?.split(" -").next());
    let named = lines.filter(|line| line.starts_with(char::is_alphanumeric) && !line.contains(':'));
    asked(&Value::Null, named.map(|line| python_requirement(line, "")))
}

pub fn python(content: &[u8]) -> Option<Asked> {
    let manifest = data::toml(content)?;
    asked(&manifest["project"], python_requirements(&manifest))
}

pub fn poetry(content: &[u8]) -> Option<Asked> {
    let manifest = data::toml(content)?;
    let tables = ["tool/poetry/dependencies", "tool/poetry/dev-dependencies", "tool/poetry/group/*/dependencies"];
    let own = tables.into_iter().flat_map(|query| select(&manifest, query)).flat_map(|(_, table)| entries(table));
    let own = own.map(|(name, value)| {
        Requirement::new(python_name(name), text(value.get("version").unwrap_or(value)), name == "python")
    });
    asked(&Value::Null, own.chain(python_requirements(&manifest)))
}

pub fn go(content: &[u8]) -> Option<Asked> {
    let text = str::from_utf8(content).ok()?;
    let (mut block, mut required, mut replaced) = ("", Vec::new(), FxHashSet::default());
    for line in text.lines() {
        let words: Vec<&str> = line.split("//").next()?.split_whitespace().collect();
        match (block, &words[..]) {
            (_, [verb, "("]) => block = verb,
            (_, [")"]) => block = "",
            ("require", [name, version]) | ("", ["require", name, version]) => required.push((*name, *version)),
            ("replace", [name, ..]) | ("", ["replace", name, ..]) => _ = replaced.insert(*name),
            _ => {}
        }
    }
    let summed = required.into_iter().filter(|(name, _)| !replaced.contains(name));
    asked(&Value::Null, summed.map(|(name, version)| Requirement::new(name, version, false)))
}

/// The blocks of a Gemfile whose gems are all locked.
const GEM_BLOCKS: &[&str] = &["group", "platform", "platforms", "source", "git", "github", "path"];

/// The `gem` lines of a Gemfile. It is a program, so a gem is optional unless its line is sure to run as it is written.
pub fn bundler(content: &[u8]) -> Option<Asked> {
    // The lines that the current one is indented under: the indent of each, and whether it always runs its block.
    let mut heads: Vec<(usize, bool)> = Vec::new();
    let requirement = |line: &str| {
        let line = line.split('#').next()?.trim_end();
        let code = Some(line.trim_start()).filter(|code| !code.is_empty())?;
        let (indent, (word, arguments)) = (line.len() - code.len(), code.split_once([' ', '(']).unwrap_or((code, "")));
        heads.truncate(heads.partition_point(|&(head, _)| head < indent));
        let always_runs =
            heads.last().is_none_or(|&(_, runs)| runs) && !code.contains(" if ") && !code.contains(" unless ");
        heads.push((indent, always_runs && GEM_BLOCKS.contains(&word)));
        let mut arguments = arguments.trim_end_matches(')').split(',').map(str::trim).filter(|_| word == "gem");
        let name = arguments.next()?.strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
        let bounds: Vec<&str> = arguments.take_while(|it| !it.contains(':')).collect();
        let is_literal = bounds.iter().all(|it| it.starts_with(['"', '\'']) && it.ends_with(['"', '\'']));
        Some(Requirement::new(name, gem_range(&bounds.join(",")), !(always_runs && is_literal)))
    };
    asked(&Value::Null, str::from_utf8(content).ok()?.lines().filter_map(requirement))
}
