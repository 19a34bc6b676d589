//! The `secrets` family: files that exist to hold a credential.

use std::collections::BTreeMap;

use crate::files::as_utf8;
use crate::files::generated::is_encrypted;
use crate::files::paths;
use crate::files::secret::{Secret, bare_secret, credentials, credentials_by_content, private_keys};
use crate::model::path::folder_of;
use crate::model::wording::{counted, some_of};
use crate::model::{Entry, EvidenceLine, Location, Remedy, Severity, Side, is_binary};
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "secrets/file",
    severity: Some(Severity::Error),
    summary: "A private key, or a file of credentials, in plain text.",
    doc: "\
Whoever can read any clone can read a secret that was ever committed.

    Move to the new database        <- also adds .env, where DB_PASSWORD has a random value

Files are judged by their content. A private key with no passphrase (PEM, OpenSSH, PuTTY or age, plain or in base64) is
found in any new file but source code and pictures. So are kubeconfigs, Kubernetes Secrets, Docker's logins and
AWS credentials.
Environment files, Terraform's variable files, `.npmrc`, `.pypirc`, `.netrc` and their kin count when a setting named as
a password, token or key gains a random value. The value is never printed.

Examples, fixtures, keys among tests, certificates, placeholders and encrypted files pass. It is a warning where the secret may be
made up: in a comment, in a `development:` or `test:` section, or as a password that a person chose. Only the hook warns
under a path that suggests development, a demonstration or another project (`localhost.key`, `shop-demo/`, `vendor/`).
Naming the file in the message is no excuse; only a waiver is. A range reports the newest change to the same files,
and counts the others.

This is no general scanner: for tokens in code, use [gitleaks](https://github.com/gitleaks/gitleaks).

Remedy: keep the file out of the commit and ignore it. If the commit was pushed, rotate the secret: deleting the file
leaves it in the history.",
    check: Check::Change(check),
};

/// More lines of evidence than this would hide the remedy, and more names would hide the path.
const MOST_FILES: usize = 8;
const MOST_SETTINGS: usize = 3;

/// What the file is called, and the secrets in it. `None` if it cannot be read.
fn secrets_in(case: &Case<'_>, path: &str, entry: Entry) -> Option<(&'static str, Vec<Secret>)> {
    let content = case.evidence.content(path, entry)?;
    let text = as_utf8(&content);
    if is_binary(&text) || is_encrypted(&text) {
        return Some(("file", Vec::new()));
    }
    // Tests of TLS and SSH need keys, but no test needs a real password.
    let mut found = if paths::is_made_for_tests(path) { Vec::new() } else { private_keys(&text) };
    let noun = paths::secret::by_name(path).or_else(|| credentials_by_content(&text));
    found.extend(noun.iter().flat_map(|_| credentials(&text)));
    found.extend(paths::secret::is_bare(path).then(|| bare_secret(&text)).flatten());
    Some((noun.unwrap_or("file"), found))
}

/// Whether it is a certificate authority's key, in a folder with certificates for `localhost` or a demo.
fn is_demo_authority(case: &Case<'_>, path: &str) -> bool {
    let folder = folder_of(path);
    let neighbours = || case.evidence.list(Side::After, folder).unwrap_or_default();
    paths::secret::is_authority(path)
        && !folder.is_empty()
        && neighbours().iter().any(|(name, _)| paths::secret::is_demo(name))
}

/// Where a file holds secrets that its old version does not.
fn describe(case: &Case<'_>, path: &str, old: Option<Entry>, new: Entry) -> Option<(Severity, EvidenceLine)> {
    let (noun, mut found) = secrets_in(case, path, new).filter(|(_, found)| !found.is_empty())?;
    if let Some(old) = old.filter(Entry::is_file) {
        let known: rustc_hash::FxHashSet<u64> = secrets_in(case, path, old)?.1.iter().map(|it| it.digest).collect();
        found.retain(|secret| !known.contains(&secret.digest));
    }
    // The evidence points at the surest.
    found.sort_by_key(|secret| !secret.is_sure);
    let mut names: Vec<&str> = found.iter().map(|it| it.setting.as_deref().unwrap_or("a private key")).collect();
    names.dedup();
    let location = Location::new(path, found.first()?.line);
    let evidence = format!("{location}: this {noun} holds {}", some_of(&names, MOST_SETTINGS));
    let severity = if paths::secret::is_for_development(path) || is_demo_authority(case, path) {
        case.hook_warning(&RULE)
    } else if found.iter().any(|secret| secret.is_sure) {
        Severity::Error
    } else {
        Severity::Warning
    };
    Some((severity, EvidenceLine::from(evidence).about(location)))
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let added = case.new_files_in(case.unexcused_changes()).map(|(path, entry)| (path, None, entry));
    let added = added.filter(|(path, ..)| paths::may_be_anything(path) || paths::secret::by_name(path).is_some());
    let modified = case.unexcused_changes().iter().filter_map(|it| Some((it.path.as_str(), Some(it.old?), it.new?)));
    let modified = modified.filter(|(path, ..)| paths::secret::is_for_secrets(path));
    let mut found: BTreeMap<Severity, Vec<(&str, EvidenceLine)>> = BTreeMap::new();
    for (path, old, new) in
        added.chain(modified).filter(|(path, _, new)| new.is_file() && !paths::secret::is_sample(path))
    {
        if let Some((severity, evidence)) = describe(case, path, old, new) {
            found.entry(severity).or_default().push((path, evidence));
        }
    }
    for (severity, files) in found {
        let finding =
            rulings.flag(severity, format!("commits secrets in plain text, in {}", counted(files.len(), "file")));
        finding.evidence_lines(files.iter().take(MOST_FILES).map(|(_, evidence)| evidence.clone()));
        finding.paths(files.iter().map(|&(path, _)| path)).remedy(Remedy::RemoveSecret);
        finding.cause(format!("secrets in {}", finding.paths.join(", ")));
        finding.help("keep them out of the commit and add them to .gitignore; rotate any secret that was pushed");
    }
}
