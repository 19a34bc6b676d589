//! Totals over a range of audits.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Audit, Family, Finding, Severity, Standing, Verdict};

/// Totals over a range of audits.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    pub commits: usize,
    pub errors: usize,
    pub warnings: usize,
    pub waived: usize,
    #[serde(rename = "mended")]
    pub fixed: usize,
    /// The findings that only repeat a cause, and are not among the errors and warnings.
    pub repeated: usize,
    /// The same by rule and cause.
    #[serde(skip)]
    pub causes: BTreeMap<(&'static str, String), usize>,
    pub skipped: usize,
    /// The number of items that a missing object or a size limit left unchecked.
    pub unchecked: usize,
    /// The first few of them, each with its commit.
    pub unchecked_examples: Vec<String>,
    /// Claims by family and verdict.
    pub claims: BTreeMap<Family, BTreeMap<Verdict, usize>>,
    /// How many of the unverifiable claims of each family are consistent.
    pub consistent: BTreeMap<Family, usize>,
    /// Errors and warnings by rule and severity.
    pub rules: BTreeMap<&'static str, BTreeMap<Severity, usize>>,
    /// Why the history could not be walked to its end, with the remedy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// Why the audit cannot pass, where objects that it needed are missing and that is not allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<&'static str>,
}

impl Summary {
    /// Why the audit could not do all of its job.
    pub fn failure(&self) -> Option<&str> {
        self.incomplete.as_deref().or(self.missing)
    }

    pub fn add(&mut self, audit: &Audit) {
        self.commits += 1;
        self.skipped += usize::from(audit.skipped);
        self.unchecked += audit.unchecked.len();
        let room = 5 - self.unchecked_examples.len();
        let named = |what: &String| format!("{} {what}", audit.commit.id.short());
        self.unchecked_examples.extend(audit.unchecked.iter().take(room).map(named));
        for claim in &audit.claims {
            *self.claims.entry(claim.family).or_default().entry(claim.verdict).or_default() += 1;
            if claim.consistent {
                *self.consistent.entry(claim.family).or_default() += 1;
            }
        }
        audit.findings.iter().for_each(|finding| self.add_finding(finding));
    }

    /// The number of a family's claims with this standing.
    pub fn count(&self, family: Family, standing: Standing) -> usize {
        let with = |verdict| self.claims.get(&family).and_then(|counts| counts.get(&verdict)).copied().unwrap_or(0);
        let consistent = self.consistent.get(&family).copied().unwrap_or(0);
        match standing {
            Standing::Confirmed => with(Verdict::Confirmed),
            Standing::Consistent => consistent,
            Standing::Contradicted => with(Verdict::Contradicted),
            Standing::Unverifiable => with(Verdict::Unverifiable) - consistent,
        }
    }

    /// The same over all families.
    pub fn total(&self, standing: Standing) -> usize {
        self.claims.keys().map(|&family| self.count(family, standing)).sum()
    }

    pub fn add_finding(&mut self, finding: &Finding) {
        self.waived += usize::from(finding.waived.is_some());
        if let (Some(cause), Some(_)) = (&finding.cause, finding.same_cause_as) {
            self.repeated += 1;
            *self.causes.entry((finding.rule, cause.clone())).or_default() += 1;
            return;
        }
        match finding.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
            Severity::Note => return,
        }
        self.fixed += usize::from(finding.fixed_by.is_some());
        *self.rules.entry(finding.rule).or_default().entry(finding.severity).or_default() += 1;
    }
}
