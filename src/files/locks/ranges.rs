//! Ranges of versions, as the package managers compare them.

use semver::{Version, VersionReq};

/// One spelling for a range of Python or Ruby: `>=1.0, <2` and `<2,>=1` are the same.
pub fn normalized(range: &str) -> String {
    let bound = |bound: &str| {
        let bound = bound.replace([' ', '(', ')', '\'', '"'], "");
        // The length of a version matters after `~=` and `~>`.
        if bound.starts_with('~') { bound } else { bound.trim_end_matches(".0").to_owned() }
    };
    let mut bounds: Vec<String> = range.split(',').map(bound).filter(|bound| !bound.is_empty()).collect();
    bounds.sort();
    bounds.join(",")
}

/// Bundler writes `1.2` as `= 1.2`, and `>= 0` as nothing.
pub fn gem_range(range: &str) -> String {
    let range = normalized(range);
    if range.is_empty() { ">=0".to_owned() } else { range.trim_start_matches('=').to_owned() }
}

/// Whether a range of npm admits a version. `None` for a tag, an address, or a form that Cargo's ranges lack.
pub fn npm_admits(range: &str, version: &Version) -> Option<bool> {
    let admits = |bound: &str| {
        // A bare version is exact, where Cargo would take it for `^`.
        let operator = if bound.starts_with(|c: char| c.is_ascii_digit()) { "=" } else { "" };
        Some(VersionReq::parse(&format!("{operator}{bound}")).ok()?.matches(version))
    };
    let admits_all = |bounds: &str| bounds.split_whitespace().try_fold(true, |all, bound| Some(all & admits(bound)?));
    range.split("||").try_fold(false, |any, bounds| Some(any | admits_all(bounds)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_of_npm() {
        let admits = |range| npm_admits(range, &Version::new(2, 1, 3));
        for range in ["^2.0.0", "~2.1", "2", "2.x", "2.1.3", "*", "", ">=1 <3", "^1 || ^2"] {
            assert_eq!(admits(range), Some(true), "{range}");
        }
        for range in ["^3", "~2.0", "2.1.0", "2.0.x", ">=1 <2", "^1 || ^3"] {
            assert_eq!(admits(range), Some(false), "{range}");
        }
        for range in ["latest", "github:a/b", "npm:b@^1", "1 - 3", ">= 1"] {
            assert_eq!(admits(range), None, "{range}");
        }
    }
}
