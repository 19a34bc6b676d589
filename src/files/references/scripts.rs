//! Where JavaScript and TypeScript find a module, path aliases included.

use std::rc::Rc;

use super::locate;
use super::lookup::{Site, Wanted};
use crate::files::data;
use crate::model::path::{ancestors, child, extension, file_name, folder_of, join};

/// What a bundler or a runtime may add to a path.
const ENDINGS: &[&str] = &[
    "",
    ".ts",
    ".tsx",
    ".js",
    ".jsx",
    "/index.ts",
    "/index.tsx",
    "/index.js",
    "/index.jsx",
    ".mjs",
    ".cjs",
    ".mts",
    ".cts",
    ".vue",
    ".svelte",
    ".json",
    ".d.ts",
    ".coffee",
    ".node",
    ".css",
    ".scss",
    ".mdx",
    "/index.mjs",
    "/index.cjs",
    "/index.mts",
    "/index.vue",
    "/index.json",
    "/index.d.ts",
    "/index.coffee",
    "/package.json",
];
/// TypeScript imports `a.ts` as `a.js`.
const COMPILED: &[&str] = &["js", "jsx", "mjs", "cjs"];
/// In a name such as `Button.test.tsx`, the parts that mark a file about the module, and not a form of it.
const COMPANIONS: &[&str] = &["test", "spec", "stories", "story", "styles", "types"];
/// The files that may declare aliases.
const SETTINGS: &[&str] = &["tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"];
/// Files that extend one another. More than this is a loop.
const MOST_EXTENDED: usize = 5;

/// What one `tsconfig.json` says of paths.
#[derive(Default)]
pub struct Aliases {
    /// The files in the repository that it extends. Later ones override earlier ones.
    extends: Vec<String>,
    /// Whether it lets a relative path lead to another folder or name.
    redirects: bool,
    base: Option<String>,
    /// Each pattern, such as `@/*`, with what it stands for.
    paths: Vec<(String, Vec<String>)>,
}

impl Aliases {
    fn read(site: &Site<'_>, path: &str) -> Option<Rc<Self>> {
        Some(site.memory.aliases.get_or(site.tree.entry(path)?.id, || {
            let settings = site.tree.read(path).and_then(|content| data::json(&content)).unwrap_or_default();
            let (options, text) =
                (&settings["compilerOptions"], |value: &serde_json::Value| value.as_str().map(str::to_owned));
            let paths = data::entries(&options["paths"]).map(|(alias, places)| {
                (alias.clone(), places.as_array().into_iter().flatten().filter_map(text).collect())
            });
            let extends = data::select(&settings, "extends").into_iter().filter_map(|(_, parent)| text(parent));
            Rc::new(Self {
                extends: extends.filter(|parent| parent.starts_with('.')).collect(),
                redirects: ["rootDirs", "moduleSuffixes"].iter().any(|key| !options[key].is_null()),
                base: text(&options["baseUrl"]),
                paths: paths.collect(),
            })
        }))
    }

    /// The longest pattern that fits a name, and the paths that the name then stands for.
    fn expand(&self, name: &str) -> Option<(&str, Vec<String>)> {
        let fits = self.paths.iter().filter_map(|(alias, places)| match alias.split_once('*') {
            Some((start, end)) => Some((alias, name.strip_prefix(start)?.strip_suffix(end)?, places)),
            None => (alias == name).then_some((alias, "", places)),
        });
        let (alias, star, places) = fits.min_by_key(|(_, star, _)| star.len())?;
        Some((alias, places.iter().map(|place| place.replace('*', star)).collect()))
    }
}

/// A style sheet exports nothing, so `Button.css` does not stand in for `Button.js`.
pub fn module_with_exports(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let mut wanted = module(site, target)?;
    wanted.paths.retain(|path| target.contains("css") || !matches!(extension(path), "css" | "scss"));
    Some(wanted).filter(|wanted| !wanted.paths.is_empty())
}

pub fn module(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let target = target.split('?').next().filter(|target| !target.contains(['!', '+']))?;
    let is_relative = matches!(target.split('/').next(), Some("." | ".."));
    let places = if is_relative { vec![join(site.folder(), target)?] } else { aliased(site, target)? };
    let (written, own) = (extension(target), extension(site.path));
    // Nearly every import resolves to one of the likeliest paths, and then the others need not be spelled out.
    if let ([place], "", "ts" | "tsx" | "js" | "jsx") = (&places[..], written, own) {
        let likeliest = Wanted::new([""], place, &["", &format!(".{own}"), ".ts", ".tsx", ".js", ".jsx"])?.only_files();
        if let Some(path) = locate(site.tree, &likeliest) {
            return Some(Wanted { paths: vec![path], ..likeliest });
        }
    }
    let (mut wanted, mut sources) = (Wanted::default().only_files(), Vec::new());
    for place in &places {
        wanted.paths.extend(Wanted::new([""], place, ENDINGS)?.paths);
        if COMPILED.contains(&extension(place)) {
            sources.extend(Wanted::new([""], place.rsplit_once('.')?.0, ENDINGS)?.paths);
        }
    }
    wanted.paths.append(&mut sources);
    // The name as it is written comes first, and then the one in the importer's own language.
    let is_source = COMPILED.contains(&written) && own.contains("ts");
    let likeliest = if is_source {
        "ts"
    } else if written.is_empty() {
        own
    } else {
        written
    };
    let twice = format!(".{written}.");
    wanted.paths.sort_by_cached_key(|path| {
        let is_unlikely = extension(path) != likeliest || path.contains(&twice) || path.contains("/index.");
        (!written.is_empty() || !extension(path).is_empty(), is_unlikely)
    });
    if locate(site.tree, &wanted).is_some() {
        return Some(wanted);
    }
    wanted.paths.extend(places.iter().flat_map(|place| variants(site, place)));
    let is_redirected = settings(site).iter().flat_map(|path| extended(site, path)).any(|(it, _)| it.redirects);
    Some(wanted.local_if(!is_redirected))
}

/// The scripts that a tool may choose for a path, such as `a.ios.tsx`, `a.d.mts` or `a/index.web.js` for `a`.
fn variants(site: &Site<'_>, place: &str) -> Vec<String> {
    let stem = place.rsplit_once('.').filter(|(_, end)| COMPILED.contains(end)).map_or(place, |(stem, _)| stem);
    let mut found = Vec::new();
    for (folder, stem) in [(folder_of(stem), file_name(stem)), (stem, "index")] {
        let is_variant = |name: &str| {
            let (kind, end) = name.strip_prefix(stem)?.strip_prefix('.')?.rsplit_once('.')?;
            let is_script = COMPILED.contains(&end.replace('t', "j").as_str());
            Some(is_script && !kind.split('.').any(|part| COMPANIONS.contains(&part)))
        };
        let listing = site.tree.list(folder);
        let names = listing.items().map(|item| item.name()).filter(|name| is_variant(name) == Some(true));
        found.extend(names.map(|name| child(folder, &name)).filter(|path| path != site.path));
    }
    found
}

/// The files of settings in the nearest folder that has any.
fn settings(site: &Site<'_>) -> Vec<String> {
    let paths_in = |folder| SETTINGS.iter().map(|name| child(folder, name)).filter(|it| site.tree.has(it)).collect();
    ancestors(site.path).map(paths_in).find(|paths: &Vec<String>| !paths.is_empty()).unwrap_or_default()
}

/// A file of settings and those that it extends, each with its path. Earlier ones override later ones.
fn extended(site: &Site<'_>, path: &str) -> Vec<(Rc<Aliases>, String)> {
    let (mut chain, mut waiting) = (Vec::new(), vec![path.to_owned()]);
    while let Some(path) = waiting.pop().filter(|_| chain.len() < MOST_EXTENDED) {
        let Some(aliases) = Aliases::read(site, &path) else { continue };
        let parents = aliases.extends.iter().map(|parent| format!("{}.json", parent.trim_end_matches(".json")));
        waiting.extend(parents.filter_map(|parent| join(folder_of(&path), &parent)));
        chain.push((aliases, path));
    }
    chain
}

/// Where a name that is no relative path leads; `None` for a package.
fn aliased(site: &Site<'_>, name: &str) -> Option<Vec<String>> {
    if let Some(rest) = name.strip_prefix("$lib/") {
        return Some(vec![join(
            folder_of(&site.tree.nearest(site.path, "package.json")?),
            &format!("src/lib/{rest}"),
        )?]);
    }
    settings(site).iter().find_map(|own| {
        let chain = extended(site, own);
        let resolve = |start: &str, place: &str| match place.strip_prefix("${configDir}") {
            Some(place) => join(folder_of(own), place),
            None => join(start, place),
        };
        let base = chain.iter().find_map(|(aliases, path)| resolve(folder_of(path), aliases.base.as_ref()?));
        let declared = chain.iter().find(|(aliases, _)| !aliases.paths.is_empty());
        let by_alias = declared.and_then(|(aliases, path)| {
            let (start, (alias, places)) = (base.as_deref().unwrap_or(folder_of(path)), aliases.expand(name)?);
            Some((alias, places.iter().map(|place| resolve(start, place)).collect::<Option<Vec<_>>>()?))
        });
        let (alias, places) = by_alias.or_else(|| Some(("", vec![join(base.as_ref()?, name)?])))?;
        // No package has the name of such an alias. Any other must lead to a folder that exists, and be no package's.
        let is_sigil = alias.starts_with("@/") || alias.starts_with(['~', '#']);
        let is_ours = |place: &String| name.contains('/') && site.tree.has_folder(folder_of(place));
        (is_sigil || places.iter().any(is_ours) && !is_dependency(site, name)).then_some(places)
    })
}

fn is_dependency(site: &Site<'_>, name: &str) -> bool {
    let package: Vec<&str> = name.split('/').take(if name.starts_with('@') { 2 } else { 1 }).collect();
    let manifest = site.tree.nearest(site.path, "package.json").and_then(|path| site.tree.read(&path));
    manifest.is_some_and(|it| memchr::memmem::find(&it, format!("\"{}\":", package.join("/")).as_bytes()).is_some())
}
