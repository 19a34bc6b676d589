//! Each language and tool: a file is forgotten, added later, and then deleted while it is still in use.

use serde_json::Value;

use crate::support::{Repo, raised};

/// The other files of the project, the file that refers, its text, and the file that it needs.
type Sample = (&'static [(&'static str, &'static str)], &'static str, &'static str, &'static str);

const ALIASES: &[(&str, &str)] = &[
    ("tsconfig.base.json", "{ // shared\n\"compilerOptions\": { \"paths\": { \"@/*\": [\"./web/*\"], } } }"),
    ("web/tsconfig.json", "{ \"extends\": \"../tsconfig.base\" }"),
];
const LISTED_ALIASES: &[(&str, &str)] = &[
    ("shared/paths.json", r#"{ "compilerOptions": { "paths": { "~/*": ["${configDir}/app/*"] } } }"#),
    ("web/tsconfig.json", r#"{ "extends": ["library/strict", "../shared/paths.json"] }"#),
];
const PACKAGE: &[(&str, &str)] = &[("src/shop/__init__.py", "")];

#[rustfmt::skip]
const SAMPLES: &[Sample] = &[
    (&[], "src/a.ts", "import {\n  f,\n} from './util/format.js'\n", "src/util/format.ts"),
    (&[], "src/a.jsx", "const Page = lazy(() => import(\"../pages/Home\"))\n", "pages/Home/index.jsx"),
    (&[("Button.css", "b {}")], "a.js", "import Button from './Button'\n", "Button.js"),
    (&[], "tasks/main.yml", "- include: disks.yml\n", "tasks/disks.yml"),
    (&[], "a.vue", "<script>\nrequire('./logo.svg')\n</script>\n", "logo.svg"),
    (ALIASES, "web/app/a.ts", "export * from '@/lib/dates'\n", "web/lib/dates.ts"),
    (LISTED_ALIASES, "web/app/a.ts", "import '~/dates'\n", "web/app/dates.ts"),
    (&[("Button.test.js", ""), ("Button.module.css", "")], "a.js", "import './Button'\n", "Button.js"),
    (PACKAGE, "tests/test_a.py", "from shop.limits import MOST\n", "src/shop/limits.py"),
    (PACKAGE, "src/shop/cli.py", "from . import prices as p\n", "src/shop/prices.py"),
    (&[], "src/net.rs", "#[cfg(unix)]\npub(crate) mod socket;\n", "src/net/socket.rs"),
    (&[("go.mod", "module example.com/a\n")], "main.go", "import (\n\t\"fmt\"\n\t\"example.com/a/store\"\n)\n", "store/store.go"),
    (&[("java/com/acme/db/Pool.java", "")], "java/com/acme/App.java", "import com.acme.db.Query;\n", "java/com/acme/db/Query.java"),
    (&[], "bin/run.rb", "require_relative '../lib/job'\n", "lib/job.rb"),
    (&[("lib/shop/cart.rb", "")], "lib/shop.rb", "require \"shop/till\"\n", "lib/shop/till.rb"),
    (&[("include/net/tcp.h", "")], "src/a.c", "#include <stdio.h>\n#include \"net/udp.h\"\n", "include/net/udp.h"),
    (&[], "src/queue.cpp", "#include \"../src/queue.hpp\"\n", "src/queue.hpp"),
    (&[], "App/App.csproj", "<ItemGroup>\n  <Compile Include=\"Views\\Main.cs\" />\n</ItemGroup>\n", "App/Views/Main.cs"),
    (&[], "App/Properties/R.resx", "<value>..\\Icons\\pen.png;System.Drawing.Bitmap</value>\n", "App/Icons/pen.png"),
    (&[], "db/main.tf", "locals {\n  a = templatefile(\"${path.module}/init.tpl\", {})\n}\n", "db/init.tpl"),
    (&[], "db/main.tf", "module \"a\" {\n  source  = \"../modules/disk\"\n}\n", "modules/disk/main.tf"),
    (&[], "hosts/a.nix", "{ imports = [ ../users.nix ]; }\n", "users.nix"),
    (&[], "prod/kustomization.yaml", "resources:\n  - ../base\n", "base/kustomization.yaml"),
    (&[], "kustomization.yaml", "configMapGenerator:\n  - files: [a=nginx.conf]\n", "nginx.conf"),
    (&[], "app/Chart.yaml", "dependencies:\n  - repository: file://../common\n", "common/Chart.yaml"),
    (&[], "templates/map.yaml", "data: {{ .Files.Get \"rules.json\" }}\n", "rules.json"),
    (&[], "compose.yaml", "services:\n  a:\n    volumes:\n      - ./site.conf:/etc/site.conf\n", "site.conf"),
    (&[], "Dockerfile", "FROM scratch\nCOPY --chown=1 start.sh /\n", "start.sh"),
    (&[], "roles/a/tasks/main.yml", "- block:\n    - ansible.builtin.import_tasks: users.yml\n", "roles/a/tasks/users.yml"),
    (&[("roles/a/templates/b", "")], "roles/a/tasks/main.yml", "- template:\n    src: motd.j2\n", "roles/a/templates/motd.j2"),
    (&[], ".github/workflows/ci.yml", "steps:\n  - uses: ./.github/actions/setup\n", ".github/actions/setup/action.yml"),
    (&[("ci/b.sh", "")], ".github/workflows/ci.yml", "steps:\n  - run: |\n      bash ci/lint.sh\n", "ci/lint.sh"),
    (&[], ".gitlab-ci.yml", "include:\n  - local: /.gitlab-ci.deploy.yml\n", ".gitlab-ci.deploy.yml"),
    (&[("tools/b.js", "")], "package.json", "{ \"scripts\": { \"a\": \"node tools/seed.js\" } }\n", "tools/seed.js"),
];

fn of_family(record: &Value) -> Vec<String> {
    raised(record).into_iter().filter(|finding| finding.contains("forgotten/")).collect()
}

#[test]
fn a_file_is_forgotten_then_added_then_lost() {
    for (number, &(others, path, text, needed)) in SAMPLES.iter().enumerate() {
        let repo = Repo::new();
        others.iter().for_each(|(path, text)| _ = repo.write(path, text));
        repo.write(".git-audit.toml", "rules.'forgotten/file' = 'warning'\n").commit("Start");
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        repo.write(path, if number % 2 == 0 { text } else { &windows }).commit("Begin the work");
        let fix = repo.write(needed, "").commit("Go on");
        repo.remove(needed).commit("Go on further");
        let report = repo.audit(&["check", "--format", "json"]).json();
        let [lost, added, forgot, _] = &report["commits"].as_array().unwrap()[..] else { panic!("{report}") };
        assert_eq!(of_family(forgot), ["warning forgotten/file"], "{needed}");
        assert_eq!(forgot["findings"][0]["mended_by"], fix, "{needed}");
        assert!(of_family(added).is_empty(), "{needed}");
        assert!(matches!(&of_family(lost)[..], [it] if it.ends_with(" forgotten/still-used")), "{needed}");
    }
}
