//! What an auditor wants to know although it is no fault: destroys, targeted and deferred applies, changes
//! made out of band, `[ci skip]` and stated exclusions.

use super::layout::{Kind, Message, Sentence};
use super::mood::{excludes, negates, supposes};
use super::subject::is_ci_skip;
use super::token::Token;
use super::words::{before, clause_before, digits, has, is, word_before};
use crate::model::path::file_name;
use crate::model::wording::one_line;
use crate::model::{Operation, OperationKind};

fn is_program(word: &str) -> bool {
    is!(file_name(word), "terraform" | "tofu" | "terragrunt" | "tg" | "tf")
}

fn may_announce(word: &str) -> bool {
    word.starts_with('-')
        || is!(
            word,
            "[" | "effect"
                | "apply"
                | "applied"
                | "applying"
                | "destroy"
                | "destroyed"
                | "out-of-band"
                | "band"
                | "kubectl"
                | "rm"
                | "mv"
                | "manually"
                | "hand"
                | "console"
        )
}

/// The operation that the word at `at` announces.
fn operation(message: &Message<'_>, sentence: &Sentence, tokens: &[Token<'_>], at: usize) -> Option<OperationKind> {
    let (back, next) = (|n| word_before(tokens, at, n), |n: usize| tokens.get(at + n).map_or("", |token| token.word));
    let done = || !negates(clause_before(tokens, at)) && !supposes(&tokens[..at]) && !message.is_digression(sentence);
    let acted = || {
        has!(
            tokens,
            "applied"
                | "patched"
                | "ran"
                | "done"
                | "created"
                | "deleted"
                | "removed"
                | "changed"
                | "set"
                | "fixed"
                | "made"
                | "updated"
                | "imported"
                | "scaled"
                | "edited"
                | "added"
        )
    };
    let kind = match tokens[at].word {
        "[" => {
            let close = tokens[at..].iter().take(4).find(|token| token.word == "]")?;
            return is_ci_skip(&message.text[tokens[at].end() as usize..close.start as usize])
                .then_some(OperationKind::CiSkip);
        }
        "apply" | "applied" | "applying" => {
            let not_yet = back(1) == "not"
                || back(1) == "yet" && back(2) == "not"
                || back(1) == "be" && is!(back(2), "will" | "to" | "must");
            let waits = is!(next(1), "deferred" | "pending" | "later" | "separately")
                || is!(next(1), "is" | "was") && is!(next(2), "deferred" | "pending")
                || back(1) == "no" && next(1) == "yet";
            let later = is!(back(1), "next" | "deferred" | "pending" | "defer")
                && (back(1) != "next" || has!(before(tokens, at, 6), "effect" | "for" | "until"))
                || back(2) == "next" && back(3) == "for";
            let infrastructure = || {
                message.mentions(&["terraform", "tofu", "terragrunt", "stack", " plan", "tf ", " ci"])
                    || waits
                    || next(1) == "yet"
                    || back(1) == "yet"
            };
            if (not_yet && !has!(before(tokens, at, 3), "does" | "do" | "did" | "was" | "were") || waits || later)
                && infrastructure()
            {
                return Some(OperationKind::Deferred);
            }
            (back(1) == "targeted" && !is!(back(2), "its" | "their" | "earlier" | "previous"))
                .then_some(OperationKind::Targeted)?
        }
        "effect"
            if back(1).starts_with("take")
                && has!(tokens[at..].iter().take(4).collect::<Vec<_>>(), "next")
                && has!(tokens, "plan") =>
        {
            return Some(OperationKind::Deferred);
        }
        "destroy" if is_program(back(1)) || next(1) == "complete" => OperationKind::Destroy,
        "destroy" | "destroyed" => {
            let count = before(tokens, at, 3)
                .iter()
                .rev()
                .take_while(|token| !token.is_mark())
                .find_map(|token| digits(token.word));
            (count.is_some_and(|count| count > 0)
                || at == sentence.opening && sentence.kind != Kind::Code && next(1) != ":")
                .then_some(OperationKind::Destroy)?
        }
        "out-of-band" if acted() || back(1) == "(" => OperationKind::OutOfBand,
        "band" if back(1) == "of" && back(2) == "out" && acted() => OperationKind::OutOfBand,
        "kubectl"
            if is!(
                next(1),
                "patch" | "edit" | "label" | "annotate" | "scale" | "delete" | "apply" | "set" | "create"
            ) && (acted() && is!(back(1), "via" | "with" | "by" | "using" | "ran" | "+")
                || at == 0 && sentence.kind == Kind::Item && !negates(tokens)
                || back(1) == ":") =>
        {
            OperationKind::OutOfBand
        }
        "rm" | "mv" if back(1) == "state" => OperationKind::OutOfBand,
        "manually" | "hand" | "console"
            if (tokens[at].word == "manually" || back(1) == "by" || has!(before(tokens, at, 3), "via" | "in"))
                && has!(tokens, "applied" | "patched" | "live" | "cluster" | "production")
                && acted() =>
        {
            OperationKind::OutOfBand
        }
        word if word.starts_with('-')
            && !has!(before(tokens, at, 3), "plan")
            && (word == "-target"
                || word.starts_with("-target=")
                || word.starts_with("--target=") && tokens.iter().any(|token| is_program(token.word))) =>
        {
            OperationKind::Targeted
        }
        _ => return None,
    };
    done().then_some(kind)
}

pub fn parse(message: &Message<'_>) -> Vec<Operation> {
    let mut operations: Vec<Operation> = Vec::new();
    for (sentence, tokens) in message.all() {
        let (first, at) = (operations.len(), message.at(sentence));
        let mut add = |kind, at: crate::model::At| {
            let repeated = if kind == OperationKind::CiSkip {
                &operations[..operations.len().min(50)]
            } else {
                &operations[first..]
            };
            if repeated.iter().all(|known| known.kind != kind) {
                operations.push(Operation { kind, text: one_line(&message.text[at.range()], 240), at });
            }
        };
        for (place, token) in tokens.iter().enumerate().filter(|(_, token)| may_announce(token.word)) {
            match operation(message, sentence, tokens, place) {
                Some(OperationKind::CiSkip) => add(
                    OperationKind::CiSkip,
                    token.to(tokens[place..].iter().find(|token| token.word == "]").unwrap_or(token)),
                ),
                Some(kind) => add(kind, at),
                None => {}
            }
        }
        let label = tokens.iter().take(8).position(|token| token.word == ":").filter(|&colon| colon + 1 < tokens.len());
        let lead = sentence
            .lead
            .or(sentence.section.filter(|_| sentence.kind == Kind::Paragraph))
            .map(|lead| &message.sentences[lead]);
        let under = sentence.opens
            && lead.is_some_and(|lead| {
                lead.kind != Kind::Subject && lead.tokens.len() <= 12 && excludes(message.words(lead))
            });
        if sentence.kind != Kind::Code
            && (under && !tokens[0].word.ends_with("-by") && tokens[0].word != "closes"
                || label.is_some_and(|colon| excludes(&tokens[..colon])))
        {
            add(OperationKind::Exclusion, at);
        }
    }
    operations
}
