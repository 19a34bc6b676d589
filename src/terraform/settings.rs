//! Digests of what Terraform files set, which comments and layout do not change.

use std::collections::BTreeMap;

use crate::files::{Part, as_utf8, language_named, lex};
use crate::model::digest;

/// What some files of one folder set.
#[derive(Default)]
pub struct Settings {
    /// For the address of each `resource` and `module` block, its digest and its file.
    pub blocks: BTreeMap<String, (u64, String)>,
    /// One digest of all else, in any order, but for `import`, `moved` and `removed` blocks.
    pub rest: u64,
}

impl Settings {
    /// Adds a file of HCL. `None` if its braces do not match.
    pub fn add_hcl(&mut self, path: &str, content: &[u8]) -> Option<()> {
        let text = as_utf8(content);
        let (mut header, mut body, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        for piece in lex(language_named("hcl")?, &text).into_iter().filter(|piece| piece.part != Part::Comment) {
            let is_code = piece.part == Part::Code;
            for &byte in text[piece.at].iter().filter(|&&byte| byte != b'\r') {
                header.extend((depth == 0).then_some(byte));
                body.extend((!is_code || !byte.is_ascii_whitespace()).then_some(byte));
                if is_code && byte == b'{' {
                    depth += 1;
                } else if is_code && byte == b'}' {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        self.add_statement(path, &std::mem::take(&mut header), &std::mem::take(&mut body));
                    }
                }
            }
        }
        if !body.is_empty() {
            self.add_statement(path, &[], &body);
        }
        (depth == 0).then_some(())
    }

    /// Adds something that is no block, by its digest.
    pub fn add_other(&mut self, digest: u64) {
        self.rest = self.rest.wrapping_add(digest);
    }

    fn add_statement(&mut self, path: &str, header: &[u8], body: &[u8]) {
        // A relative path gains and loses `../` when its stack moves.
        let digest = digest(String::from_utf8_lossy(body).replace("../", ""));
        let header = String::from_utf8_lossy(header);
        let words = header.split(|c: char| c.is_whitespace() || c == '"' || c == '{').filter(|word| !word.is_empty());
        match words.take(4).collect::<Vec<_>>()[..] {
            ["resource", kind, name] | [kind @ "module", name] => {
                self.blocks.insert(format!("{kind}.{name}"), (digest, path.to_owned()));
            }
            ["import" | "moved" | "removed"] => {}
            _ => self.add_other(digest),
        }
    }
}
