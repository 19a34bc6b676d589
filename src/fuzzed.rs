//! The fuzzer's checks, on its seeds and on whatever it has found.

use std::path::Path;

use crate::{changelog, files, message, model, runs, terraform};
use proptest::prelude::*;
use proptest::sample::select;

#[path = "../fuzz/src/targets.rs"]
mod targets;

#[test]
fn seeds_and_finds_pass_cut_short_and_with_a_wide_letter_anywhere() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz");
    for (name, target) in targets::ALL {
        let folders = ["seeds", "found"].map(|kind| root.join(kind).join(name));
        let files: Vec<_> = folders.iter().flat_map(std::fs::read_dir).flatten().collect();
        assert!(!files.is_empty(), "{name} has no seeds");
        for file in files {
            let input = std::fs::read(file.unwrap().path()).unwrap();
            for at in 0..=input.len() {
                target(&input[..at]);
                target(&[&input[..at], "É".as_bytes(), &input[at..]].concat());
            }
        }
    }
}

/// The words of the grammar's examples, and the marks that shape a message.
fn pieces() -> Vec<&'static str> {
    let marks =
        "\n|\n\n|\n- |\n    |\n## |\n```\n|<!--|-->|<summary>|</details>|\x1b[1m|\r|`|\"|**|(|)|[|]|{|}|:|,|é|→|…";
    let words = include_str!("../grammar/accepted.txt").split_inclusive([' ', '\n']);
    words.chain(marks.split('|').cycle().take(1000)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(7), ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn any_jumble_of_the_grammar_is_read_soundly(jumble in prop::collection::vec(select(pieces()), 0..60)) {
        let (_, message) = targets::ALL.into_iter().find(|(name, _)| *name == "message").unwrap();
        message(jumble.concat().as_bytes());
    }
}
