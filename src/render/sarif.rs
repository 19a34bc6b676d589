//! SARIF 2.1.0, for code scanning.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::{Format, annotation, json};
use crate::model::{Audit, Finding, Summary, sha256};
use crate::rules::{self, Rule};

const HEAD: &str =
    r#"{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{"results":["#;
/// Code scanning wants a file for each result, even where the commit changes none.
const NO_FILE: &str = "COMMIT_EDITMSG";

/// One run, with a line for each error and warning.
#[derive(Default)]
pub struct Sarif {
    begun: bool,
}

impl Format for Sarif {
    fn commit(&mut self, out: &mut dyn Write, audit: &Audit) -> io::Result<()> {
        annotation::raised(audit).try_for_each(|finding| {
            writeln!(out, "{}", if std::mem::replace(&mut self.begun, true) { "," } else { HEAD })?;
            json::write(out, &result(audit, finding))
        })
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        write!(out, "{}\n],\"tool\":", if self.begun { "" } else { HEAD })?;
        let rules: Vec<Value> = rules::ALL.iter().map(|rule| descriptor(rule)).collect();
        json::write(
            out,
            &json!({"driver": {"name": "git-audit", "version": env!("CARGO_PKG_VERSION"), "rules": rules}}),
        )?;
        let remarks = [("error", summary.incomplete.clone()), ("warning", annotation::unchecked(summary))];
        let remarks: Vec<Value> = remarks
            .iter()
            .filter_map(|(level, text)| Some(json!({"level": level, "message": message(text.as_ref()?)})))
            .collect();
        write!(out, ",\n\"invocations\":")?;
        let succeeded = summary.incomplete.is_none();
        json::write(out, &json!([{"executionSuccessful": succeeded, "toolExecutionNotifications": remarks}]))?;
        write!(out, ",\"properties\":")?;
        json::write(out, &json!({"summary": summary}))?;
        writeln!(out, "}}]}}")
    }
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": message(rule.summary),
        "fullDescription": message(rule.summary),
        "help": {"text": rule.doc.trim(), "markdown": rule.doc.trim()},
        "defaultConfiguration": match rule.severity {
            Some(severity) => json!({"level": severity}),
            None => json!({"enabled": false}),
        },
    })
}

fn result(audit: &Audit, finding: &Finding) -> Value {
    let (id, line) = (audit.commit.id, finding.at.map(|at| at.line));
    let identity = format!("{id} {} {:?} {:?} {}", finding.rule, finding.at, finding.paths.first(), finding.message);
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": message(&annotation::describe(&audit.commit, finding)),
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri(annotation::file(audit, finding).unwrap_or(NO_FILE)), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": 1},
            },
            "logicalLocations": [{"name": id.short(), "fullyQualifiedName": id, "kind": "commit"}],
        }],
        // GitHub tells results apart by this key alone, and would take all on one file for the same.
        "partialFingerprints": {"primaryLocationLineHash": sha256(identity)[..32]},
        "properties": {"commit": id, "messageLine": line, "paths": finding.paths},
    })
}

/// In a message, braces mark placeholders and `[words](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}

/// A path as a relative reference.
fn uri(path: &str) -> String {
    let spell = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.trim_start_matches('/').bytes().map(spell).collect()
}
