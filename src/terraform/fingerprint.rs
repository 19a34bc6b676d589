//! The digest of a configuration file, to which recorded runs are bound. It is part of a stored format.

use anyhow::Result;
use hcl_edit::Span;
use hcl_edit::structure::Body;
use serde_json::Value;

use super::declarations::{decode, members, parse_hcl};
use crate::files::generated::TERRAGRUNT_SIGNATURE;
use crate::model::sha256;

/// SHA-256 of the file `name` without its `import` blocks. `None` if nothing else is in it, or if Terragrunt
/// generated it.
pub fn fingerprint(name: &str, content: &[u8]) -> Result<Option<String>> {
    let text = decode(content)?;
    if name.ends_with(".json") {
        let mut root: Value = serde_json::from_str(&text)?;
        root.as_object_mut().map(|sections| sections.remove("import"));
        root.sort_all_objects();
        return Ok(members(&root).next().map(|_| sha256(root.to_string())));
    }
    Ok(of_hcl(&parse_hcl(&text)?, &text))
}

/// Leaves out each `import` block with the comments above it, and the white space between blocks.
fn of_hcl(body: &Body, text: &str) -> Option<String> {
    if text.lines().next()?.trim_end().ends_with(TERRAGRUNT_SIGNATURE) {
        return None;
    }
    let (mut kept, mut done) = (Vec::new(), 0);
    for structure in body {
        let span = structure.span().unwrap_or(done..done);
        let above = &text[done..span.start];
        if structure.as_block().is_some_and(|block| block.has_ident("import")) {
            // A comment that a blank line sets apart heads the file or a section, and may well stay.
            kept.extend(above.rsplit_once("\n\n").into_iter().flat_map(|(apart, _)| apart.split_whitespace()));
        } else {
            kept.extend(above.split_whitespace().chain([text[span.clone()].trim()]));
        }
        done = span.end;
    }
    kept.extend(text[done..].split_whitespace());
    let only_imports = body.iter().all(|structure| structure.as_block().is_some_and(|block| block.has_ident("import")));
    (!only_imports).then(|| sha256(kept.join("\n")))
}
