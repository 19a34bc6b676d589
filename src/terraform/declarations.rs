//! The blocks of one configuration file, in HCL or JSON.

use anyhow::{Result, anyhow, ensure};
use hcl_edit::Span;
use hcl_edit::structure::{Block, Body};
use serde_json::Value;

use super::skeleton::skeleton;
use crate::model::{Commit, limits};

/// Whether Terraform or OpenTofu reads a file of this name as configuration.
pub fn is_configuration(name: &str) -> bool {
    !name.starts_with('.') && [".tf", ".tofu", ".tf.json", ".tofu.json"].iter().any(|end| name.ends_with(end))
}

/// Whether a file of this name makes its folder a Terragrunt unit.
pub fn is_terragrunt_unit(name: &str) -> bool {
    name == "terragrunt.hcl"
}

/// Whether a file of this name has Terragrunt generate units, which are then in no tree.
pub fn is_terragrunt_stack(name: &str) -> bool {
    name == "terragrunt.stack.hcl"
}

/// Whether a program is Terraform or OpenTofu itself, and no wrapper.
pub fn is_terraform_program(name: &str) -> bool {
    matches!(name, "tofu" | "terraform")
}

/// Whether a file of this name is any of those.
pub fn is_terraform(name: &str) -> bool {
    is_configuration(name) || is_terragrunt_unit(name) || is_terragrunt_stack(name)
}

/// Whether the blocks in a file of this name only amend those of other files.
pub fn is_override(name: &str) -> bool {
    let stem = name.trim_end_matches(".json").rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem == "override" || stem.ends_with("_override")
}

/// A `resource` block.
#[derive(Clone, Debug)]
pub struct Resource {
    /// `TYPE.NAME`.
    pub address: String,
    /// 0 in JSON.
    pub line: usize,
    /// Whether `count`, `for_each` or `enabled` decides how many there are.
    pub conditional: bool,
}

/// A `module` block.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    /// `None` where it is an expression.
    pub source: Option<String>,
}

/// A `moved` block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// A `removed` block.
#[derive(Clone, Debug)]
pub struct Removal {
    pub from: String,
    /// Whether it says `destroy = true`. Without that setting, Terraform destroys and OpenTofu does not.
    pub destroys: bool,
}

/// An `import` block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportBlock {
    /// The target, as written.
    pub to: String,
    pub line: usize,
}

/// What one file declares.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub resources: Vec<Resource>,
    pub calls: Vec<Call>,
    pub imports: Vec<ImportBlock>,
    pub moves: Vec<Move>,
    pub removals: Vec<Removal>,
    /// Terragrunt's `terraform { source = … }`, as written, without its quotation marks.
    pub source: Option<String>,
    /// Whether Terragrunt's `include` brings in more settings.
    pub includes: bool,
}

/// The text of a file that is within the size limit.
pub(super) fn decode(content: &[u8]) -> Result<String> {
    let limit = limits::HCL_SIZE;
    ensure!(content.len() <= limit, "it is larger than the limit of {} MiB for Terraform files", limit >> 20);
    Ok(Commit::decode(content, None))
}

/// The parser refuses more than 64 levels of nesting.
pub(super) fn parse_hcl(text: &str) -> Result<Body> {
    hcl_edit::parser::parse_body(text).map_err(|error| anyhow!("line {}: {}", error.location().line(), error.message()))
}

impl Declarations {
    /// Reads the file `name`, and refuses it if any part is malformed.
    pub fn parse(name: &str, content: &[u8]) -> Result<Self> {
        let text = decode(content)?;
        if name.ends_with(".json") {
            let mut found = Self::default();
            found.add_json(&serde_json::from_str(&text)?);
            return Ok(found);
        }
        Self::of_hcl(&text)
    }

    /// The same several times as fast, but it misses a syntax error inside a setting that declares nothing.
    pub fn skim(name: &str, content: &[u8]) -> Result<Self> {
        let skeleton = if name.ends_with(".json") { None } else { skeleton(&decode(content)?) };
        skeleton.and_then(|text| Self::of_hcl(&text).ok()).map_or_else(|| Self::parse(name, content), Ok)
    }

    fn of_hcl(text: &str) -> Result<Self> {
        let (body, mut found) = (parse_hcl(text)?, Self::default());
        let (mut line, mut counted) = (1, 0);
        for block in body.blocks() {
            let span = block.span().unwrap_or(counted..counted);
            line += text[counted..span.start].matches('\n').count();
            counted = span.start;
            found.add_block(block, text, line);
        }
        Ok(found)
    }

    fn add_block(&mut self, block: &Block, text: &str, line: usize) {
        let written =
            |key: &str| Some(text[block.body.get_attribute(key)?.value.span()?].trim().trim_matches('"').to_owned());
        match (block.ident.as_str(), &block.labels[..]) {
            ("resource", [kind, name]) => {
                let switched =
                    block.body.get_blocks("lifecycle").any(|lifecycle| lifecycle.body.has_attribute("enabled"));
                let conditional = switched || block.body.has_attribute("count") || block.body.has_attribute("for_each");
                self.resources.push(Resource {
                    address: format!("{}.{}", kind.as_str(), name.as_str()),
                    line,
                    conditional,
                });
            }
            ("module", [name]) => {
                let source =
                    block.body.get_attribute("source").and_then(|source| source.value.as_str()).map(str::to_owned);
                self.calls.push(Call { name: name.as_str().to_owned(), source });
            }
            ("import", []) => self.imports.extend(written("to").map(|to| ImportBlock { to, line })),
            ("moved", []) => self.moves.extend(written("from").zip(written("to")).map(|(from, to)| Move { from, to })),
            ("removed", []) => {
                let settings = block.body.get_blocks("lifecycle").filter_map(|it| it.body.get_attribute("destroy"));
                let destroys = settings.into_iter().any(|destroy| destroy.value.as_bool() == Some(true));
                self.removals.extend(written("from").map(|from| Removal { from, destroys }));
            }
            ("terraform", []) => self.source = written("source").or(self.source.take()),
            ("include", _) => self.includes = true,
            _ => {}
        }
    }

    fn add_json(&mut self, root: &Value) {
        let text = |block: &Value, key: &str| {
            Some(block.get(key)?.as_str()?.trim_start_matches("${").trim_end_matches('}').to_owned())
        };
        for (section, value) in members(root) {
            match section {
                "resource" => {
                    for (kind, (name, body)) in
                        members(value).flat_map(|(kind, named)| members(named).map(move |pair| (kind, pair)))
                    {
                        let conditional = members(body).any(|(key, _)| key == "count" || key == "for_each");
                        self.resources.push(Resource { address: format!("{kind}.{name}"), line: 0, conditional });
                    }
                }
                "module" => self.calls.extend(members(value).map(|(name, body)| Call {
                    name: name.to_owned(),
                    source: blocks(body).find_map(|block| text(block, "source")),
                })),
                "import" => self
                    .imports
                    .extend(blocks(value).filter_map(|block| text(block, "to")).map(|to| ImportBlock { to, line: 0 })),
                "moved" => self.moves.extend(
                    blocks(value).filter_map(|block| Some(Move { from: text(block, "from")?, to: text(block, "to")? })),
                ),
                "removed" => self.removals.extend(blocks(value).filter_map(|block| {
                    let destroys = blocks(&block["lifecycle"]).any(|lifecycle| lifecycle["destroy"] == true);
                    Some(Removal { from: text(block, "from")?, destroys })
                })),
                _ => {}
            }
        }
    }
}

/// In JSON, any level of blocks may be one object or an array of them.
fn blocks(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    blocks(value)
        .filter_map(Value::as_object)
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
        .filter(|(key, _)| *key != "//")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::Declarations;

    const HEADERS: &[&str] =
        &["resource \"a_b\" \"c\"", "module m", "import", "moved", "removed", "terraform", "locals"];
    const KEYS: &[&str] = &["count", "for_each", "source", "from", "to", "name", "counter", "count-of"];
    const VALUES: &[&str] = &[
        "a.b[\"}\"]",
        "\"./x\" # }",
        "{\n count = 1\n}",
        "[\n1, /* ] */\n]",
        "\"${f(\"{\")}$${\"",
        "<<EOT\n}\nresource \"x_y\" \"z\" {\nEOT",
        "<<-end\n  count = 1\n  end",
        "1\nlifecycle {\n destroy = true\n enabled = true\n}",
        "1\ninner {\n for_each = a\n}",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(500) })]

        #[test]
        fn the_skeleton_declares_what_the_whole_file_does(
            blocks in prop::collection::vec((select(HEADERS), prop::collection::btree_map(select(KEYS), select(VALUES), 0..4)), 0..4),
        ) {
            let mut text = String::new();
            for (header, settings) in blocks {
                let body: String = settings.iter().map(|(key, value)| format!("  {key} = {value}\n")).collect();
                text += &format!("{header} {{\n{body}}}\n");
            }
            let (quick, whole) = (Declarations::skim("a.tf", text.as_bytes()).unwrap(), Declarations::of_hcl(&text).unwrap());
            prop_assert_eq!(format!("{quick:?}"), format!("{whole:?}"));
        }
    }
}
