//! Tests through the real binary and real git. Those that need an outside program are ignored; `.ci/run` runs them.

mod changelog;
mod ranges;
mod release;
mod support;
mod sync;
