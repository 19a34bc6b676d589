//! git's hooks: what is about to be committed or pushed, and setting the hooks up.

mod cleanup;
pub mod commit_msg;
pub mod install;
mod invocation;
mod person;
pub mod push;
pub mod rejection;
pub mod saved;
mod script;
pub mod strict;

/// A hook that git-audit can serve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Hook {
    /// Check each message against what is about to be committed
    CommitMsg,
    /// Audit the new commits before they are pushed
    PrePush,
    /// On a server, audit the new commits before they are accepted
    PreReceive,
}

impl Hook {
    pub const ALL: [Self; 3] = [Self::CommitMsg, Self::PrePush, Self::PreReceive];

    /// What `install` sets up by default. A rebase runs no `commit-msg`, so that alone would not do.
    pub const DEFAULT: [Self; 2] = [Self::CommitMsg, Self::PrePush];

    /// The name of its file.
    pub fn name(self) -> &'static str {
        match self {
            Self::CommitMsg => "commit-msg",
            Self::PrePush => "pre-push",
            Self::PreReceive => "pre-receive",
        }
    }
}

/// A variable of the environment, unless it is empty.
fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned()).filter(|value| !value.is_empty())
}
