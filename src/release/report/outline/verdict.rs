//! The headline, and what was and was not checked. Nothing is green that was not checked.

use super::line::safe;
use crate::ledger::{Kind, Source};
use crate::model::Severity;
use crate::model::wording::{counted, grouped};
use crate::release::{ExceptionKind, Fate, Grade, Release, Review, Topic};

pub struct Verdict {
    pub grade: Grade,
    pub headline: String,
    pub checks: Vec<Check>,
}

pub struct Check {
    pub name: &'static str,
    pub grade: Grade,
    pub result: String,
}

impl Verdict {
    pub(super) fn of(release: &Release) -> Self {
        let is_sure = release.summary.failure().is_none() && release.period_doubts.is_empty();
        if release.commits.is_empty() && is_sure && release.own_findings().count() == 0 {
            return Self { grade: Grade::Quiet, headline: "No commits to audit".to_owned(), checks: Vec::new() };
        }
        let checks = [Some(findings(release)), Some(reviews(release)), Some(tickets(release)), applies(release)];
        let checks: Vec<Check> = checks.into_iter().chain([changelog(release)]).flatten().collect();
        let gravest: Vec<Option<ExceptionKind>> =
            release.changes().map(|change| Some(change.exceptions().first()?.kind)).collect();
        let grave = || gravest.iter().flatten().filter(|&&kind| kind < ExceptionKind::NoTicket);
        let ticketless = gravest.iter().filter(|&&kind| kind == Some(ExceptionKind::NoTicket)).count();
        let own: Vec<Grade> =
            release.own_findings().map(|it| Grade::of(&it.finding)).filter(|&grade| grade <= Grade::Warning).collect();
        let (breaking, changes) = (release.risks.of(Topic::Breaking).count(), counted(gravest.len(), "change"));

        let mut clauses = Vec::from_iter(release.summary.failure().map(|_| "the audit is incomplete".to_owned()));
        clauses.extend(release.period_doubts.first().map(|_| "the period may lack commits".to_owned()));
        clauses.extend((breaking > 0).then(|| counted(breaking, "breaking change")));
        clauses.extend((!own.is_empty()).then(|| format!("{} on the release itself", counted(own.len(), "finding"))));
        clauses.push(match (grave().count(), ticketless) {
            (0, 0) => format!("no exception in {changes}"),
            (0, _) => format!("no ticket for {} of {changes}, and no other exception", grouped(ticketless)),
            (count, 0) => format!("exceptions in {} of {changes}", grouped(count)),
            (count, _) => {
                format!("exceptions in {} of {changes}, and no ticket for {} more", grouped(count), grouped(ticketless))
            }
        });
        let unknown = release.changes().any(|change| matches!(change.review(), Review::Unknown | Review::Stated));
        match release.asked_forge {
            false => clauses.push("reviews were not read".to_owned()),
            true => clauses.extend(unknown.then(|| "some reviews are not known".to_owned())),
        }
        let mut headline = clauses.join("; ");
        headline[..1].make_ascii_uppercase();

        let alarms = [(release.summary.failure().is_some(), Grade::Error), (breaking > 0, Grade::Warning)];
        let alarms = alarms.into_iter().filter_map(|(holds, grade)| holds.then_some(grade));
        let of_checks = checks.iter().map(|check| check.grade);
        let worst = alarms.chain(own).chain(grave().map(|kind| kind.grade())).chain(of_checks.clone()).min();
        let grade = worst.filter(|&grade| grade <= Grade::Warning).or(of_checks.max()).unwrap_or(Grade::Quiet);
        Self { grade, headline, checks }
    }
}

/// `2 errors, 1 warning`, less the counts that are zero.
fn listed<const N: usize>(counts: [(usize, &str, &str); N]) -> Vec<String> {
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    counts.map(|(count, noun, rest)| counted(count, noun) + rest).collect()
}

fn findings(release: &Release) -> Check {
    let open = |severity| release.findings(Fate::Open).filter(|finding| finding.severity == severity).count();
    let (errors, warnings) = (open(Severity::Error), open(Severity::Warning));
    let (unchecked, skipped) = (release.summary.unchecked + release.unchecked().count(), release.summary.skipped);
    let mut counts = Vec::from_iter((errors + warnings == 0).then(|| "none open".to_owned()));
    counts.extend(listed([
        (errors, "open error", ""),
        (warnings, "open warning", ""),
        (release.findings(Fate::Fixed).count(), "finding", " fixed later"),
        (release.findings(Fate::Waived).count(), "finding", " waived"),
        (unchecked, "item", " left unchecked"),
        (skipped, "commit", " skipped"),
        (release.rules_off.len(), "rule", " switched off"),
    ]));
    let grade = match (errors, warnings) {
        (1.., _) => Grade::Error,
        (_, 1..) => Grade::Warning,
        _ if unchecked + skipped + release.rules_off.len() > 0 || release.summary.failure().is_some() => Grade::Quiet,
        _ => Grade::Confirmed,
    };
    Check { name: "Findings", grade, result: counts.join(", ") }
}

fn reviews(release: &Release) -> Check {
    let count = |test: fn(Review) -> bool| release.changes().filter(|change| test(change.review())).count();
    let (all, approved, missing) = (count(|_| true), count(|it| it == Review::Approved), count(Review::is_missing));
    let mut counts = vec![match release.asked_forge {
        true => format!("{} of {} approved on the forge", grouped(approved), counted(all, "change")),
        false => "not read (--read-tracker asks the forge)".to_owned(),
    }];
    counts.extend(listed([
        (missing, "change", " with no review"),
        (count(|it| it == Review::Stated), "change", " with a reviewer in a trailer"),
        (count(|it| it == Review::Unknown) * usize::from(release.asked_forge), "change", " not known"),
    ]));
    let grade = match missing {
        0 if release.asked_forge && approved == all => Grade::Confirmed,
        0 => Grade::Quiet,
        _ => Grade::Warning,
    };
    Check { name: "Reviews", grade, result: counts.join(", ") }
}

fn tickets(release: &Release) -> Check {
    let lacking = release.changes().filter(|change| change.head().lacks_ticket).count();
    let (all, missing) = (counted(release.changes().count(), "change"), release.issues.missing.len());
    let mut counts = vec![match lacking {
        0 => "every change names one".to_owned(),
        _ => format!("missing in {} of {all}", grouped(lacking)),
    }];
    counts.extend(listed([(missing, "ticket", " not in the tracker")]));
    let grade = if lacking + missing == 0 { Grade::Confirmed } else { Grade::Quiet };
    Check { name: "Tickets", grade, result: counts.join(", ") }
}

/// Only where infrastructure changes. It is never green, since no live system is asked.
fn applies(release: &Release) -> Option<Check> {
    let changed = release.changes().filter(|change| change.commits().any(|it| !it.stacks.is_empty())).count();
    let count = |kind, basis| release.events().filter(|(_, it)| it.kind == kind && it.basis == basis).count();
    let (recorded, stated) = (count(Kind::Apply, Source::Run), count(Kind::Apply, Source::Message));
    let failed = release.events().filter(|(_, event)| event.is_failure() && event.is_open()).count();
    let mut result = format!("{} recorded, {} on words alone", grouped(recorded), grouped(stated));
    result.extend((failed > 0).then(|| format!(", {} failed", grouped(failed))));
    result += &format!(", for {} to stacks; no live system was asked", counted(changed, "change"));
    let grade = if failed > 0 { Grade::Error } else { Grade::Quiet };
    (changed + recorded + stated + failed > 0).then_some(Check { name: "Applies", grade, result })
}

fn changelog(release: &Release) -> Option<Check> {
    let log = release.changelog.as_ref()?;
    let grades = log.findings.iter().map(|found| Grade::of(&found.finding)).filter(|&grade| grade <= Grade::Warning);
    let (grade, result) = match grades.clone().min() {
        Some(grade) => (grade, counted(grades.count(), "finding")),
        None if log.sections == 0 => (Grade::Quiet, "no section for these changes".to_owned()),
        None if log.unchecked.is_empty() => (Grade::Confirmed, "no open finding".to_owned()),
        None => (Grade::Quiet, "checked in part".to_owned()),
    };
    Some(Check { name: "Change log", grade, result: safe(&format!("{result} in {}", log.file)) })
}
