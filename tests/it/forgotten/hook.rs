//! What the work tree adds.

use crate::support::{Repo, Run};

/// Commits a new line of `importer` with `-a`, while `file` lies on disk.
fn commit_beside(ignored: &str, importer: &str, line: &str, file: &str, content: &str) -> (Repo, Run) {
    let repo = Repo::new();
    repo.write(importer, "\n").write(".gitignore", ignored).commit("Start");
    repo.audit(&["install"]).expect(0, "");
    let run = repo.write(importer, line).write(file, content).shell("git commit -am 'Show the totals'");
    (repo, run)
}

#[test]
fn the_command_that_it_gives_lets_the_commit_through() {
    let samples = [
        ("", "src/a.ts", "import './my sums'\n", "src/my sums.tsx", "git add -- 'src/my sums.tsx'"),
        ("lib/\n", "src/a.ts", "import './lib/sums'\n", "src/lib/sums.ts", "git add -f -- src/lib/sums.ts"),
    ];
    for (ignored, importer, line, file, command) in samples {
        let (repo, run) = commit_beside(ignored, importer, line, file, "\n");
        run.expect(1, "error[forgotten/file]").expect(1, command);
        repo.shell(&format!("{command} && git commit -am 'Show the totals'")).expect(0, "");
    }
}

#[test]
fn it_never_asks_for_a_secret_or_for_what_is_meant_to_stay_out() {
    let kubeconfig = "apiVersion: v1\nkind: Config\nusers:\n- name: admin\n";
    let samples = [
        ("", "main.tf", "a = file(\"${path.module}/.env\")\n", ".env", "A=1\n"),
        ("", "main.tf", "a = file(\"${path.module}/cluster.yaml\")\n", "cluster.yaml", kubeconfig),
        ("", "src/a.ts", "import '../dist/a.js'\n", "dist/a.js", "\n"),
        ("", "Dockerfile", "COPY server /\n", "server", "\x7fELF\0"),
        ("", "a.nix", "{ a = ./server; }\n", "server", "\x7fELF\0"),
        ("dist/\n", "src/a.ts", "import '../dist/a.js'\n", "dist/a.js", "\n"),
        ("settings.js\n", "src/a.ts", "import './settings'\n", "src/settings.js", "\n"),
        ("*.json\n", "src/a.ts", "import './account.json'\n", "src/account.json", "{}\n"),
    ];
    for (ignored, importer, line, file, content) in samples {
        let (_, run) = commit_beside(ignored, importer, line, file, content);
        assert!(run.code == 0 && !run.stderr.contains("git add"), "{file}: {run:#?}");
    }
}

#[test]
fn a_lock_file_that_changed_on_disk_must_be_staged() {
    let repo = Repo::new();
    repo.write("go.mod", "module a\n").write("go.sum", "").commit("Start");
    repo.audit(&["install"]).expect(0, "");
    repo.write("go.mod", "module a\nrequire b v1.0.0\n").write("go.sum", "b v1.0.0/go.mod h1:\n");
    repo.shell("git add go.mod && git commit -m 'Use b'").expect(1, "git add -- go.sum");
    repo.shell("git commit -am 'Use b'").expect(0, "");
}

#[test]
fn the_command_works_from_the_folder_that_the_user_is_in() {
    let (repo, _) = commit_beside("", "src/a.ts", "import './sums'\n", "src/sums.ts", "\n");
    let command = "git add -- :/:src/sums.ts";
    repo.shell("cd src && git commit -am 'Show the totals'").expect(1, command);
    repo.shell(&format!("cd src && {command} && git commit -am 'Show the totals'")).expect(0, "");
}

#[test]
fn a_file_that_a_staged_line_names_is_found_in_any_language() {
    let samples = [
        ("", "src/a.py", "import helpers\n", "src/helpers.py"),
        ("", "app/till.rb", "ReceiptSender.new(order).call\r\n", "app/services/receipt_sender.rb"),
        ("", "tests/test_a.py", "load('rates.json')\n", "tests/rates.json"),
        ("", "Shop/Door.cs", "var lamp = new Lamp();\n", "Shop/Lamp.cs"),
        ("", "site/shop.html", "{% include \"parts/hours.html\" %}\n", "site/parts/hours.html"),
        ("", "game/menu.tscn", "path=\"res://art/open.png\"\n", "art/open.png"),
        ("vendor\n", "styles/main.scss", "@import 'vendor/clock';\n", "styles/vendor/_clock.scss"),
    ];
    for (ignored, importer, line, file) in samples {
        let (_, run) = commit_beside(ignored, importer, line, file, "\n");
        run.expect(0, "warning[forgotten/untracked]")
            .expect(0, &format!("-- {file}"))
            .expect(0, &format!("{importer}:1"));
    }
}

#[test]
fn a_name_that_only_resembles_a_file_is_left_alone() {
    let samples = [
        ("", "docs/plan.md", "Next: parts/hours.html\n", "parts/hours.html"),
        ("", "app/till.rb", "# ReceiptSender comes later\n", "app/receipt_sender.rb"),
        ("", "ci/glob.cfg", "skip = *.test.js\n", "test.js"),
        ("", "a.js", "const body = await response.json()\n", "response.json"),
        ("", "a.py", "show(daily_totals)\n", "web/daily_totals.js"),
        ("", "a.js", "fetch('/api/orders')\n", "api/orders.py"),
        ("", "a.js", "import { Dropbox } from 'dropbox'\n", "actions/dropbox.js"),
        ("", "tests/test_a.py", "assert is_page('notes.md')\n", "notes.md"),
        ("", "a.js", "get('https://example.com/data/rates.json')\n", "data/rates.json"),
        ("", "spec/a_spec.rb", "visit '/admin/places'\n", "spec/admin/places/edit_spec.rb"),
        ("", "a.py", "debug = True\n", "debug.py"),
        ("", "a.py", "fit(train_data)\n", "train_data.csv"),
        ("", "a.py", "table.to_csv('daily_totals.csv')\n", "daily_totals.csv"),
        ("", "a.py", "def load_rates():\n    pass\n", "load_rates.py"),
        ("vendor\n", "index.php", "<?php require 'vendor/autoload.php';\n", "vendor/autoload.php"),
    ];
    for (ignored, importer, line, file) in samples {
        let (_, run) = commit_beside(ignored, importer, line, file, "\n");
        assert_eq!((run.code, &*run.stderr), (0, ""), "{file}");
    }
}

#[test]
fn a_name_that_the_project_has_already_is_left_alone() {
    let repo = Repo::new();
    repo.write("lib/old.rb", "class ReceiptSender\nend\n").write("site/hours.html", "9-5\n").commit("Start");
    repo.audit(&["install"]).expect(0, "");
    repo.write("site/till.rb", "ReceiptSender.new(render('hours.html'))\n").git(&["add", "."]);
    repo.write("receipt_sender.rb", "\n").write("hours.html", "\n");
    assert_eq!(repo.shell("git commit -qm 'Show the totals'").expect(0, "").stderr, "");
}

#[test]
fn a_new_file_beside_the_code_is_found_by_what_it_defines() {
    let commit = |user, line, file, content| commit_beside("", user, line, file, content).1;
    let (call, definition) = ("func main() { rotateLogs() }\n", "func rotateLogs() {}\n");
    commit("a/main.go", call, "a/files.go", definition)
        .expect(0, "a/main.go:1 uses rotateLogs, which a/files.go:1 defines on disk")
        .expect(0, "git add -- a/files.go");
    assert_eq!(commit("a/main.go", call, "b/files.go", definition).stderr, "");
    assert_eq!(
        commit("a.py", "from requests import fetch_all\nfetch_all()\n", "try.py", "def fetch_all(): pass\n").stderr,
        ""
    );
    assert_eq!(commit("a.py", "door.close()\n", "try.py", "def close(): pass\n").stderr, "");
    let run =
        commit("a.py", "from hours import closing_time\nclosing_time()\n", "hours.py", "def closing_time(): pass\n");
    assert_eq!(run.stderr.matches("[forgotten/").count(), 1);
}

#[test]
fn a_secret_in_a_folder_for_other_projects_is_not_passed_in_silence() {
    let (repo, _) = commit_beside("", "a.py", "a = 1\n", "vendor/.env", "DB_PASSWORD=Zk3pQ9vLx72mWb\n");
    repo.shell("git add . && git commit -m '[skip] Save'").expect(0, "warning[secrets/file]");
}

#[test]
fn a_script_that_loses_its_run_bit_in_a_move_is_found() {
    let repo = Repo::new();
    repo.write("pack.sh", "#!/bin/sh\necho packed\n").shell("chmod +x pack.sh && git add . && git commit -m Start");
    repo.audit(&["install"]).expect(0, "");
    repo.shell("cat pack.sh >wrap.sh && rm pack.sh && git add . && git commit -m 'Rename the script'")
        .expect(0, "the parent has pack.sh as executable");
}

#[test]
fn a_file_is_reported_once() {
    let (_, run) = commit_beside("", "src/a.ts", "import './daily-sums'\n", "src/daily-sums.ts", "\n");
    assert!(!run.expect(1, "forgotten/file").stderr.contains("forgotten/untracked"));
}

#[test]
fn a_definition_that_is_not_staged_is_found() {
    let commit = |path: &str, user: &str, on_disk: &str| {
        let (repo, hours) = (Repo::new(), path.replace("app", "hours"));
        repo.write(&hours, "def opening_time():\n    return 9\n").commit("Start");
        repo.audit(&["install"]).expect(0, "");
        repo.write(path, user).git(&["add", "."]);
        repo.write(&hours, on_disk).shell("git commit -qm 'Show the hours'")
    };
    let (call, definition) = ("print(hours.closing_time())\n", "def closing_time():\n    return 17\n");
    commit("app.py", call, definition).expect(0, "app.py:1 uses closing_time, which hours.py:1 defines on disk");
    commit("app.gd", call, &definition.replace("def", "func")).expect(0, "git add -- hours.gd");
    for (user, on_disk) in [(definition, call), ("# closing_time() comes later\n", definition), (call, call)] {
        assert_eq!(commit("app.py", user, on_disk).stderr, "", "{user}");
    }
}
