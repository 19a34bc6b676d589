//! Finds private keys and credentials in a file. Nothing here returns a secret's value.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD};
use memchr::memmem;

use crate::model::digest;

/// Where a secret stands.
pub struct Secret {
    pub line: usize,
    /// The name of its setting; `None` for a private key.
    pub setting: Option<String>,
    /// Tells it from other secrets within one run.
    pub digest: u64,
    /// False for what may as well be made up for a local database: a password that a person chose, or a value in a
    /// comment or in a section for development or tests.
    pub is_sure: bool,
}

/// The fewest characters in the body of a key: an Ed25519 key has 64.
const SHORTEST_KEY: usize = 64;
/// Shorter random values cannot be told from words.
const SHORTEST_VALUE: usize = 12;
/// What most systems ask of a password that a person chooses.
const SHORTEST_PASSWORD: usize = 8;
/// Longer names are data, and might be a secret themselves.
const LONGEST_NAME: usize = 64;
/// How the body of an OpenSSH key begins if its cipher is "none".
const OPENSSH_PLAIN: &str = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmU";
/// `-----BEGIN` in base64, as Kubernetes and Talos store keys.
const ENCODED_BEGIN: &str = "LS0tLS1CRUdJTi";

/// How the names of secret settings end, without punctuation and in lower case.
const PASSWORD_NAMES: &[&str] = &["pass", "passphrase", "passwd", "password", "pwd"];
const TOKEN_NAMES: &[&str] = &["key", "keybase", "pat", "secret", "token"];
/// Parts of a name that make even a hexadecimal key a secret, and no fingerprint or hash.
const PRIVATE_NAMES: &[&str] = &["access", "api", "app", "auth", "crypt", "master", "private", "secret", "sign"];
/// Parts of the names of keys that are made to be published, or only name another key.
const PUBLIC_NAMES: &[&str] = &[
    "anon",
    "expopublic",
    "firebase",
    "kms",
    "pubkey",
    "public",
    "publishable",
    "reactapp",
    "search",
    "site",
    "ssh",
    "vite",
];
/// Parts of values that someone made up.
const MADE_UP: &[&str] =
    &["12345", "abcde", "change", "dummy", "example", "fake", "passw", "sample", "secret", "test", "xxxx", "your"];

/// The lines that open a section of YAML for one's own machine. Not `dev`, which is often deployed.
const LOCAL_SECTIONS: &[&str] = &["development:", "test:"];

/// The lines of a text, each with its number.
fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines())
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=')
}

/// The private keys that no passphrase guards, in PEM, OpenSSH, PuTTY or age form, plain or in base64.
pub fn private_keys(content: &[u8]) -> Vec<Secret> {
    let marks = ["PRIVATE KEY-----", ENCODED_BEGIN, "AGE-SECRET-KEY-1", "PuTTY-User-Key-File-"];
    if !marks.iter().any(|mark| memmem::find(content, mark.as_bytes()).is_some()) {
        return Vec::new();
    }
    let text = String::from_utf8_lossy(content);
    let key_in = |line: &str| {
        let from_here = &text[line.as_ptr().addr() - text.as_ptr().addr()..];
        let run = |mark: &str| line.find(mark).and_then(|at| line[at..].split(|c| !is_base64(c) && c != '-').next());
        let encoded = || pem_key(str::from_utf8(&BASE64_STANDARD.decode(run(ENCODED_BEGIN)?).ok()?).ok()?);
        let age = || run("AGE-SECRET-KEY-1").filter(|key| key.len() > SHORTEST_KEY && is_random(key)).map(digest);
        let putty = line.starts_with("PuTTY-User-Key-File-") && from_here.lines().nth(1) == Some("Encryption: none");
        let pem = line.find("-----BEGIN ").and_then(|at| pem_key(&from_here[at..]));
        pem.or_else(encoded).or_else(age).or_else(|| putty.then(|| digest(from_here.lines().nth(4))))
    };
    numbered(&text)
        .filter_map(|(line, text)| Some(Secret { line, setting: None, digest: key_in(text)?, is_sure: true }))
        .collect()
}

/// A digest of the plain private key with which a text begins. In JSON its line ends are escaped.
fn pem_key(text: &str) -> Option<u64> {
    let (label, rest) = text.strip_prefix("-----BEGIN ")?.split_once("-----")?;
    // A key with a passphrase has either another label, or headers that are no base64.
    let is_private = label.ends_with("PRIVATE KEY") && !label.contains("ENCRYPTED");
    let (body, _) = rest.split_once("-----").filter(|(_, end)| is_private && end.starts_with("END "))?;
    let body: String = body.replace("\\r", "").replace("\\n", "").split_whitespace().collect();
    let is_plain = !label.starts_with("OPENSSH") || body.starts_with(OPENSSH_PLAIN);
    (is_plain && body.len() >= SHORTEST_KEY && body.chars().all(is_base64) && is_random(&body)).then(|| digest(body))
}

/// What to call a file that is for credentials whatever its name.
pub fn credentials_by_content(content: &[u8]) -> Option<&'static str> {
    const SIGNS: [(&str, [&str; 2]); 4] = [
        ("Kubernetes manifest", ["kind: Secret", "apiVersion:"]),
        ("kubeconfig", ["kind: Config", "\nusers:"]),
        ("file of registry credentials", ["\"auths\":", "\"auth\":"]),
        ("file of cloud credentials", ["\naws_access_key_id", "\naws_secret_access_key"]),
    ];
    let has = |sign: &&str| memmem::find(content, sign.as_bytes()).is_some();
    let (noun, _) = SIGNS.iter().find(|(_, signs)| signs.iter().all(has))?;
    is_configuration(&String::from_utf8_lossy(content)).then_some(noun)
}

/// Whether a text is YAML, JSON, INI or HCL, as opposed to notes or test cases that quote some among other things.
fn is_configuration(text: &str) -> bool {
    /// One line in this many may be something else, such as the command whose output was saved.
    const LINES_FOR_EACH_STRAY: usize = 5;
    let fits = |line: &str| {
        let after_name = line.trim_start_matches(|c: char| c.is_alphanumeric() || "_-./".contains(c));
        let is_setting = after_name.len() < line.len() && after_name.trim_start().starts_with([':', '=']);
        is_setting
            || line.starts_with([' ', '\t', '#', ';', '"', '[', ']', '{', '}'])
            || line.ends_with('{')
            || line.starts_with("- ")
            || line == "---"
    };
    let lines = || text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    LINES_FOR_EACH_STRAY * lines().filter(|line| !fits(line)).count() <= lines().count()
}

/// The settings that have a secret's name and a real value, and the URLs with a random password.
pub fn credentials(content: &[u8]) -> Vec<Secret> {
    let (text, mut lines_before, mut found) = (String::from_utf8_lossy(content), 0, Vec::new());
    for document in text.split("\n---") {
        // Other Kubernetes objects only name a secret, or hold it sealed.
        let kind = document.lines().find_map(|line| line.strip_prefix("kind: ")).map(str::trim);
        let mut is_local = false;
        for (line, text) in numbered(document).filter(|_| matches!(kind, None | Some("Secret" | "Config"))) {
            if text.starts_with(|c: char| !c.is_whitespace() && c != '#') {
                is_local = text.split_whitespace().next().is_some_and(|key| LOCAL_SECTIONS.contains(&key));
            }
            found.extend(secret_setting(text).or_else(|| url_password(text)).map(|(name, value, is_sure)| Secret {
                line: lines_before + line,
                setting: Some(name.to_owned()),
                digest: digest(value),
                is_sure: is_sure && !is_local && !text.trim_start().starts_with('#'),
            }));
        }
        lines_before += document.matches('\n').count() + 1;
    }
    found
}

/// The secret in a file that holds one value and nothing else.
pub fn bare_secret(content: &[u8]) -> Option<Secret> {
    let value = str::from_utf8(content).ok()?.trim();
    (!value.contains(char::is_whitespace) && is_generated(value)).then(|| Secret {
        line: 1,
        setting: None,
        digest: digest(value),
        is_sure: true,
    })
}

/// Reads `NAME=value`, `name: value`, `"name": "value"` and netrc's `password value`, any number to a line.
fn secret_setting(line: &str) -> Option<(&str, &str, bool)> {
    let words = || line.split(|c: char| c.is_whitespace() || "=:,\"'{}".contains(c)).filter(|word| !word.is_empty());
    let mut settings =
        words().zip(words().skip(1)).filter(|(name, _)| name.len() <= LONGEST_NAME && !is_generated(name));
    settings.find_map(|(name, value)| Some((name, value, judge(name, value)?)))
}

/// Whether a setting surely holds a secret, or only perhaps. `None` if it holds none.
fn judge(name: &str, value: &str) -> Option<bool> {
    let name = name.replace(['_', '-', '.'], "").to_ascii_lowercase();
    let ends = |ends: &[&str]| ends.iter().any(|it| name.ends_with(it));
    let has = |parts: &[&str]| parts.iter().any(|it| name.contains(it));
    if !(name == "auth" || ends(PASSWORD_NAMES) || ends(TOKEN_NAMES)) || has(PUBLIC_NAMES) {
        return None;
    }
    // Whether it is a real key is for `private_keys` to say.
    if value.starts_with(ENCODED_BEGIN) {
        return None;
    }
    // Kubernetes and Docker store values in base64, in which a placeholder looks random.
    let is_text = |bytes: &Vec<u8>| bytes.trim_ascii_end().iter().all(|&it| it.is_ascii_graphic() || it == b' ');
    let decoded = BASE64_STANDARD_NO_PAD.decode(value).ok().filter(is_text);
    let value = decoded.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()).map_or(value, str::trim);
    let is_identifier = value.starts_with("0x")
        || name.ends_with("key") && value.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    if is_generated(value) {
        return (!is_identifier || has(PRIVATE_NAMES)).then_some(true);
    }
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let is_mixed = classes.iter().all(|class| value.as_bytes().iter().any(class));
    (ends(PASSWORD_NAMES) && value.len() >= SHORTEST_PASSWORD && is_mixed && !is_stand_in(value)).then_some(false)
}

fn url_password(line: &str) -> Option<(&str, &str, bool)> {
    let (user, host) = line.split_once("://")?.1.split_once('@')?;
    let password = user.split_once(':').filter(|_| !user.contains(['/', ' ']))?.1;
    (is_generated(password) && !host.starts_with("localhost")).then_some(("the password in a URL", password, true))
}

/// Whether a value is a placeholder, a path or a reference to another value.
fn is_stand_in(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.starts_with(['$', '<', '/', '.', '~', '%'])
        || value.contains(['(', '['])
        || MADE_UP.iter().any(|part| lower.contains(part))
}

fn is_generated(value: &str) -> bool {
    value.len() >= SHORTEST_VALUE && is_random(value) && !is_stand_in(value)
}

/// Whether a value looks random. Random text switches between digits, small letters and capitals at two characters in
/// five. Words in camel case switch at fewer than one in five.
fn is_random(value: &str) -> bool {
    const CHARACTERS_FOR_EACH_TURN: usize = 5;
    let turns = |pair: &&[u8]| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
    };
    CHARACTERS_FOR_EACH_TURN * value.as_bytes().windows(2).filter(turns).count() > value.len()
}
