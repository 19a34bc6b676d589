//! The patterns that the tables of paths are written in. They need no compiling, so a table costs nothing at start-up.

/// Whether the last components of a path match a pattern. `*` is any run within a name, `%` is one digit, and a
/// leading `/` is the root.
#[inline]
pub(super) fn ends_like(path: &str, pattern: &str) -> bool {
    may_end_like(path.as_bytes(), pattern.as_bytes()) && matches_backwards(path.as_bytes(), pattern.as_bytes())
}

/// Most patterns fail at their last byte.
#[inline]
fn may_end_like(path: &[u8], pattern: &[u8]) -> bool {
    match pattern.last() {
        None | Some(b'*' | b'/') => true,
        Some(b'%') => path.last().is_some_and(u8::is_ascii_digit),
        last => path.last() == last,
    }
}

pub(super) fn ends_like_any(path: &str, patterns: &[&str]) -> bool {
    patterns.iter().any(|pattern| ends_like(path, pattern))
}

fn matches_backwards(mut path: &[u8], mut pattern: &[u8]) -> bool {
    loop {
        (path, pattern) = match (path, pattern) {
            (_, b"*") | ([] | [.., b'/'], []) | ([], b"/") => return true,
            (_, [rest @ .., b'*']) => {
                let name_start = path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
                return (name_start..=path.len())
                    .any(|end| may_end_like(&path[..end], rest) && matches_backwards(&path[..end], rest));
            }
            ([before @ .., b'0'..=b'9'], [rest @ .., b'%']) => (before, rest),
            ([before @ .., byte], [rest @ .., wanted]) if byte == wanted && *wanted != b'%' && pattern != b"/" => {
                (before, rest)
            }
            _ => return false,
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(500) })]

        #[test]
        fn a_pattern_means_what_its_regular_expression_does(
            path in "([ab1]{1,2}/){0,2}[ab1]{1,3}",
            pattern in "/?([ab%*]{1,2}/)?[ab%*]{1,3}",
        ) {
            let body = pattern.trim_start_matches('/').replace('*', "[^/]*").replace('%', "[0-9]");
            let start = if pattern.starts_with('/') { "^" } else { "(^|/)" };
            let expected = regex::Regex::new(&format!("{start}{body}$")).unwrap().is_match(&path);
            prop_assert_eq!(super::ends_like(&path, &pattern), expected);
        }
    }
}
