//! The command lines of test runners. A run is whole only if every argument is known to leave no test out.

use super::{Command, DETOURS, Kind, lists, option_name};

/// Runners that find and report their tests alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    Cargo,
    Go,
    Pytest,
    Unittest,
    JavaScript,
    Rspec,
    Rails,
    /// Maven and Gradle.
    Jvm,
    Dotnet,
}

impl Framework {
    /// That of a recorded run's program.
    pub fn of_program(program: &str) -> Option<Self> {
        RUNNERS.iter().find(|runner| lists(runner.names, program)).map(|runner| runner.framework)
    }

    /// The extensions of the files that hold its tests.
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Cargo => &["rs"],
            Self::Go => &["go"],
            Self::Pytest | Self::Unittest => &["py"],
            Self::JavaScript => &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
            Self::Rspec | Self::Rails => &["rb"],
            Self::Jvm => &["java", "kt"],
            Self::Dotnet => &["cs"],
        }
    }
}

/// What a command line asks of a runner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestCommand {
    pub framework: Framework,
    /// The files and folders that it names. Whether they hold all the tests is known only on disk.
    pub paths: Vec<String>,
    /// Whether it asks for all members of a Cargo workspace.
    pub all_members: bool,
    /// Whether it runs the `test` script of a `package.json`.
    pub is_script: bool,
    /// The options that come from the runner's environment variable.
    pub environment: String,
    /// Whether the user says, with `--as tests`, that these are the project's tests.
    pub is_declared: bool,
}

/// What the words are that are no options.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operands {
    Filters,
    Paths,
    /// Tasks of a build, which may also come before the one that tests.
    Tasks,
}

/// A runner's arguments. Each list is separated by spaces.
struct Runner {
    names: &'static str,
    framework: Framework,
    /// The subcommands that run the tests; empty if it needs none.
    verbs: &'static str,
    /// Options and words that leave no test out.
    harmless: &'static str,
    /// The same, for options with a value.
    valued: &'static str,
    operands: Operands,
    /// The environment variable that holds more options.
    variable: &'static str,
}

/// Those of Jest, Vitest and Mocha, which a package's script passes on, and those of the package managers.
const JAVASCRIPT: Runner = Runner {
    names: "jest vitest mocha",
    framework: Framework::JavaScript,
    verbs: "",
    harmless: "run run-script --run --ci -i --runInBand --coverage --no-coverage --collectCoverage --verbose --silent -s --bail -b \
        --color --colors --no-color --no-colors --no-cache --forceExit --exit --detectOpenHandles --logHeapUsage --passWithNoTests \
        --watch=false --watchAll=false --no-watch --globals --randomize --parallel --no-file-parallelism --recursive -r \
        --workspaces -ws --if-present --stream --check-leaks --experimental-test-coverage --experimental-strip-types --no-warnings",
    valued: "--reporter --reporters -R --maxWorkers --testTimeout --timeout --outputFile --environment --env --pool --require \
        --import --loglevel --test-reporter --test-concurrency --test-timeout --coverageReporters --coverage.reporter",
    operands: Operands::Paths,
    variable: "",
};

const CARGO: Runner = Runner {
    names: "cargo",
    framework: Framework::Cargo,
    verbs: "test t",
    harmless: "--workspace --all --all-features --release -r --locked --frozen --offline -q --quiet -v --verbose --no-fail-fast \
        --nocapture --no-capture --show-output --include-ignored --timings",
    valued: "-F --features -j --jobs --target --target-dir --profile --color --message-format --test-threads --format",
    operands: Operands::Filters,
    variable: "",
};

static RUNNERS: &[Runner] = &[
    CARGO,
    Runner {
        verbs: "nextest",
        harmless: "run r --workspace --all --all-features --all-targets --release -r --locked --frozen --offline -v --verbose \
            --no-fail-fast --fail-fast --nocapture --no-capture --run-ignored=all --hide-progress-bar",
        valued: "-F --features -j --jobs --test-threads --target --target-dir --profile -P --cargo-profile --color --retries \
            --status-level --final-status-level --failure-output --success-output",
        ..CARGO
    },
    Runner {
        names: "go",
        framework: Framework::Go,
        verbs: "test",
        harmless: "./... all -v -json -race -msan -asan -cover -failfast -fullpath -trimpath -buildvcs -modcacherw -benchmem -a -x",
        valued: "-count -timeout -tags -p -parallel -coverprofile -covermode -coverpkg -shuffle -cpu -ldflags -gcflags -mod -vet -bench",
        operands: Operands::Filters,
        variable: "GOFLAGS",
    },
    Runner {
        names: "pytest py.test",
        framework: Framework::Pytest,
        verbs: "",
        harmless: "-q --quiet -v --verbose -x --exitfirst -s -l --showlocals --ff --failed-first --nf --new-first --cache-clear \
            --no-header --disable-warnings --strict --strict-markers --strict-config --doctest-modules --runxfail --full-trace \
            --no-cov --cov-branch --cov-append --no-cov-on-fail --reuse-db --create-db --nomigrations --no-migrations",
        valued: "-n --numprocesses --dist -p -r -W --tb --capture --maxfail --durations --durations-min --color --cov --cov-report \
            --cov-config --cov-fail-under --junitxml --junit-xml --html --timeout --reruns --reruns-delay --log-level \
            --log-cli-level --import-mode --asyncio-mode --basetemp --ds --doctest-glob --show-capture",
        operands: Operands::Paths,
        variable: "PYTEST_ADDOPTS",
    },
    Runner {
        names: "unittest",
        framework: Framework::Unittest,
        verbs: "",
        // The folder after `-s` is read as a path.
        harmless: "discover -s --start-directory -v --verbose -q --quiet -b --buffer -f --failfast -c --catch --locals",
        valued: "-t --top-level-directory --durations",
        operands: Operands::Paths,
        variable: "",
    },
    JAVASCRIPT,
    Runner { names: "npm pnpm yarn bun", verbs: "test t tst", ..JAVASCRIPT },
    Runner { names: "node", verbs: "--test", ..JAVASCRIPT },
    Runner {
        names: "rspec",
        framework: Framework::Rspec,
        verbs: "",
        harmless: "--color --no-color --force-color --tty --fail-fast --no-fail-fast -b --backtrace -w --warnings -p --profile",
        valued: "-f --format --order --seed -r --require -I",
        operands: Operands::Paths,
        variable: "SPEC_OPTS",
    },
    Runner {
        names: "rails",
        framework: Framework::Rails,
        verbs: "test t test:all test:db",
        harmless: "-v --verbose -b --backtrace -d --defer-output -f --fail-fast -c --color --no-color -w --warnings -p --pride",
        valued: "-s --seed",
        operands: Operands::Paths,
        variable: "TESTOPTS",
    },
    Runner {
        names: "mvn mvnw",
        framework: Framework::Jvm,
        verbs: "test package verify install",
        harmless: "clean compile -B --batch-mode -q --quiet -o --offline -U --update-snapshots -e --errors -X --debug -V \
            --show-version -ntp --no-transfer-progress -fae --fail-at-end -ff --fail-fast -Dmaven.repo.local -Dstyle.color",
        valued: "-T --threads -s --settings --color",
        operands: Operands::Tasks,
        variable: "MAVEN_ARGS",
    },
    Runner {
        names: "gradle gradlew",
        framework: Framework::Jvm,
        verbs: "test check build",
        harmless: "clean cleanTest assemble jacocoTestReport --rerun --rerun-tasks --offline --daemon --no-daemon --parallel \
            --no-parallel --continue --fail-fast -q --quiet -i --info -s --stacktrace --scan --no-scan --build-cache \
            --no-build-cache --configuration-cache --no-configuration-cache --refresh-dependencies",
        valued: "--console --max-workers --warning-mode",
        operands: Operands::Tasks,
        variable: "",
    },
    Runner {
        names: "dotnet",
        framework: Framework::Dotnet,
        verbs: "test",
        harmless: "--no-restore --nologo --blame --blame-hang --blame-crash --tl:on --tl:off --disable-build-servers",
        valued: "-c --configuration -v --verbosity -l --logger --results-directory --collect --blame-hang-timeout",
        operands: Operands::Paths,
        variable: "VSTestTestCaseFilter",
    },
];

/// `launchers` are the words before the program.
pub fn recognise(program: &str, args: &[&str], launchers: &[&str]) -> Option<Command> {
    RUNNERS.iter().filter(|runner| lists(runner.names, program)).find_map(|runner| {
        let assigned =
            launchers.iter().rev().filter_map(|word| word.split_once('=')).find(|it| it.0 == runner.variable);
        let inherited = || std::env::var(runner.variable).unwrap_or_default();
        let environment = assigned.map_or_else(inherited, |(_, value)| value.to_owned());
        let (mut narrowed, mut paths) = runner.read(args, runner.verbs.is_empty())?;
        let (narrowed_too, more_paths) = runner.read(&split(&environment), true)?;
        paths.extend(more_paths);
        // With no pattern, Go tests the one package of its folder.
        narrowed |= narrowed_too || program == "go" && !args.iter().any(|arg| lists("./... all", arg));
        let tests = TestCommand {
            framework: runner.framework,
            paths,
            all_members: args.iter().any(|arg| lists("--workspace --all", arg)),
            is_script: lists("npm pnpm yarn", program) || program == "bun" && args.first() == Some(&"run"),
            environment,
            is_declared: false,
        };
        Some(Command { kind: Kind::Tests, narrowed, tests: Some(tests), ..Command::default() })
    })
}

/// The words of a line of options. A quoted value with spaces falls apart, which at worst makes a run partial.
pub fn split(options: &str) -> Vec<&str> {
    options.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect()
}

impl Runner {
    /// Whether the arguments may leave tests out, and the paths among them. `None` if they ask for no tests.
    fn read(&self, args: &[&str], mut has_verb: bool) -> Option<(bool, Vec<String>)> {
        let (mut narrowed, mut paths, mut may_be_value) = (false, Vec::new(), false);
        // `+nightly` picks a toolchain.
        let mut words = args.iter().copied().filter(|word| *word != "--" && !word.starts_with('+')).peekable();
        while let Some(word) = words.next() {
            let follows_unknown = std::mem::take(&mut may_be_value);
            let may_be_verb = !has_verb || self.operands == Operands::Tasks;
            if may_be_verb && lists(self.verbs, word) {
                has_verb = true;
            } else if may_be_verb && word.split(':').any(|part| part == "test") {
                // Some of the tests, as in `test:unit` and `:app:test`.
                (has_verb, narrowed) = (true, true);
            } else if let Some(takes_value) = self.harmless(word) {
                // The value can be optional, as in `pytest --cov --lf`.
                words.next_if(|value| takes_value && !value.starts_with('-'));
            } else if word.starts_with('-') || DETOURS.contains(&word) {
                (narrowed, may_be_value) = (true, !word.contains('='));
            } else if !has_verb && !follows_unknown && self.operands != Operands::Tasks {
                return None;
            } else if self.operands == Operands::Paths && !follows_unknown {
                paths.push(word.to_owned());
            } else {
                narrowed = true;
            }
        }
        has_verb.then_some((narrowed, paths))
    }

    /// For an argument that leaves no test out: whether the next word is its value.
    fn harmless(&self, word: &str) -> Option<bool> {
        // Go takes two dashes for one.
        let word = if self.framework == Framework::Go && word.starts_with("--") { &word[1..] } else { word };
        let name = if word.starts_with('-') { option_name(word) } else { word };
        if lists(self.harmless, word) || lists(self.harmless, name) || lists(self.valued, name) {
            return Some(lists(self.valued, word));
        }
        // Short options can be joined to each other and to a value, as in `-xvs` and `-n4`.
        let letters = word
            .strip_prefix('-')
            .filter(|it| !it.is_empty() && !matches!(self.framework, Framework::Go | Framework::Jvm))?;
        match letters.char_indices().find(|(_, letter)| !lists(self.harmless, &format!("-{letter}"))) {
            None => Some(false),
            Some((at, letter)) => lists(self.valued, &format!("-{letter}")).then_some(at + 1 == letters.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Command;

    fn is_narrowed(line: &str) -> Option<bool> {
        Command::recognise(&line.split(' ').map(Into::into).collect::<Vec<_>>(), None).map(|it| it.narrowed)
    }

    #[test]
    fn a_run_is_whole_only_if_every_argument_is_harmless() {
        let whole = "cargo +nightly test --features a --workspace -- --nocapture|cargo nextest run -j 2|go test -count 1 --race ./...|\
            pytest -xvs -n4 -ra|pytest --reruns 1 --log-level INFO --import-mode importlib|python3.12 -m pytest|uv run pytest -x|\
            timeout -k 5 60 nice -n 5 pytest|uv run --with a python -X dev -m coverage run -m pytest|env PYTEST_ADDOPTS=-q pytest|\
            npm t|pnpm -r test|pnpm run test|npx jest --ci|yarn vitest run|npx cross-env A=1 jest|bun test|node --test|\
            python -m unittest discover -v|bundle exec rspec -fd|bin/rails test|./mvnw -B clean verify|gradlew.bat test|dotnet test -c Release";
        let narrowed = "cargo test parse|cargo test test|cargo test -p core|cargo test --lib|cargo test -- --skip slow|cargo nextest run -E all()|\
            pytest -kslow|pytest -xk a|pytest --cov --lf|pytest --collectonly|pytest --new-option|pytest -o a=b|env PYTEST_ADDOPTS=--co pytest|\
            go test|go test -run=A ./...|go test ./cmd|go -C . test ./...|go test ./... -test.run=X|env GOFLAGS=-short go test ./...|\
            npm run test:unit|npm --prefix web test|npm -w a test|npm test -w=a|pnpm -F a test|pnpm -F=a test|yarn workspace a test|\
            jest -t login|pnpm --filter a exec jest|bun test -t a|python -m unittest -k a|rspec --dry-run|rails test -n a|rails test:models|\
            mvn verify -DskipTests|mvn -pl a test|gradle build -x test|gradle :app:test|gradle test --tests A|dotnet test --filter A";
        let others = "cargo build|npm install jest|uv add pytest|python -m pip install pytest|python -u tool.py pytest|\
            python -c a=1 pytest|env echo cargo test|npx eslint jest|npm run lint -- test|uv run --with pytest python tool.py|npx|\
            node tool.js --test|bun install|rails generate test|mvn compile|gradle tasks|dotnet build";
        for (lines, wanted) in [(whole, Some(false)), (narrowed, Some(true)), (others, None)] {
            lines.split('|').for_each(|line| assert_eq!(is_narrowed(line), wanted, "{line}"));
        }
    }
}
