//! Values as they are written in a message and in a file: versions, amounts, hashes and words.

use rustc_hash::FxHashSet;

/// The fewest digits of an abbreviated hash.
const HASH_DIGITS: usize = 7;

/// The runs of characters in a line that can be a version or an amount.
pub fn numbers(line: &str) -> impl Iterator<Item = &str> {
    let runs = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    runs.map(|run| bare(run.trim_matches('.'))).filter(|run| run.contains(|c: char| c.is_ascii_digit()))
}

/// A value without the marks of a version's range or of a percentage.
pub fn bare(value: &str) -> &str {
    value.trim_start_matches(['v', 'V', '^', '~', '=', '>', '<', '@']).trim_end_matches('%')
}

/// Whether a value is a word, such as `debug`, and no number.
pub fn is_word(value: &str) -> bool {
    value.chars().all(char::is_alphabetic)
}

pub fn is_version(value: &str) -> bool {
    let release = bare(value).split(['-', '+']).next().unwrap_or_default();
    release.contains('.') && release.split('.').all(|part| part.parse::<u32>().is_ok())
}

/// Whether a text is only versions and their operators, such as `^1.2`, `2.x` or `>=1, <2`.
pub fn is_version_range(text: &str) -> bool {
    let mut versions = text.split(|c| " ,|^~<>=!".contains(c)).filter(|part| !part.is_empty()).peekable();
    let is_one = |part: &str| is_version(part) || is_plain(part.trim_end_matches(['.', 'x', '*']));
    versions.peek().is_some() && versions.all(is_one) && !text.contains([':', '/', '@'])
}

/// Whether a value from a file may be printed: it is a version, or a number with a known unit or none.
pub fn is_plain(value: &str) -> bool {
    /// A longer run of digits may be an account's number or a code.
    const MOST_DIGITS: usize = 7;
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    is_version(value) || digits <= MOST_DIGITS && !magnitudes(bare(value)).is_empty()
}

fn is_hash(value: &str) -> bool {
    value.len() >= HASH_DIGITS && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether a value is unlikely to stand in a diff by chance.
pub fn is_distinctive(value: &str) -> bool {
    is_version(value) || is_hash(value)
}

/// The number and the unit of an amount.
fn split_amount(value: &str) -> Option<(f64, String)> {
    let (number, unit) = value.split_at(value.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(value.len()));
    Some((number.replace([',', '_'], "").parse().ok()?, unit.to_ascii_lowercase()))
}

/// The plain numbers that an amount can be written as: bytes, seconds or milliseconds.
fn magnitudes(value: &str) -> Vec<f64> {
    let Some((number, unit)) = split_amount(value) else { return Vec::new() };
    let scales: &[f64] = match unit.as_str() {
        "" | "ms" => &[1.0],
        "s" => &[1.0, 1e3],
        "min" => &[60.0, 60e3],
        "h" => &[3600.0, 3600e3],
        "d" => &[86_400.0],
        "k" => &[1024.0, 1e3],
        "ki" | "kb" | "kib" => &[1024.0],
        "m" => &[1_048_576.0, 60.0],
        "mi" | "mb" | "mib" => &[1_048_576.0],
        "g" | "gi" | "gb" | "gib" => &[1_073_741_824.0],
        "t" | "ti" | "tb" | "tib" => &[1_099_511_627_776.0],
        _ => &[],
    };
    scales.iter().map(|scale| number * scale).collect()
}

/// Whether a line has the value: as it stands, with more digits, or as the same amount with another unit or none.
pub fn has(line: &str, value: &str) -> bool {
    if is_word(value) {
        return line.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(value));
    }
    let value = bare(value);
    let has_unit = value.ends_with(|c: char| c.is_ascii_alphabetic());
    let digits = value.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    if !has_unit && !line.contains(digits) {
        return false;
    }
    let (line, value) =
        (&line.to_ascii_lowercase().replace('_', ""), &value.to_ascii_lowercase().replace(['_', ','], ""));
    let stands = line.match_indices(value.as_str()).any(|(at, _)| {
        let (before, after) = (line[..at].chars().next_back(), line[at + value.len()..].chars().next());
        // `10.3` is the end of 2025.10.3, but `3` is not.
        let is_padding = before == Some('0') && !line[..at - 1].ends_with(|c: char| c.is_ascii_digit() || c == '.');
        let continued = !is_padding && before.is_some_and(|c| c.is_ascii_digit() || c == '.' && !value.contains('.'));
        is_hash(value) || !continued && !after.is_some_and(|c| c.is_ascii_digit())
    });
    let same_amount = |written: &str| {
        let in_other_units = magnitudes(written).iter().any(|magnitude| magnitudes(value).contains(magnitude));
        in_other_units || split_amount(value).is_some_and(|(number, _)| written.parse() == Ok(number))
    };
    stands || has_unit && numbers(line).any(same_amount)
}

/// Whether a line that has the value makes something else of it: a negative, a product, an upper bound or a preview.
pub fn qualifies(line: &str, value: &str) -> bool {
    const PREVIEWS: [&str; 6] = ["alpha", "beta", "canary", "dev", "pre", "rc"];
    let Some((before, after)) = line.rsplit_once(bare(value)) else { return false };
    let is_negative = before.strip_suffix('-').is_some_and(|rest| rest.ends_with([' ', '=', ':', '(']));
    let is_bound = !value.starts_with('<') && before.ends_with('<') || before.ends_with("!=");
    let is_preview = PREVIEWS.iter().any(|mark| after.trim_start_matches(['-', '.']).starts_with(mark));
    is_negative || is_bound || is_preview || is_computed(line) && !value.ends_with(char::is_alphabetic)
}

/// Whether a line multiplies numbers, so that no one of them is its value.
pub fn is_computed(line: &str) -> bool {
    let is_between_digits = |(at, _): (usize, &str)| {
        line[..at].trim_end().ends_with(|c: char| c.is_ascii_digit())
            && line[at + 1..].trim_start().starts_with(|c: char| c.is_ascii_digit())
    };
    line.match_indices('*').any(is_between_digits)
}

/// How two values of one kind compare; `None` where that is not plain.
pub fn compare(old: &str, new: &str) -> Option<std::cmp::Ordering> {
    let parts = |version: &str| version.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u64>>>();
    let size = |amount: &str| magnitudes(amount).first().copied();
    alike(old, new).then_some(())?;
    if is_version(old) { Some(parts(old)?.cmp(&parts(new)?)) } else { size(old)?.partial_cmp(&size(new)?) }
}

/// Whether `short` can stand for `full`, as the tag `2` does for 2.0.1.
pub fn abbreviates(short: &str, full: &str) -> bool {
    bare(full).strip_prefix(bare(short)).is_some_and(|rest| rest.starts_with(['.', '-', '+']))
}

/// Whether two values are of one kind, so that they differ if they read differently: both words, both versions, both sizes, or
/// both amounts in one unit.
pub fn alike(written: &str, real: &str) -> bool {
    let unit = |value: &str| split_amount(bare(value)).filter(|_| !is_hash(value)).map(|(_, unit)| unit);
    match (is_version(written), is_version(real)) {
        (true, true) => true,
        (false, false) => {
            let are_sizes = [written, real].iter().all(|it| unit(it).is_some_and(|unit| unit.ends_with(['i', 'b'])));
            is_word(written) && is_word(real) || are_sizes || unit(written).is_some() && unit(written) == unit(real)
        }
        _ => false,
    }
}

/// The first number that a line loses, if it loses one, and the first that it gains.
pub fn replaced<'a>(old: &'a str, new: &'a str) -> Option<(Option<&'a str>, &'a str)> {
    let only_in = |line: &'a str, other: &'a str| {
        let others: FxHashSet<&str> = numbers(other).collect();
        numbers(line).find(|number| !others.contains(number))
    };
    Some((only_in(old, new), only_in(new, old)?))
}

/// The same, where what it gains is of one kind with `stated`. For a word, these are the whole values of the two lines.
pub fn replaced_like<'a>(old: &'a str, new: &'a str, stated: &str) -> Option<(Option<&'a str>, &'a str)> {
    let assigned = |line: &'a str| Some(line.rsplit_once([':', '='])?.1.trim_matches(|c: char| !c.is_alphanumeric()));
    if is_word(stated) {
        return Some((assigned(old), assigned(new).filter(|&word| is_word(word) && Some(word) != assigned(old))?));
    }
    replaced(old, new).filter(|(_, value)| alike(stated, value) && !is_computed(new))
}
