//! Runs of Terraform and of tests, as evidence: recording them, keeping them in trailers, and reading saved plans.
//!
//! `git-audit run` has [`command`] recognise a command, [`process`] run it and `output` read it, and [`Recorder`] keeps
//! the result under `.git`. The hook has [`attach`] choose the runs that belong to a commit and seal them in trailers.
//! With `--attach`, `note` puts them in a git note instead.
//! Any clone then gets them back with [`recorded`], and rules see them beside saved plans as [`Runs`].

mod actor;
mod attach;
pub mod command;
mod evidence;
mod hint;
mod message;
mod note;
mod output;
pub mod process;
mod record;
mod recorded;
mod recorder;
mod run;
mod saved;
mod suite;
mod target;
mod test_run;
mod trailer;

pub use attach::{Attached, Stale, attach};
pub use evidence::{Runs, Supplied, Witness};
pub use hint::hint_for_unknown;
pub use message::{SCISSORS, TrailerSyntax, as_audited, with_trailers};
pub use note::attached_to;
pub use recorded::{Recorded, Standing, left_state, of_branch, recorded, touches};
pub use recorder::Recorder;
pub use run::{Action, Kind, NOTHING, Run};
pub use saved::SavedPlan;
pub use test_run::standing_tests;
pub use trailer::Trailer;
