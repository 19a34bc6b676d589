//! Values as they are written in a message and in a file.

/// The runs of characters that can be a value.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .map(|word| word.trim_matches('.'))
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
}

pub fn bare(value: &str) -> &str {
    value.trim_start_matches(['v', 'V', '^', '~', '=', '>', '@']).trim_end_matches('%')
}

/// An amount of memory or time in its smallest unit.
fn amount(value: &str) -> Option<f64> {
    let split = value.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(value.len());
    let scale = match value[split..].to_ascii_lowercase().as_str() {
        "" | "s" => 1_u64,
        "min" => 60,
        "h" => 3600,
        "d" => 86_400,
        "k" | "ki" | "kb" | "kib" => 1 << 10,
        "m" | "mi" | "mb" | "mib" => 1 << 20,
        "g" | "gi" | "gb" | "gib" => 1 << 30,
        "t" | "ti" | "tb" | "tib" => 1 << 40,
        _ => return None,
    };
    value[..split].parse::<f64>().ok().map(|number| number * scale as f64)
}

/// Whether a line has the value: as it stands, with more digits, or as the same amount.
pub fn has(line: &str, value: &str) -> bool {
    if is_word(value) {
        return line.split(|c: char| !c.is_alphanumeric()).any(|word| word.eq_ignore_ascii_case(value));
    }
    let value = bare(value);
    let unit = value.ends_with(|c: char| c.is_ascii_alphabetic());
    let digits = value.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    if !unit && !line.contains(digits) {
        return false;
    }
    let (line, value) = (&line.to_ascii_lowercase(), &value.to_ascii_lowercase());
    let is_hash = value.len() >= 7 && value.bytes().all(|b| b.is_ascii_hexdigit());
    let stands = line.match_indices(value.as_str()).any(|(at, _)| {
        let (before, after) = (line[..at].chars().next_back(), line[at + value.len()..].chars().next());
        // `10.3` is the end of 2025.10.3, but `3` is not.
        let continued = before.is_some_and(|c| c.is_ascii_digit() || c == '.' && !value.contains('.'));
        is_hash || !continued && !after.is_some_and(|c| c.is_ascii_digit())
    });
    stands || unit && amount(value).is_some_and(|wanted| words(line).any(|word| amount(word) == Some(wanted)))
}

/// Whether two values are of one kind: both versions, or both amounts with a unit.
pub fn alike(written: &str, real: &str) -> bool {
    let dotted = |value: &str| {
        value.starts_with(|c: char| c.is_ascii_digit())
            && (1..=2).contains(&value.matches('.').count())
            && !value.ends_with(|c: char| c.is_ascii_alphabetic())
    };
    let unit = |value: &str| value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').to_ascii_lowercase();
    let plain =
        |value: &str| !value.contains('.') && value.starts_with(|c: char| c.is_ascii_digit()) && value.len() < 7;
    dotted(written.split(['-', '+']).next().unwrap_or(written)) && dotted(real)
        || plain(written)
            && plain(real)
            && (unit(written) == unit(real) || unit(written) == "s" && unit(real).is_empty())
}

/// Whether a value is a word, such as `debug`, and no number.
pub fn is_word(value: &str) -> bool {
    value.chars().all(char::is_alphabetic)
}

/// What a line sets `name` to: `"name": "1.2"`, `name = debug`, `name==1.2`, `name v1.2`.
pub fn setting<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let rest = line.trim_start().trim_start_matches(['"', '\'']).strip_prefix(name)?;
    let value = rest.trim_start_matches(['"', '\'', ':', '=', ' ', '>', '~', '^']);
    let assigned = rest[..rest.len() - value.len()].contains([':', '=']) || rest.starts_with(" v");
    Some(value.trim_end_matches(['"', '\'', ',', ';', ' '])).filter(|value| assigned && !value.is_empty())
}
