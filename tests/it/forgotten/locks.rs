//! Each package manager: a lock file that moves with its manifest, and then is left behind.

use crate::support::{Repo, raised};

/// A file: its name, its text with `…` for the packages, how one is written, and what parts them.
/// In a package `N` is its name and `V` its major version.
type Template = (&'static str, &'static str, &'static str, &'static str);

const PACKAGE_JSON: Template = ("package.json", r#"{"name": "app", "dependencies": {…}}"#, r#""N": "^V.0.0""#, ",");
const MEMBER: Template = ("web/package.json", PACKAGE_JSON.1, PACKAGE_JSON.2, ",");
const PYPROJECT: Template =
    ("pyproject.toml", "[project]\nname = \"My_App\"\ndependencies = […]", r#""N[x] >= V""#, ",");

#[rustfmt::skip]
const MANAGERS: &[(Template, Template)] = &[
    (PACKAGE_JSON, ("package-lock.json", r#"{"packages": {"": {"dependencies": {…}}}}"#, r#""N": "^V.0.0""#, ",")),
    (MEMBER, ("package-lock.json", r#"{"packages": {"web": {"dependencies": {…}}}}"#, r#""N": "^V.0.0""#, ",")),
    (MEMBER, ("pnpm-lock.yaml", "importers:\n  web:\n    dependencies:\n…", "      N:\n        specifier: ^V.0.0\n", "")),
    (PACKAGE_JSON, ("yarn.lock", "# yarn lockfile v1\n…", "N@^V.0.0, N@~V.1:\n  version \"V.1.0\"\n", "\n")),
    (PACKAGE_JSON, ("yarn.lock", "__metadata:\n  version: 8\n…", "\"N@npm:^V.0.0\":\n  version: V.1.0\n", "\n")),
    (PACKAGE_JSON, ("bun.lock", r#"{"workspaces": {"": {"dependencies": {…,},},},}"#, r#""N": "^V.0.0""#, ",")),
    (PACKAGE_JSON, ("bun.lockb", "\0\0…", "https://packages.example/N/-/N-V.0.0.tgz\0", "")),
    (("Cargo.toml", "[package]\nname = \"app\"\n[dependencies]\n…", "N = { version = \"V\" }", "\n"),
     ("Cargo.lock", "[[package]]\nname = \"app\"\ndependencies = [\"ant\", \"bee\", \"cat\"]\n…", "[[package]]\nname = \"N\"\nversion = \"V.4.0\"\nsource = \"r\"\n", "")),
    (PYPROJECT, ("uv.lock", "[[package]]\nname = \"my-app\"\n[package.metadata]\nrequires-dist = […]", r#"{ name = "N", specifier = ">=V" }"#, ",")),
    (("pyproject.toml", "[tool.poetry.dependencies]\npython = \"^3\"\n…", "N = \"^V\"", "\n"),
     ("poetry.lock", "…", "[[package]]\nname = \"N\"\nversion = \"V.0\"\n", "")),
    (("go.mod", "module app\nrequire (\n…)\n", "\tN vV.0.0 // indirect\n", ""), ("go.sum", "…", "N vV.0.0/go.mod h1:\n", "")),
    (("Gemfile", "…", "gem 'N', '~> V.0', require: false\n", ""), ("Gemfile.lock", "DEPENDENCIES\n…\nBUNDLED WITH\n", "  N (~> V.0)\n", "")),
    (("composer.json", r#"{"require": {"php": "^8", …}}"#, r#""a/N": "^V""#, ","),
     ("composer.lock", r#"{"packages": […]}"#, r#"{"name": "a/N", "version": "V.0"}"#, ",")),
];

fn write(repo: &Repo, (path, text, package, between): Template, packages: &[(&str, &str)]) {
    let each: Vec<_> = packages.iter().map(|(name, major)| package.replace('V', major).replace('N', name)).collect();
    repo.write(path, text.replace('…', &each.join(between)));
}

#[test]
fn a_new_package_or_range_that_the_lock_file_lacks() {
    let settled = [("ant", "1"), ("bee", "1")];
    for &(manifest, lock) in MANAGERS {
        for later in [&[("ant", "1"), ("bee", "1"), ("cat", "1")][..], &[("ant", "2"), ("bee", "1")]] {
            let repo = Repo::new();
            for packages in [&settled[..1], &settled] {
                [manifest, lock].into_iter().for_each(|file| write(&repo, file, packages));
                repo.commit("Use a library");
            }
            write(&repo, manifest, later);
            repo.commit("Use more");
            write(&repo, lock, later);
            let fix = repo.commit("Catch up");
            let report = repo.audit(&["check", "--format", "json"]).json();
            let all: Vec<_> = report["commits"].as_array().unwrap().iter().flat_map(raised).collect();
            assert_eq!(all, ["warning forgotten/lock-file"], "{} {later:?}", lock.0);
            assert_eq!(report["commits"][1]["findings"][0]["mended_by"], fix);
        }
    }
}

#[test]
fn a_lock_file_that_is_refreshed_apart_or_was_behind_already_is_left_alone() {
    let (repo, (manifest, lock)) = (Repo::new(), MANAGERS[0]);
    for (major, files) in
        [("1", &[manifest, lock][..]), ("2", &[manifest]), ("2", &[lock]), ("3", &[manifest]), ("4", &[manifest])]
    {
        files.iter().for_each(|&file| write(&repo, file, &[("ant", major)]));
        repo.commit("Move on");
    }
    repo.audit(&["check", "--fail-on", "warning"]).expect(0, "5 commits");
}

/// Whether a change is flagged in a project whose lock file has followed its manifest once.
/// `files` begins with those two. In the manifest `…` stands for `old`, and then for `new`.
fn is_flagged(files: &[(&str, &str)], [earlier, old, new]: [&str; 3], added: &[(&str, &str)]) -> bool {
    let (repo, (manifest, text), (lock, locked)) = (Repo::new(), files[0], files[1]);
    files.iter().for_each(|(path, text)| _ = repo.write(path, text.replace('…', earlier)));
    repo.write(lock, format!("{locked}\n")).commit("Start");
    repo.write(manifest, text.replace('…', old)).write(lock, locked).commit("Go on");
    added.iter().for_each(|(path, text)| _ = repo.write(path, text));
    repo.write(manifest, text.replace('…', new)).commit("Go on further");
    let report = repo.audit(&["check", "--format", "json", "HEAD^!"]).json();
    raised(&report["commits"][0]).contains(&"warning forgotten/lock-file".to_owned())
}

const PNPM_LOCK: &str = "lockfileVersion: '9.0'
catalogs: { default: { ant: { specifier: ^1.0.0 } } }
importers:
  .: { dependencies: { ant: { specifier: 'catalog:' } } }
  p/a: {}
";
const ONE_PACKAGE: &str = r#"{"dependencies": {"ant": "catalog:"}}"#;

#[test]
fn pnpm_records_catalogs_members_peers_and_sections() {
    let with_peer = r#"{"dependencies": {"ant": "catalog:"}, "peerDependencies": {"bee": "1"}}"#;
    let changes = [
        (r#"{"dependencies": {"ant": "catalog:", "bee": "catalog:"}}"#, true),
        (r#"{"dependencies": {"ant": "catalog:", "a": "workspace:*"}}"#, true),
        (r#"{"devDependencies": {"ant": "catalog:"}}"#, true),
        (with_peer, true),
        (r#"{"dependencies": {"ant": "catalog:"}, "peerDependencies": {"ant": "*"}}"#, false),
    ];
    let files = [("package.json", "…"), ("pnpm-lock.yaml", PNPM_LOCK)];
    for (new, expected) in changes {
        assert_eq!(is_flagged(&files, ["{}", ONE_PACKAGE, new], &[]), expected, "{new}");
    }
    let without_peers = format!("{PNPM_LOCK}settings: {{ autoInstallPeers: false }}\n");
    assert!(!is_flagged(&[files[0], ("pnpm-lock.yaml", &without_peers)], ["{}", ONE_PACKAGE, with_peer], &[]));

    let workspace = [files[0], files[1], ("pnpm-workspace.yaml", "packages: [p/*, '!p/old']\n")];
    for (path, text, expected) in [
        ("p/b/package.json", ONE_PACKAGE, true),
        ("p/b/package.json", "{}", false),
        ("p/old/package.json", ONE_PACKAGE, false),
        ("site/package.json", ONE_PACKAGE, false),
    ] {
        assert_eq!(is_flagged(&workspace, ["{}", ONE_PACKAGE, ONE_PACKAGE], &[(path, text)]), expected, "{path}");
    }

    let catalog = [("pnpm-workspace.yaml", "catalog: { … }\n"), files[1]];
    assert!(is_flagged(&catalog, ["", "ant: ^1.0.0", "ant: ^1.1.0"], &[]));
    assert!(!is_flagged(&catalog, ["", "ant: ^1.0.0", "ant: ^1.0.0, unused: ^1.0.0"], &[]));
}

#[test]
fn yarn_1_records_neither_its_members_nor_other_folders() {
    let flagged = |manifest, added| {
        let files = [
            (manifest, r#"{"dependencies": {…}}"#),
            ("yarn.lock", "ant@^1.0.0:\n  version \"1.0.0\"\n"),
            ("package.json", r#"{"workspaces": ["p/*"]}"#),
            ("p/cart/package.json", r#"{"name": "cart"}"#),
        ];
        is_flagged(&files, ["", r#""ant": "^1.0.0""#, &format!(r#""ant": "^1.0.0", "{added}": "^1.0.0""#)], &[])
    };
    assert!(flagged("p/shop/package.json", "bee"));
    assert!(!flagged("p/shop/package.json", "cart"));
    assert!(!flagged("site/package.json", "bee"));
}

#[test]
fn npm_and_bun_accept_a_range_that_the_locked_version_fits() {
    let locks = [
        ("package-lock.json", r#"{"dependencies": {"ant": {"version": "1.4.0"}}}"#),
        (
            "package-lock.json",
            r#"{"packages": {"": {"dependencies": {"ant": "^1"}}, "node_modules/ant": {"version": "1.4.0"}}}"#,
        ),
        ("bun.lock", r#"{"workspaces": {"": {"dependencies": {"ant": "^1"}}}, "packages": {"ant": ["ant@1.4.0"]}}"#),
        ("bun.lockb", "\0https://packages.example/ant/-/ant-1.4.0.tgz\0"),
    ];
    for lock in locks {
        let flagged = |new| is_flagged(&[("package.json", PACKAGE_JSON.1), lock], ["", r#""ant": "^1""#, new], &[]);
        assert!(flagged(r#""ant": "^1.5""#) && !flagged(r#""ant": "^1.3""#), "{lock:?}");
        assert_eq!(flagged(""), lock.0 == "bun.lock", "{lock:?}");
    }
}

#[test]
fn npm_records_an_address_and_a_lock_file_under_a_new_one_is_dead() {
    let lock = r#"{"packages": {"": {"dependencies": {"ant": "a/ant#1"}}, "node_modules/ant": {"version": "1.4.0"}}}"#;
    let files = [("web/package.json", PACKAGE_JSON.1), ("web/package-lock.json", lock)];
    let ranges = ["", r#""ant": "a/ant#1""#, r#""ant": "a/ant#2""#];
    assert!(is_flagged(&files, ranges, &[]));
    assert!(!is_flagged(&files, ranges, &[("package-lock.json", "{}")]));
}

#[test]
fn uv_takes_a_version_with_or_without_its_last_zero() {
    let lock = "[[package]]\nname = \"my-app\"\n[package.metadata]\nrequires-dist = [{ name = \"ant\", specifier = \">=1.10.0\" }]";
    let flagged = |new| is_flagged(&[(PYPROJECT.0, PYPROJECT.1), ("uv.lock", lock)], ["", "'ant>=1.10.0'", new], &[]);
    assert!(flagged("'ant>=1.1'") && !flagged("'ant>=1.10'"));
}

#[test]
fn a_gem_counts_where_its_line_is_sure_to_run() {
    let files = [("Gemfile", "…\n"), ("Gemfile.lock", "DEPENDENCIES\n  ant (~> 1.0)\n")];
    for (new, expected) in [
        ("gem('ant', '~> 1.0')", false),
        ("gem 'ant',\n  '~> 1.0'", false),
        ("gem 'ant', ANT_VERSION", false),
        ("if ENV['OLD']\n  gem 'ant', '~> 0.9'\n  gem 'bee'\nelse\n  gem 'ant', '~> 1.0'\nend", false),
        ("gem 'ant', '~> 1.0'\ngem('bee')", true),
        ("gem 'ant', '~> 1.0'\ngroup :test do\n  gem 'bee', platforms: :jruby\nend", true),
    ] {
        assert_eq!(is_flagged(&files, ["", "gem 'ant', '~> 1.0'", new], &[]), expected, "{new}");
    }
}

#[test]
fn the_version_of_the_package_itself_counts_where_it_usually_moves() {
    let repo = Repo::new();
    let package = |version| format!("name = \"app\"\nversion = \"{version}\"\n");
    for (asked, locked) in [("1.0.0", "1.0.0"), ("1.1.0", "1.1.0"), ("1.2.0", "1.1.0")] {
        repo.write("Cargo.toml", format!("[package]\n{}", package(asked)));
        repo.write("Cargo.lock", format!("[[package]]\n{}", package(locked))).commit("Move on");
    }
    repo.audit(&["check"]).expect(0, "the version 1.2.0; the lock file still has 1.1.0").expect(0, "cargo update");
}
