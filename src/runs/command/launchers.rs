//! Programs that start the command that follows their own arguments, on the same files.

use super::{DETOURS, lists};

/// A launcher's own arguments, each list parted by spaces. The first other word is the program that it starts. The
/// value of an option that is missing here is taken for that program, and then the command is not recorded.
struct Launcher {
    names: &'static str,
    /// The subcommands that start a program.
    verbs: &'static str,
    /// Options whose value is the next word, besides the [`DETOURS`].
    valued: &'static str,
    /// How many other words come before the program, unless `--` ends them sooner.
    operands: usize,
    /// Whether it takes `NAME=value`.
    sets_variables: bool,
}

const PLAIN: Launcher = Launcher { names: "", verbs: "", valued: "", operands: 0, sets_variables: false };

static LAUNCHERS: &[Launcher] = &[
    Launcher { names: "env cross-env", valued: "-u --unset", sets_variables: true, ..PLAIN },
    Launcher { names: "nice", valued: "-n --adjustment", ..PLAIN },
    Launcher { names: "time", valued: "-f --format -o --output", ..PLAIN },
    Launcher { names: "timeout", valued: "-k --kill-after -s --signal", operands: 1, ..PLAIN },
    Launcher { names: "direnv", verbs: "exec", operands: 1, ..PLAIN },
    Launcher {
        names: "aws-vault",
        verbs: "exec",
        valued: "-d --duration -t --mfa-token --region --backend --prompt",
        operands: 1,
        ..PLAIN
    },
    Launcher { names: "doppler mise op", operands: usize::MAX, ..PLAIN },
    Launcher { names: "python py", valued: "-W -X", ..PLAIN },
    Launcher {
        names: "coverage",
        verbs: "run",
        valued: "--source --include --omit --rcfile --data-file --context --concurrency",
        ..PLAIN
    },
    Launcher {
        names: "uv",
        verbs: "run tool",
        valued: "-p --python -w --with --with-editable --with-requirements --from --extra --group --no-group --only-group \
            --env-file --index --resolution",
        ..PLAIN
    },
    Launcher { names: "hatch pdm pipenv poetry", verbs: "run", valued: "-e --env --venv", ..PLAIN },
    Launcher { names: "bundle", verbs: "exec", ..PLAIN },
    Launcher { names: "npx bunx", valued: "-p --package", ..PLAIN },
    Launcher { names: "npm pnpm yarn", verbs: "exec x dlx run", valued: "--package", ..PLAIN },
];

/// The place among `args` of the program that is started; `None` if `program` is no launcher, or starts nothing.
pub fn started(program: &str, args: &[&str]) -> Option<usize> {
    let launcher = LAUNCHERS.iter().find(|launcher| lists(launcher.names, program))?;
    let (mut words, mut operands) = (args.iter().enumerate(), launcher.operands);
    while let Some((place, &word)) = words.next() {
        match word {
            "--" => operands = 0,
            _ if lists(launcher.valued, word) || DETOURS.contains(&word) => _ = words.next(),
            _ if word.starts_with('-') || lists(launcher.verbs, word) => {}
            _ if launcher.sets_variables && word.contains('=') => {}
            _ if operands > 0 => operands -= 1,
            _ => return Some(place),
        }
    }
    None
}
