//! The names of files that hold credentials, and of their harmless look-alikes.

use super::generated::Kind;
use super::pattern::ends_like_any;
use crate::model::path::file_name;

/// What a file of each name is called, if it turns out to hold a secret.
#[rustfmt::skip]
const TABLE: &[(&str, &[&str])] = &[
    ("environment file", &[".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".envrc.*", ".dev.vars"]),
    ("variable file", &["*.tfvars", "*.tfvars.json", "*.pkrvars.hcl"]),
    ("file of registry credentials", &[".npmrc", ".yarnrc.yml", ".pypirc", ".dockercfg", ".dockerconfigjson",
        ".docker/config.json", "auth.json", ".terraformrc", "terraform.rc"]),
    ("file of credentials", &["credentials", "*credentials.json", "credentials.*ml", "credentials.tfrc.json",
        ".git-credentials", ".netrc", "_netrc", "client_secret*.json", "token.json", ".s3cfg", ".boto", "rclone.conf",
        "secrets.json", "secrets.*ml"]),
    ("key file", BARE),
    ("file of settings", &["mcp.json", ".mcp.json", "claude_desktop_config.json", "settings.local.json", "local.settings.json"]),
];
/// Files that hold a secret and nothing else.
const BARE: &[&str] = &["master.key", "credentials/*.key", ".vault-token", ".vault_pass*", ".vault-pass*"];
/// The parts of a name that mark a file to copy and fill in.
const TEMPLATE_MARKS: &[&str] =
    &["default", "defaults", "demo", "dist", "dummy", "example", "fake", "sample", "template", "tmpl", "tpl"];
/// The parts of a path that mark a key made to be shared, for a server on one's own machine.
const DEVELOPMENT_MARKS: &[&str] = &["ci", "dev", "development"];
/// Prefixes of words that mark a demonstration anywhere in a path. A folder called `dev` or `ci` is often deployed; these are not.
const TOY_PREFIXES: &[&str] =
    &["devcontainer", "dummy", "insecure", "localhost", "selfsigned", "snakeoil", "unsecure", "vagrant"];
/// The same for whole words, which begin too many others.
const TOY_MARKS: &[&str] = &["demo", "example", "fake", "sample", "tutorial"];

fn has_part(name: &str, marks: &[&str]) -> bool {
    name.split(['/', '.', '_', '-']).any(|part| super::among(marks, part))
}

/// What to call a file whose name says that it is for credentials.
pub fn by_name(path: &str) -> Option<&'static str> {
    TABLE.iter().find(|(_, patterns)| ends_like_any(path, patterns)).map(|(noun, _)| *noun)
}

pub fn is_bare(path: &str) -> bool {
    ends_like_any(path, BARE)
}

/// Whether a tracked file is worth opening each time that it changes.
pub fn is_for_secrets(path: &str) -> bool {
    by_name(path).is_some() || ends_like_any(path, &["*.key", "*.pem", "id_*sa", "id_ed25519", "*kubeconfig*"])
}

/// Whether the path says that the values in a file are made up, or were installed with a package.
pub fn is_sample(path: &str) -> bool {
    has_part(file_name(path), TEMPLATE_MARKS)
        || super::is_test(file_name(path))
        || super::is_fixture(path)
        || super::is_example(path)
        || matches!(super::generated::by_name(path), Some((Kind::Dependencies | Kind::Environment, _)))
}

/// Whether the path says that the values in a file may be for development alone, or someone else's.
pub fn is_for_development(path: &str) -> bool {
    has_part(file_name(path), DEVELOPMENT_MARKS) && file_name(path) != ".dev.vars" && !path.ends_with(".local")
        || super::is_made_for_tests(path)
        || super::is_documentation(path)
        || super::is_vendored(path)
        || is_demo(path)
}

/// Whether a path belongs to a demonstration, a dummy or a server on one's own machine.
pub fn is_demo(path: &str) -> bool {
    // A domain such as `example.com` says nothing of the key that is kept for it.
    let lower = path.to_ascii_lowercase().replace("example.", "").replace("self-signed", "selfsigned");
    has_part(&lower, TOY_MARKS)
        || lower.split(['/', '.', '_', '-']).any(|part| TOY_PREFIXES.iter().any(|start| part.starts_with(start)))
}

/// Whether a file is named as the key of a certificate authority.
pub fn is_authority(path: &str) -> bool {
    has_part(file_name(path), &["ca", "minica", "rootca"])
}
