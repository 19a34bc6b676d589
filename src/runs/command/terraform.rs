//! The command lines of Terraform, OpenTofu and Terragrunt, with the options that the environment adds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Command, Kind, lists};
use crate::runs::target::is_selector;

/// The options that leave a plan whole, in two lists: without a value, and with one. Any other makes it partial.
const HARMLESS: &str = "auto-approve compact-warnings concise consolidate-errors consolidate-warnings detailed-exitcode input \
    json lock no-color show-sensitive \
    a all backend-bootstrap backend-require-bootstrap dependency-fetch-output-from-state destroy-dependencies-check \
    disable-bucket-update experiment-mode fail-fast filter-affected filter-allow-destroy forward-tf-stdout graph \
    ignore-external-dependencies include-external-dependencies inputs-debug log-disable log-show-abs-paths no-auto-approve \
    no-auto-init no-auto-provider-cache-dir no-auto-retry no-cas no-filters-file no-stack-generate no-tips non-interactive \
    provider-cache queue-exclude-external queue-ignore-dag-order queue-ignore-errors queue-include-external \
    queue-strict-include source-update strict-mode summary-disable summary-per-unit tf-forward-stdout \
    use-partial-parse-config-cache";
const HARMLESS_VALUED: &str = "backup chdir deprecation generate-config-out json-into lock-timeout out parallelism replace \
    state state-out var var-file \
    auth-provider-cmd config download-dir exclude-dir experiment feature filter filters-file graph-root iam-assume-role \
    iam-assume-role-duration iam-assume-role-session-name iam-assume-role-web-identity-token iam-role include-dir json-out-dir \
    log-custom-format log-format log-level no-tip out-dir provider-cache-dir queue-exclude-dir queue-include-dir report-file \
    report-format strict-control tf-path tfpath working-dir";

/// The other options whose value may be the next word.
const NARROWING_VALUED: &str = "exclude exclude-file invoke source source-map target target-file";

/// The options that lead to another state or other inputs.
const SELECTING: &str = "config feature state";

/// The options that matter here and that Terragrunt also reads from `TG_` variables.
const FROM_VARIABLES: &str = "all config feature filter filter-affected graph source source-map working-dir";

const VERBS: &str = "plan apply destroy import state";
const BEFORE_VERB: &str = "run run-all stack";

type Variables = BTreeMap<String, String>;

/// `launcher` is the words before the program, which may set variables.
pub fn recognise(program: &str, args: &[&str], launcher: &[&str]) -> Option<Command> {
    let is_terragrunt = program == "terragrunt";
    if !is_terragrunt && !crate::terraform::is_terraform_program(program) {
        return None;
    }
    let (mut line, variables) = (Line::parse(args), variables(launcher));
    let verb = line.words.iter().take_while(|word| is_terragrunt && lists(BEFORE_VERB, word)).count();
    line.add_variables(&variables, &line.words.get(verb)?.clone(), is_terragrunt);
    let kind = match line.words[verb..].iter().map(String::as_str).collect::<Vec<_>>()[..] {
        _ if line.has("help") || line.has("h") => return None,
        ["plan", ..] => Kind::Plan,
        ["apply", ..] if line.has("destroy") => Kind::Destroy,
        ["apply", ..] => Kind::Apply,
        ["destroy", ..] => Kind::Destroy,
        ["import", ..] => Kind::Import,
        ["state", "rm", ..] => Kind::Forget,
        ["state", "mv", ..] => Kind::Move,
        _ => return None,
    };
    let is_harmless = |(name, value): &(String, String)| match name.as_str() {
        "refresh" => value == "true",
        "destroy" if kind == Kind::Destroy => true,
        "destroy" | "refresh-only" => value == "false",
        name => lists(HARMLESS, name) || lists(HARMLESS_VALUED, name),
    };
    let plan_file = match kind {
        Kind::Plan => line.values("out").last(),
        _ => line.words[verb + 1..].last().map(String::as_str).filter(|_| kind.applies()),
    };
    Some(Command {
        folder: line.values("chdir").chain(line.values("working-dir")).last().map(PathBuf::from).unwrap_or_default(),
        narrowed: kind.plans() && !line.options.iter().all(is_harmless),
        many: ["all", "a", "graph", "filter", "filter-affected"].iter().any(|name| line.has(name))
            || line.words[..verb].iter().any(|word| word != "run")
            || line.values("config").any(|file| file.trim_start_matches("./").contains('/')),
        detailed_status: line.has("detailed-exitcode"),
        plan_file: plan_file.map(PathBuf::from),
        ..line.aimed(kind, &variables)
    })
}

/// A wrapper that the user says runs Terraform. `make plan-prod` and `make apply-prod` get one target.
pub fn wrapper(kind: Kind, words: &[&str]) -> Command {
    let (mut line, variables) = (Line::parse(words), variables(&[]));
    line.add_variables(&variables, &kind.to_string(), true);
    let mut command = line.aimed(kind, &variables);
    // A file among the arguments is most often the saved plan.
    let selects = |(place, word): &(usize, &String)| match word.split_once('=') {
        Some((name, _)) => is_selector(name),
        None => *place == 0 || !Path::new(word).is_file(),
    };
    let selecting = line.words.iter().enumerate().filter(selects).filter(|_| kind.plans());
    command.selectors.extend(selecting.map(|(_, word)| word.replace("plan", "").replace("apply", "")));
    command
}

fn variables(launcher: &[&str]) -> Variables {
    let inherited =
        std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let set = launcher.iter().filter_map(|word| word.split_once('=')).map(|(name, value)| (name.into(), value.into()));
    inherited.chain(set).collect()
}

/// A command line without its program.
#[derive(Default)]
struct Line {
    /// Each without its dashes, and with its value or `true`.
    options: Vec<(String, String)>,
    words: Vec<String>,
}

impl Line {
    fn parse(args: &[impl AsRef<str>]) -> Self {
        let (mut line, mut args) = (Self::default(), args.iter().map(AsRef::as_ref).peekable());
        while let Some(arg) = args.next() {
            if !arg.starts_with('-') {
                line.words.push(arg.to_owned());
            } else if arg != "--" {
                let option = arg.trim_start_matches('-').trim_start_matches("terragrunt-");
                let is_value = |next: &&str| {
                    let is_word = !next.starts_with('-') && !lists(VERBS, next) && !lists(BEFORE_VERB, next);
                    let is_unknown = arg.starts_with("--") && !lists(HARMLESS, option);
                    lists(HARMLESS_VALUED, option) || lists(NARROWING_VALUED, option) || is_unknown && is_word
                };
                let (name, value) =
                    option.split_once('=').unwrap_or_else(|| (option, args.next_if(is_value).unwrap_or("true")));
                line.options.push((name.to_owned(), value.to_owned()));
            }
        }
        line
    }

    /// Puts the options that variables give before those of the command line, which override them.
    fn add_variables(&mut self, variables: &Variables, verb: &str, is_terragrunt: bool) {
        let set = |name: String| variables.get(&name).filter(|value| !value.is_empty());
        let mut options = Vec::new();
        for args in ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{verb}")].into_iter().filter_map(set) {
            // Terraform itself refuses a quotation that does not end.
            options.extend(Self::parse(&shlex::split(args).unwrap_or_default()).options);
        }
        for name in FROM_VARIABLES.split(' ').filter(|_| is_terragrunt) {
            let variable = name.to_uppercase().replace('-', "_");
            let value = set(format!("TG_{variable}")).or_else(|| set(format!("TERRAGRUNT_{variable}")));
            options.extend(value.map(|value| (name.to_owned(), value.clone())));
        }
        self.options.splice(..0, options);
    }

    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    fn has(&self, name: &str) -> bool {
        self.values(name).last().is_some_and(|value| value != "false")
    }

    /// A command with the target that the line and the variables give.
    fn aimed(&self, kind: Kind, variables: &Variables) -> Command {
        let set = |name: &str| variables.get(name).filter(|value| !value.is_empty());
        let inherited = variables.iter().filter_map(|(name, value)| Some((name.strip_prefix("TF_VAR_")?, &**value)));
        let inputs: BTreeMap<&str, &str> =
            inherited.chain(self.values("var").filter_map(|pair| pair.split_once('='))).collect();
        let options =
            self.options.iter().filter(|(name, value)| lists(SELECTING, name) && !value.ends_with("terragrunt.hcl"));
        let selectors = inputs.iter().filter(|(name, _)| is_selector(name)).map(|(name, value)| (*name, *value));
        let selectors = selectors.chain(options.map(|(name, value)| (&**name, &**value)));
        let mut command = Command {
            kind,
            selectors: selectors.map(|(name, value)| format!("{name}={value}")).collect(),
            data_folder: set("TF_DATA_DIR").map(PathBuf::from),
            ..Command::default()
        };
        command.target.workspace = set("TF_WORKSPACE").cloned();
        command.target.var_files = self.values("var-file").map(str::to_owned).collect();
        command.target.variables = inputs.into_keys().map(str::to_owned).collect();
        command
    }
}
