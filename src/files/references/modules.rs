//! Where programming languages find a module or a header, and how to tell the project's own from a library's.

use memchr::memmem;

use super::is_recipe;
use super::lookup::{Origin, Site, Wanted};
use crate::model::path::{ancestors, extension, file_name, folder_of, folders, is_within, join};

/// Whether the text holds a name, and not only a longer one.
fn holds_word(text: &[u8], word: &str) -> bool {
    let joins = |byte: Option<&u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    memmem::find_iter(text, word).any(|at| !joins(text[..at].last()) && !joins(text.get(at + word.len())))
}

/// `from a import b, c as d` needs `a`, and perhaps the modules `a:b` and `a:c`.
pub fn python_names(module: &str, names: &str) -> Vec<String> {
    let names = names.split('#').next().unwrap_or_default().split(',');
    let names = names.filter_map(|name| name.trim_start_matches([' ', '(']).split([' ', ')', ';']).next());
    // Classes and constants are no modules.
    let names = names.filter(|name| name.starts_with(|c: char| c.is_lowercase() || c == '_'));
    [module.to_owned()].into_iter().chain(names.map(|name| format!("{module}:{name}"))).collect()
}

const PYTHON: &[&str] = &[".py", "/__init__.py", "", ".pyi", ".pyx", ".c", ".cpp", ".so"];

pub fn python(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let (module, name) = target.split_once(':').map_or((target, None), |(module, name)| (module, Some(name)));
    let path = module.trim_start_matches('.').replace('.', "/");
    let has = |folder: &str, name: &str| join(folder, name).is_some_and(|path| site.tree.has(&path));
    let (roots, is_local) = match module.len() - path.len() {
        0 => {
            let mut roots = site.around(&["", "src", "lib"]);
            roots.retain(|root| site.tree.has_folder(root) && !has(root, "__init__.py"));
            let top = path.split('/').next()?;
            if path != top && roots.iter().any(|root| has(root, &format!("{top}.py"))) {
                return None;
            }
            // A folder may be named after the library that it sets up, so it must be a package or hold more of the path.
            let holds = |root: &String| {
                has(root, &format!("{top}/__init__.py"))
                    || folder_of(&path).contains('/') && has(root, folder_of(&path))
            };
            roots.sort_by_cached_key(|root| !holds(root));
            let is_local = roots.first().is_some_and(|root| holds(root) && is_on_python_path(site, root, top));
            (roots, is_local)
        }
        dots => (vec![ancestors(site.path).nth(dots - 1)?.to_owned()], true),
    };
    let Some(name) = name else {
        let wanted = Wanted::new(roots, &path, PYTHON)?.local_if(is_local);
        return Some(if is_local && !module.starts_with('.') {
            wanted.or_anywhere(&format!("{path}.py"))
        } else {
            wanted
        });
    };
    // The name is a module only if the package does not define it, and has no way to make it up.
    let package = roots.iter().filter_map(|root| join(root, &path)).find(|package| site.tree.has_folder(package))?;
    let wanted = Wanted::new([&package], name, PYTHON)?.local_if(is_local);
    let init = join(&package, "__init__.py").filter(|init| init != site.path && !site.tree.has(&wanted.paths[0]));
    let defines = |init: &[u8]| {
        [name, "import *", "__getattr__", "globals", "__path__", "modules"].iter().any(|word| holds_word(init, word))
    };
    let is_defined = init.and_then(|init| site.tree.read(&init)).is_some_and(|init| defines(&init));
    (!is_defined && !site.tree.has(&format!("{package}.py"))).then_some(wanted)
}

/// Whether there is a sign that Python looks for the package `top` in a folder: the folder is the root of a project
/// or of its sources, or the package refers to itself. Elsewhere a package may only share a library's name.
fn is_on_python_path(site: &Site<'_>, root: &str, top: &str) -> bool {
    matches!(file_name(root), "" | "src" | "lib")
        || is_within(site.path, &format!("{root}/{top}")) && !file_name(root).starts_with("test")
        || site.tree.list(root).has(|name| is_recipe(name) || name == "requirements.txt")
}

/// Any file may be the root of a crate, so both places count.
pub fn rust(site: &Site<'_>, name: &str) -> Option<Wanted> {
    let (own, name) = (site.path.strip_suffix(".rs")?, name.trim_start_matches("r#"));
    let is_root = matches!(file_name(own), "mod" | "lib" | "main" | "build")
        || matches!(file_name(site.folder()), "bin" | "tests" | "examples" | "benches");
    let folders = if is_root { [site.folder(), own] } else { [own, site.folder()] };
    Wanted::new(folders, name, &[".rs", "/mod.rs"])
}

pub fn go(site: &Site<'_>, import: &str) -> Option<Wanted> {
    let manifest = import.contains('/').then(|| site.tree.nearest(site.path, "go.mod"))??;
    let modules = site.memory.go_modules.get_or(site.tree.entry(&manifest)?.id, || {
        go_modules(&site.tree.read(&manifest).unwrap_or_default()).unwrap_or_default().into()
    });
    let inside = |module: &String| import.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let (own, others) = modules.split_first()?;
    let package = inside(own)?.strip_prefix('/').filter(|_| others.iter().all(|other| inside(other).is_none()))?;
    let wanted = Wanted::new([folder_of(&manifest)], package, &["", &format!("/{}.go", file_name(package))])?;
    // A workspace may supply any part of the path as a module of its own.
    Some(wanted.local_if(site.tree.nearest(site.path, "go.work").is_none()))
}

/// The patterns of a `//go:embed` line.
pub fn embedded_files(first: &str, rest: &str) -> Vec<String> {
    // A quoted pattern may hold spaces.
    let patterns = [first].into_iter().chain(rest.split_whitespace()).take_while(|it| !it.starts_with(['"', '`', '/']));
    patterns.map(|pattern| pattern.trim_start_matches("all:").to_owned()).collect()
}

/// The path of a Go module, and then those of the other modules that it uses and whose paths lie inside its own.
fn go_modules(manifest: &[u8]) -> Option<Vec<String>> {
    let text = str::from_utf8(manifest).ok()?.trim_start_matches('\u{feff}');
    let own = text.lines().find_map(|line| line.strip_prefix("module ")?.split_whitespace().next())?;
    let inner = text.split_whitespace().filter(|word| word.len() > own.len() && word.starts_with(own));
    Some([own].into_iter().chain(inner).map(str::to_owned).collect())
}

/// A class of the project, which is one whose package begins as the importer's folders do.
pub fn jvm(site: &Site<'_>, import: &str) -> Option<Wanted> {
    let names: Vec<&str> = import.split('.').collect();
    let class = names.iter().position(|name| name.starts_with(char::is_uppercase))?;
    // The first name is a domain such as `com`, unless it is longer than any.
    let owner = names[..class].get(..if names[0].len() > 3 { 1 } else { 2 })?.join("/");
    let root = &site.path[..format!("/{}", site.path).rfind(&format!("/{owner}/")).filter(|_| owner != "java")?];
    let (path, own) = (names[..=class].join("/"), format!(".{}", extension(site.path)));
    let endings = [own.as_str(), ".java", ".kt", ".scala", ".groovy"];
    let wanted = Wanted::new([root], &path, &endings)?;
    let wanted = endings.iter().fold(wanted, |wanted, ending| wanted.or_anywhere(&format!("{path}{ending}")));
    if site.tree.has(&wanted.paths[0]) || site.tree.find_ending(&wanted.ends[0]).is_some() {
        return Some(wanted);
    }
    // Other languages than Java let any file of a package declare the class.
    let declares = |content: &[u8]| {
        let kinds = ["class", "object", "interface", "trait", "type", "typealias", "enum", "fun", "val"];
        kinds.iter().any(|kind| holds_word(content, &format!("{kind} {}", names[class])))
    };
    let mut is_only_java = own == ".java";
    for (package, _) in site.tree.ending_in(folder_of(&path)) {
        let listing = site.tree.list(package);
        let others =
            listing.items().map(|item| item.name()).filter(|name| matches!(extension(name), "kt" | "scala" | "groovy"));
        let others =
            others.inspect(|_| is_only_java = false).filter(|name| name.split('.').next() != Some(names[class]));
        if others.filter_map(|name| site.tree.read(&join(package, &name)?)).any(|content| declares(&content)) {
            return None;
        }
    }
    // Only Java must keep a class in the file of its name, under a root of sources.
    let is_bound = is_only_java && matches!(file_name(root.trim_end_matches('/')), "java" | "src" | "test" | "");
    Some(Wanted { origin: if is_bound { Origin::LikeItsFolder } else { Origin::Unknown }, ..wanted })
}

const RUBY: &[&str] = &[".rb", "", ".so", ".bundle"];

pub fn ruby_relative(site: &Site<'_>, target: &str) -> Option<Wanted> {
    Some(Wanted::new([site.folder()], target, RUBY)?.only_files())
}

/// A gem keeps its own files in `lib/NAME/`, beside `lib/NAME.rb`.
pub fn ruby(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let (mut roots, top) = (site.around(&["lib", "test", "spec"]), target.split('/').next()?);
    roots.retain(|root| site.tree.has_folder(root) && !target.starts_with('.'));
    let is_gem = |root: &String| {
        [format!("{top}.rb"), top.to_owned()].iter().all(|name| site.tree.has(&format!("{root}/{name}")))
    };
    roots.sort_by_key(|root| !is_gem(root));
    let is_local = roots.first().is_some_and(is_gem);
    let wanted = Wanted::new(roots, target, RUBY)?.only_files().local_if(is_local);
    Some(if is_local { wanted.or_anywhere(&format!("{target}.rb")) } else { wanted })
}

/// Libraries' headers are written in quotes too.
pub fn header(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let mut wanted = Wanted::new(site.around(&["", "include", "inc", "src"]), target, &[""])?.or_anywhere(target);
    if !site.tree.has(&wanted.paths[0]) {
        wanted.paths.sort_by_cached_key(|path| !site.tree.has_folder(folder_of(path)));
    }
    let origin = match (target.starts_with('.'), target.contains('/')) {
        (true, _) => Origin::Local,
        _ if !extension(target).starts_with('h') => Origin::Unknown,
        (_, true) => Origin::LikeItsFolder,
        _ => Origin::LikeItsNeighbours,
    };
    Some(Wanted { origin, ..wanted })
}

/// A library includes its own headers as its users do, from a folder of its name under `include/`.
pub fn public_header(site: &Site<'_>, target: &str) -> Option<Wanted> {
    let top =
        folders(target).last().filter(|top| !matches!(*top, "sys" | "linux" | "asm" | "net" | "netinet" | "arpa"))?;
    let mut roots = site.around(&["include", "inc"]);
    roots.retain(|root| site.tree.has_folder(&format!("{root}/{top}")));
    Some(Wanted::new(roots, target, &[""])?.or_anywhere(target))
}
