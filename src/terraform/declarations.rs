//! The blocks of one configuration file, in HCL or JSON.

use anyhow::{Result, anyhow, ensure};
use hcl_edit::Span;
use hcl_edit::structure::Block;
use serde_json::Value;

use crate::model::{Commit, limits};

/// Whether Terraform or OpenTofu reads a file of this name as configuration.
pub fn is_configuration(name: &str) -> bool {
    !name.starts_with('.') && [".tf", ".tofu", ".tf.json", ".tofu.json"].iter().any(|end| name.ends_with(end))
}

/// Whether a file of this name makes its folder a Terragrunt unit.
pub fn is_terragrunt_unit(name: &str) -> bool {
    name == "terragrunt.hcl"
}

/// Whether a file of this name is either of those.
pub fn is_terraform(name: &str) -> bool {
    is_configuration(name) || is_terragrunt_unit(name)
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
    /// Differs when the block's text does, white space aside.
    pub digest: u64,
}

/// A `module` block.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    /// `None` where it is an expression.
    pub source: Option<String>,
    pub digest: u64,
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
    /// The addresses on either side of `moved` blocks, and those in `removed` blocks.
    pub moved: Vec<String>,
    /// Terragrunt's `terraform { source = … }`, as written, without its quotation marks.
    pub source: Option<String>,
    /// Whether Terragrunt's `include` brings in more settings.
    pub includes: bool,
}

fn digest(text: &str) -> u64 {
    crate::model::digest(text.split_whitespace().collect::<String>())
}

impl Declarations {
    /// Reads the file `name`. The parser refuses more than 64 levels of nesting.
    pub fn parse(name: &str, content: &[u8]) -> Result<Self> {
        ensure!(
            content.len() <= limits::HCL_SIZE,
            "it is larger than the limit of {} MiB for Terraform files",
            limits::HCL_SIZE >> 20
        );
        let text = Commit::decode(content, None);
        let mut found = Self::default();
        if name.ends_with(".json") {
            found.add_json(&serde_json::from_str(&text)?);
            return Ok(found);
        }
        let body = hcl_edit::parser::parse_body(&text)
            .map_err(|error| anyhow!("line {}: {}", error.location().line(), error.message()))?;
        let (mut line, mut counted) = (1, 0);
        for block in body.blocks() {
            let span = block.span().unwrap_or(counted..counted);
            line += text[counted..span.start].matches('\n').count();
            counted = span.start;
            found.add_block(block, &text, line, digest(&text[span]));
        }
        Ok(found)
    }

    fn add_block(&mut self, block: &Block, text: &str, line: usize, digest: u64) {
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
                    digest,
                });
            }
            ("module", [name]) => {
                let source =
                    block.body.get_attribute("source").and_then(|source| source.value.as_str()).map(str::to_owned);
                self.calls.push(Call { name: name.as_str().to_owned(), source, digest });
            }
            ("import", []) => self.imports.extend(written("to").map(|to| ImportBlock { to, line })),
            ("moved" | "removed", []) => self.moved.extend(["from", "to"].into_iter().filter_map(written)),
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
                        self.resources.push(Resource {
                            address: format!("{kind}.{name}"),
                            line: 0,
                            conditional,
                            digest: digest(&body.to_string()),
                        });
                    }
                }
                "module" => self.calls.extend(members(value).map(|(name, body)| Call {
                    name: name.to_owned(),
                    source: blocks(body).find_map(|block| text(block, "source")),
                    digest: digest(&body.to_string()),
                })),
                "import" => self
                    .imports
                    .extend(blocks(value).filter_map(|block| text(block, "to")).map(|to| ImportBlock { to, line: 0 })),
                "moved" | "removed" => self
                    .moved
                    .extend(blocks(value).flat_map(|block| [text(block, "from"), text(block, "to")]).flatten()),
                _ => {}
            }
        }
    }
}

/// In JSON, any level of blocks may be one object or an array of them.
fn blocks(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}

fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    blocks(value)
        .filter_map(Value::as_object)
        .flatten()
        .map(|(key, value)| (key.as_str(), value))
        .filter(|(key, _)| *key != "//")
}
