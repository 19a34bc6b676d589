//! Tests through the real binary and real git. Those that need an outside program are ignored; `.ci/run` runs them.

mod changelog;
mod ci;
mod hooks;
mod ranges;
mod release;
mod style;
mod support;
mod sync;
