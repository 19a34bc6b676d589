//! The libFuzzer program for the parsers. `FUZZ_TARGET` chooses one; `fuzz/run.sh` builds and runs it.
//!
//! The parsing layers need nothing from those below them, so they are compiled here from their source. That
//! instruments them alone, and spares a build of gix.

#![no_main]
#![allow(dead_code, unused_imports, reason = "only the parsers of each layer are called")]

#[path = "../../src/changelog"]
mod changelog {
    pub mod parse;
}
#[path = "../../src/model/mod.rs"]
mod model;
#[path = "../../src/message/mod.rs"]
mod message;
#[path = "../../src/runs"]
mod runs {
    pub mod command;
    pub mod output;
    mod run;
    mod saved;
    mod target;
    mod trailer;

    pub use saved::SavedPlan;
    pub use trailer::Trailer;
}

#[path = "../../src/files/mod.rs"]
mod files;
#[path = "../../src/terraform"]
mod terraform {
    mod declarations;
    mod environment;
    mod skeleton;

    pub use declarations::{Declarations, is_terraform_program};
    pub use environment::{Labels, environments, labels};
}

mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    let found = targets::ALL.into_iter().find(|(known, _)| *known == name);
    found.expect("FUZZ_TARGET must be a target of src/targets.rs").1
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| TARGET(input));
