//! Weighs what the rules conclude. Form, excuses and precedence are applied here and nowhere else.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::message::Document;
use crate::model::{Basis, Claim, Commit, Family, Finding, Footprint, Form, Severity, Standing, Verdict};
use crate::rules::{Accusation, Conclusions, Excuses, Ruling};

/// What remains after excuses and caps are applied.
#[derive(Default)]
pub struct Judgement {
    /// In the order of the message.
    pub claims: Vec<Claim>,
    /// The worst first.
    pub findings: Vec<Finding>,
    pub footprint: Footprint,
}

/// The ways in which a message may describe something other than the diff of its commit.
pub struct Circumstances<'a> {
    pub commit: &'a Commit,
    pub document: &'a Document<'a>,
}

impl Circumstances<'_> {
    /// Whether the message was written for this diff, so that what it leaves out can be held against it.
    pub fn message_describes_diff(&self) -> bool {
        self.document.was_read() && !self.commit.is_merge() && !self.document.facts.subject.autosquash
    }

    /// The excuses that rules are told of beforehand. Merges and squashes have the largest diffs to search.
    pub fn excuses(&self) -> Excuses {
        let is_merge = self.commit.is_merge();
        Excuses { other_diffs: is_merge || self.document.facts.squash, loose_words: is_merge }
    }

    /// Why a claim that the evidence contradicts may still be honest.
    fn excuse(&self, ruling: &Ruling) -> Option<&'static str> {
        let facts = &self.document.facts;
        let basis = ruling.claim.basis?;
        let (by_tree, by_history) = (basis == Basis::Tree, basis == Basis::History);
        if (by_tree || by_history) && self.commit.is_merge() {
            Some("a merge's message may describe either side")
        } else if (by_tree || by_history) && facts.subject.autosquash {
            Some("the message belongs to another commit")
        } else if (by_tree || by_history) && facts.squash {
            Some("the steps of a squash may cancel out")
        } else if by_tree && facts.subject.revert {
            Some("a revert may quote the message that it undoes")
        } else if by_tree && !ruling.stated.of_this_commit && self.document.is_release() {
            Some("a release may describe the commits before it")
        } else {
            None
        }
    }

    /// Whether the words are a step of a squash, and the diff that confirms them may be another step's.
    fn may_be_other_step(&self, Ruling { stated, claim }: &Ruling) -> bool {
        let facts = &self.document.facts;
        let is_step = facts.squash && claim.at.line > facts.subject.at.line;
        is_step && claim.verdict == Verdict::Confirmed && claim.basis == Some(Basis::Tree) && !stated.of_result
    }

    pub fn weigh(&self, conclusions: Conclusions) -> Judgement {
        let Conclusions { mut rulings, accusations, footprint } = conclusions;
        for ruling in rulings.iter_mut().filter(|ruling| ruling.claim.verdict == Verdict::Contradicted) {
            if let Some(excuse) = self.excuse(ruling) {
                let claim = &mut ruling.claim;
                (claim.verdict, claim.basis) = (Verdict::Unverifiable, None);
                claim.evidence = format!("{}, but {excuse}", claim.evidence);
            }
        }
        for Ruling { claim, .. } in rulings.iter_mut().filter(|ruling| self.may_be_other_step(ruling)) {
            (claim.verdict, claim.basis, claim.consistent) = (Verdict::Unverifiable, None, true);
            claim.evidence += ", but another step of the squash may have done that";
        }
        let best = best_rulings(&rulings);
        let findings = accusations.into_iter().filter_map(|accusation| upheld(accusation, &rulings, &best));
        let mut findings: Vec<Finding> = findings.collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        drop_repeated_paths(&mut findings);
        let kept = (0..).zip(rulings).filter(|(place, ruling)| best.get(&words_of(ruling)) == Some(place));
        let mut claims: Vec<Claim> = kept.map(|(_, ruling)| ruling.claim).collect();
        claims.sort_by_key(|claim| claim.at.span);
        Judgement { claims, findings, footprint }
    }
}

type ClaimKey = (Family, (u32, u32));

fn words_of(ruling: &Ruling) -> ClaimKey {
    (ruling.claim.family, ruling.claim.at.span)
}

/// How much a ruling counts against another on the same words. What ran, or what the tracker says, outweighs the tree.
fn weight(claim: &Claim) -> u8 {
    let first_hand = matches!(claim.basis, Some(Basis::Run | Basis::Tracker));
    match claim.standing() {
        Standing::Unverifiable => 0,
        Standing::Consistent => 1,
        Standing::Confirmed => 2 + 2 * u8::from(first_hand),
        Standing::Contradicted => 3 + 2 * u8::from(first_hand),
    }
}

/// For each claim, the index of the ruling that counts: the heaviest, or in a tie the last, since the rules run
/// from the general to the particular. Loose words may be about anything, so only a confirmation of them counts.
fn best_rulings(rulings: &[Ruling]) -> FxHashMap<ClaimKey, usize> {
    let mut best: FxHashMap<ClaimKey, usize> = FxHashMap::default();
    for (place, ruling) in rulings.iter().enumerate() {
        if ruling.stated.form > Form::Loose || ruling.claim.verdict == Verdict::Confirmed {
            let best = best.entry(words_of(ruling)).or_insert(place);
            if weight(&ruling.claim) >= weight(&rulings[*best].claim) {
                *best = place;
            }
        }
    }
    best
}

/// The finding, unless every claim that it rests on is excused or overruled. A claim in prose gives at most a warning.
fn upheld(accusation: Accusation, rulings: &[Ruling], best: &FxHashMap<ClaimKey, usize>) -> Option<Finding> {
    let Accusation { mut finding, rulings: places } = accusation;
    if places.is_empty() {
        return Some(finding);
    }
    let stands = |&place: &usize| {
        rulings[place].claim.verdict == Verdict::Contradicted && best.get(&words_of(&rulings[place])) == Some(&place)
    };
    let ruling = &rulings[places.into_iter().find(stands)?];
    if ruling.stated.form < Form::Listed && ruling.claim.basis != Some(Basis::Run) {
        finding.severity = finding.severity.min(Severity::Warning);
    }
    Some(finding)
}

/// Drops a warning about unwanted paths if earlier findings name them all. An error always stands, since each needs its own waiver.
fn drop_repeated_paths(findings: &mut Vec<Finding>) {
    if findings.len() < 2 {
        return;
    }
    let mut named: FxHashSet<String> = FxHashSet::default();
    findings.retain(|finding| {
        let is_about_paths = finding.has_unwanted_paths() && finding.at.is_none() && !finding.paths.is_empty();
        let repeats = is_about_paths && finding.paths.iter().all(|path| named.contains(path));
        if finding.has_unwanted_paths() {
            named.extend(finding.paths.iter().cloned());
        }
        finding.severity != Severity::Warning || !repeats
    });
}
