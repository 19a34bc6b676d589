//! Where JavaScript and TypeScript find a module, path aliases included.

use std::rc::Rc;

use super::locate;
use super::lookup::{Site, Wanted};
use crate::model::path::{ancestors, extension, folder_of, join};
use crate::source::data;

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
    ".web.js",
    ".web.ts",
    ".web.tsx",
    ".ios.js",
    ".ios.ts",
    ".ios.tsx",
    ".native.js",
    ".native.ts",
    ".native.tsx",
    "/index.mjs",
    "/index.cjs",
    "/index.mts",
    "/index.vue",
    "/index.json",
    "/index.d.ts",
    "/index.coffee",
    "/index.web.tsx",
    "/index.native.tsx",
    "/package.json",
];
/// TypeScript imports `a.ts` as `a.js`.
const COMPILED: &[&str] = &["js", "jsx", "mjs", "cjs"];
/// The files that may declare aliases.
const SETTINGS: &[&str] = &["tsconfig.json", "jsconfig.json", "tsconfig.app.json", "tsconfig.base.json"];
/// Files that extend one another. More than this is a loop.
const MOST_EXTENDED: usize = 5;

/// What one `tsconfig.json` says of paths.
#[derive(Default)]
pub struct Aliases {
    extends: Option<String>,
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
            Rc::new(Self {
                extends: text(&settings["extends"]),
                base: text(&options["baseUrl"]),
                paths: paths.collect(),
            })
        }))
    }

    /// The paths that a name stands for by the longest pattern that fits it.
    fn expand(&self, name: &str) -> Option<Vec<String>> {
        let fits = self.paths.iter().filter_map(|(alias, places)| match alias.split_once('*') {
            Some((start, end)) => Some((name.strip_prefix(start)?.strip_suffix(end)?, places)),
            None => (alias == name).then_some(("", places)),
        });
        let (star, places) = fits.min_by_key(|(star, _)| star.len())?;
        Some(places.iter().map(|place| place.replace('*', star)).collect())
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
    // Nearly every import is met by one of the likeliest paths, and then the others need not be spelled out.
    if let ([place], "", "ts" | "tsx" | "js" | "jsx") = (&places[..], written, own) {
        let likeliest = Wanted::new([""], place, &["", &format!(".{own}"), ".ts", ".tsx", ".js", ".jsx"])?.only_files();
        if let Some(path) = locate(site.tree, &likeliest) {
            return Some(Wanted { paths: vec![path], ..likeliest });
        }
    }
    let (mut wanted, mut sources) = (Wanted::default().only_files(), Vec::new());
    for place in places {
        wanted.paths.extend(Wanted::new([""], &place, ENDINGS)?.paths);
        if COMPILED.contains(&extension(&place)) {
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
    Some(wanted)
}

/// Where a name that is no relative path leads; `None` for a package.
fn aliased(site: &Site<'_>, name: &str) -> Option<Vec<String>> {
    if let Some(rest) = name.strip_prefix("$lib/") {
        return Some(vec![join(
            folder_of(&site.tree.nearest(site.path, "package.json")?),
            &format!("src/lib/{rest}"),
        )?]);
    }
    let settings_in =
        |folder| SETTINGS.iter().filter_map(move |name| join(folder, name)).filter(|path| site.tree.has(path));
    let nearest = ancestors(site.path).find(|folder| settings_in(folder).next().is_some())?;
    let extended = |path: &String| {
        let parent = Aliases::read(site, path)?.extends.clone().filter(|parent| parent.starts_with('.'))?;
        join(folder_of(path), &format!("{}.json", parent.trim_end_matches(".json")))
    };
    let chain = |path| std::iter::successors(Some(path), extended).take(MOST_EXTENDED);
    settings_in(nearest).find_map(|path| {
        let chain: Vec<_> = chain(path).filter_map(|path| Some((Aliases::read(site, &path)?, path))).collect();
        let base = chain.iter().find_map(|(aliases, path)| join(folder_of(path), aliases.base.as_ref()?));
        let declared = chain.iter().find(|(aliases, _)| !aliases.paths.is_empty());
        let by_alias = declared.and_then(|(aliases, path)| {
            let start = base.as_deref().unwrap_or(folder_of(path));
            aliases.expand(name)?.iter().map(|place| join(start, place)).collect::<Option<Vec<_>>>()
        });
        let places = by_alias.or_else(|| Some(vec![join(base.as_ref()?, name)?]))?;
        // No package has such a name. Any other must lead to a folder that exists, and be no package's.
        let is_sigil = name.starts_with("@/") || name.starts_with(['~', '#']);
        let is_ours = |place: &String| name.contains('/') && site.tree.has_folder(folder_of(place));
        (is_sigil || places.iter().any(is_ours) && !is_dependency(site, name)).then_some(places)
    })
}

fn is_dependency(site: &Site<'_>, name: &str) -> bool {
    let package: Vec<&str> = name.split('/').take(if name.starts_with('@') { 2 } else { 1 }).collect();
    let manifest = site.tree.nearest(site.path, "package.json").and_then(|path| site.tree.read(&path));
    manifest.is_some_and(|it| memchr::memmem::find(&it, format!("\"{}\":", package.join("/")).as_bytes()).is_some())
}
