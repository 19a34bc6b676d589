//! Versions, as tags and change-log headings spell them.

use std::cmp::Ordering;
use std::fmt;

/// Words that may stand before the numbers without naming a package.
const FILLERS: [&str; 6] = ["v", "ver", "version", "rel", "release", "releases"];
/// Words after the numbers that do not make a pre-release.
const FINAL: [&str; 10] = ["final", "ga", "lts", "p", "patch", "post", "release", "rev", "sp", "stable"];

/// A version within one series of releases. `v1.2` equals `1.2.0`; the order is by prefix, then by age.
#[derive(Clone, Debug)]
pub struct Version {
    /// The package in a monorepo, in lower case: `api` for `api-v1.0.0`, `api/1.0.0` and `api@1.0.0`.
    /// Empty for `1.0.0`, `v1.0.0` and `release-1.0.0`.
    pub prefix: String,
    /// The version as written, without the prefix and the `v`: `1.0.0-rc.1`.
    pub bare: String,
    pub numbers: Vec<u64>,
    /// What makes this a pre-release, in lower case: `rc.1` for `1.0.0-rc.1`, `b2` for `1.0b2`.
    pub pre: Option<String>,
    /// Whatever else follows the numbers: `+build.5`, `.post1`, the `w` of `1.1.1w`.
    post: String,
}

impl Version {
    /// Reads a whole tag name, or the part of a heading that ends with the version (`api v1.0.0`).
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (start, end) = ['.', '_', '-', 'v'].into_iter().find_map(|style| numbers_in(text, style))?;
        let numbers = text[start..end].split(['.', '_', '-']).map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let tail = text[end..].to_ascii_lowercase();
        if !tail.bytes().all(|b| b.is_ascii_alphanumeric() || b".-_+~".contains(&b)) {
            return None;
        }
        let (label, build) = tail.split_at(tail.find('+').unwrap_or(tail.len()));
        let words = label.trim_matches(['.', '-', '_', '~']);
        let first_word = words.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_final = words.is_empty() || FINAL.contains(&first_word) || label.len() == 1;
        let (pre, post) = if is_final { (None, format!("{words}{build}")) } else { (Some(words.into()), build.into()) };
        Some(Self { prefix: package(&text[..start]), bare: text[start..].to_owned(), numbers, pre, post })
    }

    pub fn is_pre_release(&self) -> bool {
        self.pre.is_some()
    }

    /// Compares two versions whatever their prefixes.
    pub fn cmp_bare(&self, other: &Self) -> Ordering {
        fn key(version: &Version) -> impl Ord {
            let pre = version.pre.as_deref();
            (pre.is_none(), pre.map(pieces), pieces(&version.post))
        }
        self.stem().cmp(other.stem()).then_with(|| key(self).cmp(&key(other)))
    }

    /// The numbers without the zeros at their end.
    pub fn stem(&self) -> &[u64] {
        &self.numbers[..self.numbers.iter().rposition(|&number| number != 0).map_or(0, |last| last + 1)]
    }
}

/// Whether a word holds a version with a dot in it, such as `v1.2` or `app@1.2.3`. A time of day does not count.
pub fn holds_version(word: &str) -> bool {
    !word.trim_end_matches(':').contains(':') && numbers_in(word, '.').is_some()
}

/// Where the first numbers of a style stand: `1.2.3`, `1_2_3`, `2026-04-30`, or `v5`.
fn numbers_in(text: &str, style: char) -> Option<(usize, usize)> {
    let bytes = text.as_bytes();
    let digits = |at: usize| bytes.iter().skip(at).take_while(|b| b.is_ascii_digit()).count();
    let mut start = 0;
    while let Some(skipped) = bytes[start..].iter().position(u8::is_ascii_digit) {
        start += skipped;
        let (mut end, mut parts) = (start + digits(start), 1);
        while style != 'v' && text[end..].starts_with(style) && digits(end + 1) > 0 {
            (end, parts) = (end + 1 + digits(end + 1), parts + 1);
        }
        let fits = match style {
            'v' => text[..start].strip_suffix(['v', 'V']).is_some_and(|rest| !rest.ends_with(char::is_alphanumeric)),
            '-' => parts > 2 && digits(start) == 4,
            _ => parts > 1,
        };
        if fits {
            return Some((start, end));
        }
        start = end;
    }
    None
}

/// The text before the numbers, less the separators and fillers at its end.
fn package(before: &str) -> String {
    let before = before.to_lowercase();
    let mut rest = before.as_str();
    loop {
        rest = rest.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '+');
        let head = rest.trim_end_matches(char::is_alphanumeric);
        if !FILLERS.contains(&&rest[head.len()..]) {
            return rest.to_owned();
        }
        rest = head;
    }
}

/// The runs of digits and of letters, so that `rc10` follows `rc9` and equals `rc.10`.
fn pieces(label: &str) -> Vec<(&[u8], u64)> {
    let runs = label.as_bytes().chunk_by(|a, b| {
        (a.is_ascii_digit() && b.is_ascii_digit()) || (a.is_ascii_alphabetic() && b.is_ascii_alphabetic())
    });
    let value = |run: &[u8]| run.iter().fold(0u64, |n, b| n.saturating_mul(10).saturating_add((b - b'0').into()));
    let runs = runs.filter(|run| run[0].is_ascii_alphanumeric());
    runs.map(|run| if run[0].is_ascii_digit() { (&run[..0], value(run)) } else { (run, 0) }).collect()
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        // Most prefixes are empty, and `memcmp` is slow on the dangling pointer of an empty string.
        self.prefix.bytes().cmp(other.prefix.bytes()).then_with(|| self.cmp_bare(other))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

/// The bare version.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.bare)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    fn version(text: &str) -> Version {
        Version::parse(text).unwrap_or_else(|| panic!("{text} is a version"))
    }

    #[test]
    fn splits_prefix_version_and_pre_release() {
        for (text, prefix, bare, pre) in [
            ("v1.2.3", "", "1.2.3", None),
            ("Version 1.2", "", "1.2", None),
            ("release/V1.2.3+7", "", "1.2.3+7", None),
            ("api-v1.0.0-rc.1", "api", "1.0.0-rc.1", Some("rc.1")),
            ("sdk/s3/v0.2.0", "sdk/s3", "0.2.0", None),
            ("@shop/web@2.0.0-next.3", "@shop/web", "2.0.0-next.3", Some("next.3")),
            ("s3_1.0b2", "s3", "1.0b2", Some("b2")),
            ("dev-1_4_0", "dev", "1_4_0", None),
            ("prod-2026-04-30", "prod", "2026-04-30", None),
            ("tool1.21rc2", "tool", "1.21rc2", Some("rc2")),
            ("1.1.1w", "", "1.1.1w", None),
            ("5.3.0.RELEASE", "", "5.3.0.RELEASE", None),
            ("v5", "", "5", None),
        ] {
            let found = version(text);
            assert_eq!((&*found.prefix, &*found.bare, found.pre.as_deref()), (prefix, bare, pre), "{text}");
        }
        for text in ["latest", "backup-2", "ipv6", "1.2.3 was late", "1.99999999999999999999", ""] {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }

    #[test]
    fn orders_by_age() {
        let ordered = "0.9.9 0.10.0 1.0.0-1 1.0.0-alpha 1.0.0-alpha.1 1.0rc9 1.0.0-rc.10 1.0.0 1.0.0.post1 1.0.1 a@0.1";
        let versions: Vec<Version> = ordered.split(' ').map(version).collect();
        assert!(versions.is_sorted_by(|a, b| a < b));
        assert_eq!(version("v1.2"), version("1.2.0"));
        assert_eq!(version("1.2.0rc1"), version("v1.2.0-RC.1"));
    }
}
