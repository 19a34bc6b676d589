//! What a command line is going to do, as far as its words tell.

mod launchers;
mod runners;
mod terraform;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub use self::runners::{Framework, TestCommand, split};
use super::run::Kind;
use super::target::Target;
use crate::model::sha256;

/// The options with which a launcher goes to another folder or picks a package.
const DETOURS: [&str; 10] =
    ["-C", "--chdir", "--cwd", "--dir", "--directory", "--filter", "--prefix", "--project", "--workspace", "workspace"];

/// A command whose result is worth recording.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The program's name, without its folder, version or `.exe`.
    pub program: String,
    pub kind: Kind,
    /// Where it works, seen from where it is started.
    pub folder: PathBuf,
    /// As the command gives it, with the paths of variable files as they were typed.
    pub target: Target,
    /// The values that select an environment, of which only a digest is kept.
    pub selectors: Vec<String>,
    /// `TF_DATA_DIR`.
    pub data_folder: Option<PathBuf>,
    pub narrowed: bool,
    /// Whether Terragrunt runs it in many units.
    pub many: bool,
    /// Whether 2 is the status of a plan that has changes.
    pub detailed_status: bool,
    /// The plan file that a plan writes, or that an apply may read, seen from `folder`.
    pub plan_file: Option<PathBuf>,
    /// Whether the program is unknown, and only the user says what it does.
    pub declared: bool,
    /// For a test runner that is known.
    pub tests: Option<TestCommand>,
}

impl Command {
    /// `None` for a command that is only to be run. `declared` is the kind that the user gives with `--as`.
    pub fn recognise(words: &[OsString], declared: Option<Kind>) -> Option<Self> {
        let words: Vec<String> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let program = program_name(words.first()?);
        // One launcher may start another, as in `uv run python -m pytest`.
        let next_start =
            |&start: &usize| Some(start + 1 + launchers::started(&program_name(words[start]), &words[start + 1..])?);
        let known = std::iter::successors(Some(0), next_start).find_map(|start| {
            let (program, args) = (program_name(words[start]), &words[start + 1..]);
            let detour = words[..start].iter().any(|word| DETOURS.contains(&option_name(word)));
            // Without its folder, a plan would be bound to the wrong stack.
            let mut command = runners::recognise(&program, args, &words[..start])
                .or_else(|| terraform::recognise(&program, args, &words[..start]).filter(|_| !detour))?;
            command.narrowed |= detour;
            Some(Self { program, ..command })
        });
        let is_as_declared =
            |command: &Self| declared.is_none_or(|kind| (kind == Kind::Tests) == (command.kind == Kind::Tests));
        let mut command = known.filter(is_as_declared).or_else(|| {
            let kind = declared?;
            let wrapped = if kind == Kind::Tests { Self::default() } else { terraform::wrapper(kind, &words) };
            Some(Self { program, kind, declared: true, ..wrapped })
        })?;
        let mut line = words.join("\0");
        if let Some(tests) = &mut command.tests {
            tests.is_declared = declared.is_some();
            line.push_str(&tests.environment);
        }
        // Enough to tell a few commands apart, and too short to give an argument away.
        command.target.command = (command.kind == Kind::Tests).then(|| sha256(line)[..4].to_owned());
        Some(command)
    }
}

/// `terraform` for `/opt/bin/terraform1.11.5`, `python` for `Python3.12.exe`.
pub(super) fn program_name(word: &str) -> String {
    let name = Path::new(word).file_name().map(|name| name.to_string_lossy().to_lowercase()).unwrap_or_default();
    let stem = name.trim_end_matches(".exe").trim_end_matches(".cmd").trim_end_matches(".bat");
    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit() || "._-".contains(c));
    if unnumbered.is_empty() { stem } else { unnumbered }.to_owned()
}

/// An option without its value.
fn option_name(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// Whether a list of words, parted by spaces, has this one.
pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

#[cfg(test)]
mod tests {
    use super::{Command, Kind};

    fn read(line: &str) -> Option<Command> {
        Command::recognise(&line.split(' ').map(Into::into).collect::<Vec<_>>(), None)
    }

    #[test]
    fn a_command_is_whole_narrowed_or_of_no_interest() {
        let whole = [
            (
                Kind::Plan,
                "tofu plan -out p|terraform1.11.5 -chdir=a plan -var x=-target|aws-vault exec prod -- tofu plan",
            ),
            (
                Kind::Plan,
                "terragrunt run --all --log-level warn -- plan|terragrunt run-all plan|terragrunt stack run plan",
            ),
            (Kind::Apply, "tofu.exe apply p|env TF_LOG=debug terraform apply -replace=a.b"),
            (Kind::Destroy, "tofu destroy|tofu apply -destroy"),
            (Kind::Import, "tofu import a.b plan"),
            (Kind::Forget, "terragrunt state rm a.b"),
            (Kind::Move, "tofu state mv a.b a.c"),
            (Kind::Plan, "doppler run -p a -- tofu plan|aws-vault exec prod tofu plan|direnv exec . tofu plan"),
        ];
        let narrowed = [(
            Kind::Plan,
            "tofu plan -target=a.b|tofu plan --target a.b|tofu plan -refresh-only|tofu plan -destroy|tofu plan -exclude=a.b|\
            tofu plan -invoke a|tofu plan -refresh=false|terragrunt --new x plan|env TF_CLI_ARGS_plan=-destroy tofu plan",
        )];
        for (lines, is_narrowed) in [(&whole[..], false), (&narrowed[..], true)] {
            for (kind, line) in lines.iter().flat_map(|(kind, lines)| lines.split('|').map(move |line| (*kind, line))) {
                assert_eq!(
                    read(line).map(|command| (command.kind, command.narrowed)),
                    Some((kind, is_narrowed)),
                    "{line}"
                );
            }
        }
        let others = "tofu show plan|tofu plan -help|tofu state list|terragrunt exec -- tofu plan|echo tofu plan|env -C a tofu plan|op run -- echo tofu plan";
        others.split('|').for_each(|line| assert_eq!(read(line), None, "{line}"));
    }
}
