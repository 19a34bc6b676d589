//! A line of a file as a finding may show it: short, and without anything that could be a secret.

use super::name_words;
use crate::model::wording::one_line;

/// The most characters that are shown.
const SHOWN: usize = 80;
/// From this length on, a run of letters and digits may be a generated token.
const TOKEN_LENGTH: usize = 16;
/// What stands after a name with one of these words is withheld.
const SECRET_WORDS: [&str; 8] = ["auth", "authorization", "bearer", "credential", "key", "pass", "passphrase", "pwd"];
/// These count at the end of a longer word too, as in `PGPASSWORD`.
const SECRET_ENDINGS: [&str; 5] = ["apikey", "passwd", "password", "secret", "token"];

/// It withholds far more than is secret, since the path and the key are enough to find the line.
pub fn excerpt(line: &str) -> String {
    let (mut shown, mut is_withheld) = (String::new(), false);
    let is_in_word = |c: char| c.is_alphanumeric() || "_-+".contains(c);
    for piece in without_logins(&one_line(line, 4 * SHOWN)).split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        if is_withheld && !word.is_empty() {
            shown.push('…');
            break;
        }
        let is_token = word.len() >= TOKEN_LENGTH && word.contains(|c: char| c.is_ascii_digit());
        shown.extend([if is_token { "…" } else { word }, &piece[word.len()..]]);
        is_withheld |= names_a_secret(word);
    }
    one_line(&shown, SHOWN)
}

/// Whether the text has the name of a secret setting, such as `DB_PASSWORD` or `apiKey`.
pub fn names_a_secret(text: &str) -> bool {
    // The words come in the singular, which takes the last letter off `pass` too.
    let is_listed = |word: &str| SECRET_WORDS.iter().any(|&it| it == word || it.strip_suffix('s') == Some(word));
    name_words(text).iter().any(|word| is_listed(word) || SECRET_ENDINGS.iter().any(|end| word.ends_with(end)))
}

/// Takes the user and the password out of each address.
fn without_logins(line: &str) -> String {
    let without_login = |rest: &str| match rest.split(' ').next().and_then(|address| address.rfind('@')) {
        Some(end) => format!("…{}", &rest[end..]),
        None => rest.to_owned(),
    };
    let mut parts = line.split("://");
    parts.next().map(str::to_owned).into_iter().chain(parts.map(without_login)).collect::<Vec<_>>().join("://")
}

#[cfg(test)]
mod tests {
    use super::excerpt;

    #[test]
    fn secrets_are_withheld_and_settings_are_not() {
        assert_eq!(excerpt("  image = \"proxy:1.2.3\""), "image = \"proxy:1.2.3\"");
        assert_eq!(excerpt("dbPassword: \"two words\""), "dbPassword: \"…");
        assert_eq!(excerpt("url = \"postgres://app:p@ss@db:5432/a\""), "url = \"postgres://…@db:5432/a\"");
        assert_eq!(excerpt("value: q8Zr2LmX90vTb4Kd, size: 2"), "value: …, size: 2");
        for name in ["DB_PASS", "DB_PWD", "AUTHTOKEN", "PGPASSWORD", "clientSecrets"] {
            assert_eq!(excerpt(&format!("{name}=hunter")), format!("{name}=…"));
        }
    }
}
