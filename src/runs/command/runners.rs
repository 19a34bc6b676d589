//! The command lines of test runners.

use super::{Command, DETOURS, Kind, lists, option_name};

/// A runner's arguments, each list parted by spaces. Any other word that is no option is taken for a filter, so an
/// option that is missing here can make a whole run count as narrowed, and that confirms nothing false.
struct Runner {
    /// With these it runs no test, or runs them again and again.
    idle: &'static str,
    narrowing: &'static str,
    /// Options whose value may be the next word.
    valued: &'static str,
    /// Words that leave no test out.
    whole: &'static str,
}

const CARGO: Runner = Runner {
    idle: "--no-run --list",
    narrowing: "-p --package --exclude --lib --bin --bins --test --example --examples --bench --benches --doc --manifest-path \
        --ignored --skip -E --filterset --partition",
    valued: "-F --features -j --jobs --target --target-dir --profile -P --color --message-format --config -Z --test-threads \
        --format --retries --run-ignored",
    whole: "",
};

const PYTEST: Runner = Runner {
    idle: "--collect-only --co --fixtures --markers --setup-only --setup-plan --version -V",
    narrowing: "-k -m --lf --last-failed --sw --stepwise --deselect --ignore --ignore-glob --testmon",
    valued: "-n -c -o -p -r -W --tb --maxfail --durations --color --cov --cov-report --junitxml --junit-xml --timeout --dist --rootdir",
    whole: ". ./ test test/ tests tests/",
};

const GO: Runner = Runner {
    idle: "-c -n -list",
    narrowing: "-run -skip -short -C -fuzz",
    valued: "-count -timeout -tags -p -parallel -coverprofile -covermode -coverpkg -shuffle -cpu -ldflags -gcflags -mod -vet",
    whole: "./... all",
};

/// Jest and Vitest, and the `test` script of a package, which is most often one of them.
const JAVASCRIPT: Runner = Runner {
    idle: "--watch --watchAll watch dev list bench init --init --listTests --showConfig --clearCache --version",
    narrowing: "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns -o --onlyChanged -f --onlyFailures \
        --changed --changedSince --lastCommit --shard --project --selectProjects --exclude --dir --root --filter --workspace",
    valued: "-c --config --reporter --reporters --maxWorkers --testTimeout --outputFile --environment --pool",
    whole: "run",
};

pub fn recognise(program: &str, args: &[&str]) -> Option<Command> {
    // A toolchain, and options such as `-q`, may stand before the subcommand.
    let leading = args.iter().take_while(|arg| arg.starts_with(['+', '-'])).count();
    let (runner, rest, narrowed) = match (program, &args[leading..]) {
        ("cargo", ["test" | "t", rest @ ..] | ["nextest", "run" | "r", rest @ ..]) => (&CARGO, rest, false),
        // With no pattern, Go tests the one package of its folder.
        ("go", ["test", rest @ ..]) => (&GO, rest, !rest.iter().any(|arg| lists(GO.whole, arg))),
        ("pytest" | "py.test", _) => (&PYTEST, args, false),
        ("jest" | "vitest", _) => (&JAVASCRIPT, args, false),
        ("npm" | "pnpm" | "yarn", _) => {
            let script = args.iter().position(|arg| *arg == "test" || arg.starts_with("test:"))?;
            let before = &args[..script];
            let detour = before.iter().any(|arg| DETOURS.contains(&option_name(arg)));
            if !detour && !before.iter().all(|arg| arg.starts_with('-') || arg.starts_with("run")) {
                return None;
            }
            (&JAVASCRIPT, &args[script + 1..], detour || args[script] != "test")
        }
        _ => return None,
    };
    let mut command = Command { kind: Kind::Tests, narrowed, ..Command::default() };
    let mut words = rest.iter().filter(|word| **word != "--").peekable();
    while let Some(word) = words.next() {
        let name = option_name(word);
        // Go takes two dashes for one. Elsewhere the value of a short option can be joined to it.
        let other =
            if program == "go" { name.strip_prefix('-') } else { name.get(..2).filter(|short| short.starts_with('-')) };
        let is_in = |list| lists(list, name) || other.is_some_and(|other| lists(list, other));
        if lists(runner.idle, name) && !word.ends_with("=false") || lists("-h -help --help", name) {
            return None;
        }
        command.narrowed |= is_in(runner.narrowing) || !word.starts_with('-') && !lists(runner.whole, word);
        if lists(runner.valued, word) {
            // The value can be optional, as in `pytest --cov --lf`.
            words.next_if(|value| !value.starts_with('-'));
        }
    }
    Some(command)
}
