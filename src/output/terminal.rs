//! What all terminal output shares: colours, and escaping a repository's text.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

use crate::model::inert::is_control;
use crate::model::{Severity, Standing};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const HASH: Style = AnsiColor::Yellow.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();

/// What CI runners take for the start of a command, anywhere in a line.
pub const COMMAND: &str = "##[";

/// The text on one line, with each control character spelled out, and with no command for a CI runner.
pub fn plain(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) && !text.contains(COMMAND) {
        return text.into();
    }
    let spell = |c: char| match c {
        '\t' => " ".to_owned(),
        c if is_control(c) => c.escape_default().to_string(),
        c => c.to_string(),
    };
    text.chars().map(spell).collect::<String>().replace(COMMAND, "## [").into()
}

/// The text in a style. Output that is no terminal drops the colours.
pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Error => AnsiColor::BrightRed.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default().bold(),
        Severity::Note => AnsiColor::Cyan.on_default().bold(),
    }
}

pub fn standing_style(standing: Standing) -> Style {
    match standing {
        Standing::Confirmed => GOOD,
        Standing::Consistent => AnsiColor::Cyan.on_default(),
        Standing::Contradicted => severity_style(Severity::Error),
        Standing::Unverifiable => DIM,
    }
}

/// The text as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    plain(&crate::model::inert::shell_word(text).replace(COMMAND, "##''[")).into_owned()
}
