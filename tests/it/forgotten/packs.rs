//! Findings do not depend on how git packed the objects.

use crate::support::Repo;

#[test]
fn a_packed_history_has_the_findings_of_a_loose_one() {
    let repo = Repo::new();
    let mut state = 1_usize;
    let mut below = |bound: usize| {
        state = (state * 75 + 74) % 65_537;
        state % bound
    };
    let mut lines: Vec<String> = (0..60).map(|n| format!("if (important) {{ log('frog {n}') }}\n")).collect();
    for step in 0..60 {
        let line = match below(5) {
            0 => format!("import {{ log }} from './frog{step}'\n"),
            1 => format!("if (important) {{ require('./frog{step}') }}\n"),
            2 => format!("// import './frog{step}'\n"),
            3 => format!("import './frog{step}'"),
            _ => format!("log('from {step}')\n"),
        };
        let at = below(lines.len());
        lines.splice(at..at + below(2), [line]);
        repo.write("a.js", lines.concat()).commit(format!("Step {step}"));
        repo.write(&format!("frog{step}.js"), "");
    }
    let findings = || repo.audit(&["check", "--format", "json"]).json()["commits"].take();
    let loose = findings();
    repo.git(&["repack", "-adfq"]);
    assert!(loose.to_string().matches("forgotten/file").count() > 20);
    assert_eq!(findings(), loose);
}

/// The delta of each edit only copies from its base, so neither holds the new keyword or marker whole.
#[test]
fn a_fault_that_a_deletion_makes_is_found_however_the_objects_are_packed() {
    let filler = |name: &str| (0..60).map(|n| format!("const {name}{n} = f({});\n", n * 7919)).collect::<String>();
    let repo = Repo::new();
    for (call, gap) in [("lazy_require", "not a marker"), ("require", "")] {
        let (head, tail) = (filler("a"), filler("b"));
        repo.write("app.js", format!("{head}const cart = {call}('./cart');\n{tail}"));
        let [ours, theirs] = ["<", ">"].map(|it| [it.repeat(3), it.repeat(3), it.to_owned()].join(gap));
        repo.write("notes.txt", format!("{head}{ours} HEAD\na\n=======\nb\n{theirs} side\n{tail}")).commit("Step");
    }
    let findings = || repo.audit(&["check", "--format", "json"]).json()["commits"][0]["findings"].take();
    let loose = findings();
    assert_eq!(loose.as_array().unwrap().len(), 2, "{loose}");
    for depth in ["--depth=50", "--depth=0"] {
        repo.git(&["repack", "-adfq", depth]);
        assert_eq!(findings(), loose, "{depth}");
    }
}
