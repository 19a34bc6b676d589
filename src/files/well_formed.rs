//! Whether a file of JSON, YAML, TOML or HCL parses. The parsers' own messages are dropped, since they quote the file.

use std::ops::Range;

use bstr::ByteSlice;
use serde::de::IgnoredAny;

use super::{Part, as_utf8, blanked, language};
use crate::model::path::{extension, file_name, folders};

/// A format whose syntax can be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataFormat {
    Json,
    /// With comments and trailing commas.
    RelaxedJson,
    Yaml,
    Toml,
    Hcl,
}

/// How the names of the files and folders begin whose tools take comments and trailing commas.
const RELAXED_JSON: &[&str] = &["tsconfig", "jsconfig", "appsettings", "launchSettings", "deno", "turbo", "."];

/// What the specification forbids and the common parsers accept, such as a closing bracket that is not indented.
const TOLERATED_IN_YAML: &[&str] = &["invalid indentation", "comments must be separated"];

impl DataFormat {
    pub fn of(path: &str) -> Option<Self> {
        let is_relaxed =
            || folders(path).chain([file_name(path)]).any(|it| RELAXED_JSON.iter().any(|start| it.starts_with(start)));
        Some(match extension(path) {
            "json" if !is_relaxed() => Self::Json,
            "json" | "jsonc" => Self::RelaxedJson,
            "yaml" | "yml" => Self::Yaml,
            "toml" => Self::Toml,
            "tf" | "tofu" | "tfvars" | "hcl" => Self::Hcl,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json | Self::RelaxedJson => "JSON",
            Self::Yaml => "YAML",
            Self::Toml => "TOML",
            Self::Hcl => "HCL",
        }
    }

    /// The line at which the parser gives up, if it does.
    pub fn error_line(self, content: &[u8]) -> Option<usize> {
        let content = as_utf8(content);
        let text = content.to_str_lossy();
        let line_of = |at: Range<usize>| 1 + text.as_bytes()[..at.start.min(text.len())].find_iter("\n").count();
        match self {
            Self::Json => serde_json::from_str::<IgnoredAny>(&text).err().map(|error| error.line()),
            Self::RelaxedJson => {
                let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
                jsonc_parser::parse_to_value(&text, &options).err().map(|error| error.line_display())
            }
            Self::Yaml => {
                let error = saphyr_parser::Parser::new_from_str(&text).find_map(Result::err)?;
                (!TOLERATED_IN_YAML.iter().any(|it| error.info().starts_with(it))).then(|| error.marker().line())
            }
            Self::Toml => toml::de::DeTable::parse(&text).err().map(|error| error.span().map_or(1, line_of)),
            Self::Hcl => hcl_edit::parser::parse_body(&text).err().map(|error| error.location().line()),
        }
    }

    /// Whether a text that fails at `line` is meant for another reader: it is a template, JSON with comments, or a
    /// stand-in for what is encrypted or kept in Git LFS.
    pub fn is_dialect(self, path: &str, content: &[u8], line: usize) -> bool {
        const HOLES: [&str; 3] = ["{{", "{%", "<%"];
        if ["$ANSIBLE_VAULT", "version https://git-lfs"].iter().any(|start| content.starts_with_str(start)) {
            return true;
        }
        if let Some(json) = language(path).filter(|_| matches!(self, Self::Json | Self::RelaxedJson)) {
            let code = blanked(json, content, &[Part::String]);
            let has_comments = self == Self::Json && (code.contains_str("//") || code.contains_str("/*"));
            return has_comments || code.contains(&b'$') || HOLES.iter().any(|hole| code.contains_str(hole));
        }
        // A hole within a string breaks nothing, and GitHub's `${{ … }}` is plain YAML.
        (1..).zip(content.lines()).any(|(number, text)| {
            let is_near = line.abs_diff(number) <= 1 && !text.contains_str("${{");
            HOLES.iter().any(|hole| text.trim_ascii_start().starts_with_str(hole) || is_near && text.contains_str(hole))
        })
    }
}
