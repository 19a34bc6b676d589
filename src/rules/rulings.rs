//! What rules conclude about one commit, before the engine weighs it.

use crate::model::{At, Basis, Claim, EvidenceLine, Family, Finding, Footprint, Form, Id, Severity, Verdict};

/// The words that make a claim, and how plainly they speak of the commit.
#[derive(Clone, Copy)]
pub struct Stated {
    pub family: Family,
    pub at: At,
    pub form: Form,
    /// Whether the words are about this very commit even where it marks a release, as a diffstat is.
    pub of_this_commit: bool,
    /// Whether the evidence is of an end result, such as a new file or a value, which holds whichever step of a squash
    /// brought it. An edit or a number may be that of another step.
    pub of_result: bool,
}

impl Stated {
    /// A claim whose form leaves no doubt, such as a plan's counts.
    pub fn new(family: Family, at: At) -> Self {
        Self::in_form(family, at, Form::Listed)
    }

    pub fn in_form(family: Family, at: At, form: Form) -> Self {
        Self { family, at, form, of_this_commit: false, of_result: false }
    }

    pub fn of_this_commit(self, of_this_commit: bool) -> Self {
        Self { of_this_commit, ..self }
    }

    pub fn of_result(self, of_result: bool) -> Self {
        Self { of_result, ..self }
    }
}

/// One rule's ruling on one claim.
pub struct Ruling {
    pub stated: Stated,
    pub claim: Claim,
}

/// A finding, with the places in [`Conclusions::rulings`] of the claims that it rests on.
pub struct Accusation {
    pub finding: Finding,
    pub rulings: std::ops::Range<usize>,
}

/// All that the rules have concluded. Only the engine reads this.
#[derive(Default)]
pub struct Conclusions {
    pub rulings: Vec<Ruling>,
    pub accusations: Vec<Accusation>,
    pub footprint: Footprint,
}

/// Where a rule writes its conclusions. It cannot read them back, nor those of another rule.
///
/// A rule says what the evidence shows. The engine then drops findings on loose words, excuses what a merge, a
/// revert, a squash or a release explains, and chooses between two rulings on the same words.
pub struct Rulings<'a> {
    rule: &'static str,
    conclusions: &'a mut Conclusions,
}

impl<'a> Rulings<'a> {
    pub fn new(rule: &'static str, conclusions: &'a mut Conclusions) -> Self {
        Self { rule, conclusions }
    }

    fn rule_on(&mut self, stated: Stated, verdict: Verdict, basis: Option<Basis>, evidence: String) -> &mut Claim {
        let Stated { family, at, .. } = stated;
        let claim = Claim { family, verdict, consistent: false, basis, at, evidence, path: None };
        &mut self.conclusions.rulings.push_mut(Ruling { stated, claim }).claim
    }

    /// The claim is true, and `proof` is about the very thing claimed.
    pub fn confirm(&mut self, stated: Stated, basis: Basis, proof: impl Into<String>) -> &mut Claim {
        self.rule_on(stated, Verdict::Confirmed, Some(basis), proof.into())
    }

    /// The claim agrees with what is known, but nothing proves it.
    pub fn consistent(&mut self, stated: Stated, why: impl Into<String>) {
        self.rule_on(stated, Verdict::Unverifiable, None, why.into()).consistent = true;
    }

    /// The same, where one file holds what agrees with it.
    pub fn consistent_in(&mut self, stated: Stated, path: &str, why: impl Into<String>) {
        let claim = self.rule_on(stated, Verdict::Unverifiable, None, why.into());
        (claim.consistent, claim.path) = (true, Some(path.to_owned()));
    }

    /// Nothing settles the claim.
    pub fn doubt(&mut self, stated: Stated, why: impl Into<String>) {
        self.rule_on(stated, Verdict::Unverifiable, None, why.into());
    }

    /// The claim is false. The finding points at its words, and has `proof` as its first evidence.
    pub fn contradict(
        &mut self,
        stated: Stated,
        basis: Basis,
        severity: Severity,
        message: impl Into<String>,
        proof: impl Into<EvidenceLine>,
    ) -> &mut Finding {
        self.contradict_all([(stated, proof)], basis, severity, message)
    }

    /// Several claims are false in the same way, and share one finding.
    pub fn contradict_all(
        &mut self,
        claims: impl IntoIterator<Item = (Stated, impl Into<EvidenceLine>)>,
        basis: Basis,
        severity: Severity,
        message: impl Into<String>,
    ) -> &mut Finding {
        /// More lines of evidence than this would hide the remedy.
        const MOST_PROOFS: usize = 4;
        let (mut finding, first) = (Finding::new(self.rule, severity, message), self.conclusions.rulings.len());
        for (stated, proof) in claims {
            finding.at.get_or_insert(stated.at);
            let proof: EvidenceLine = proof.into();
            self.rule_on(stated, Verdict::Contradicted, Some(basis), proof.to_string());
            if finding.evidence.len() < MOST_PROOFS && !finding.evidence.contains(&proof) {
                finding.evidence(proof);
            }
        }
        let rulings = first..self.conclusions.rulings.len();
        &mut self.conclusions.accusations.push_mut(Accusation { finding, rulings }).finding
    }

    /// A fault that is no false claim.
    pub fn flag(&mut self, severity: Severity, message: impl Into<String>) -> &mut Finding {
        self.raise(Finding::new(self.rule, severity, message))
    }

    /// The same, for a finding that is already made.
    pub fn raise(&mut self, finding: Finding) -> &mut Finding {
        &mut self.conclusions.accusations.push_mut(Accusation { finding, rulings: 0..0 }).finding
    }

    /// The commit adds this generated file, whether or not the message mentions it.
    pub fn adds_generated(&mut self, path: &str) {
        self.conclusions.footprint.generated.push(path.to_owned());
    }

    /// The commit undoes that one, whether it says so or not.
    pub fn reverts(&mut self, commit: Id) {
        self.conclusions.footprint.reverts.push(commit);
    }

    /// The commit calls itself a revert, and undoes nothing.
    pub fn reverts_nothing(&mut self) {
        self.conclusions.footprint.reverts_nothing = true;
    }
}
