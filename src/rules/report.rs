//! Collects what the rules conclude about one commit.

use std::collections::BTreeMap;

use crate::model::{At, Claim, Family, Finding, Footprint, Severity, Verdict};

/// The claims and findings on one commit so far.
#[derive(Default)]
pub struct Report {
    /// The id of the rule that is running.
    pub rule: &'static str,
    pub claims: Vec<Claim>,
    pub findings: Vec<Finding>,
    pub footprint: Footprint,
}

impl Report {
    pub fn claim(&mut self, family: Family, verdict: Verdict, at: At, evidence: impl Into<String>) {
        self.claims.push(Claim { family, verdict, at, evidence: evidence.into(), path: None });
    }

    pub fn confirm(&mut self, family: Family, at: At, evidence: impl Into<String>) {
        self.claim(family, Verdict::Confirmed, at, evidence);
    }

    /// Confirms a claim, and names the file that holds the evidence.
    pub fn confirm_by(&mut self, family: Family, at: At, evidence: String, path: Option<String>) {
        self.claims.push(Claim { family, verdict: Verdict::Confirmed, at, evidence, path });
    }

    pub fn doubt(&mut self, family: Family, at: At, why: impl Into<String>) {
        self.claim(family, Verdict::Unverifiable, at, why);
    }

    /// Records a false claim and the finding that goes with it.
    pub fn contradict(
        &mut self,
        family: Family,
        at: At,
        severity: Severity,
        message: String,
        evidence: String,
    ) -> &mut Finding {
        self.claim(family, Verdict::Contradicted, at, evidence.clone());
        self.flag(severity, message).at(at).evidence(evidence)
    }

    /// Adds the conclusions of a better source. Its claims replace those on the same words, but a doubt replaces no verdict.
    pub fn overrule(&mut self, other: &Self) {
        let mut places: BTreeMap<_, _> =
            self.claims.iter().zip(0..).map(|(own, place)| ((own.family, own.at.span), place)).collect();
        for claim in &other.claims {
            match places.remove(&(claim.family, claim.at.span)).map(|place: usize| &mut self.claims[place]) {
                Some(own) if claim.verdict == Verdict::Unverifiable && own.verdict != Verdict::Unverifiable => {}
                Some(own) => *own = claim.clone(),
                None => self.claims.push(claim.clone()),
            }
        }
        self.findings.extend_from_slice(&other.findings);
    }

    /// Records a finding of the running rule.
    pub fn flag(&mut self, severity: Severity, message: impl Into<String>) -> &mut Finding {
        self.findings.push_mut(Finding::new(self.rule, severity, message))
    }
}
