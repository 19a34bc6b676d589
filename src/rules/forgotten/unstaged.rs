//! A name that the staged lines use, and that only an unstaged edit defines.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::on_disk::{is_same_language, parent_has, staged_code, staged_defines};
use super::{MOST_EVIDENCE_LINES, git_add};
use crate::files::file_mentions::is_compound;
use crate::files::{Content, Role, Searched, language};
use crate::model::wording::some_of;
use crate::model::{Change, EvidenceLine, LineDiff, Location, Remedy, Severity, Side, WorkTree};
use crate::rules::versions::text;
use crate::rules::{Case, Check, Rule, Rulings};

pub static RULE: Rule = Rule {
    id: "forgotten/unstaged",
    severity: Some(Severity::Warning),
    summary: "A name that the staged lines use, and that only an unstaged edit defines.",
    doc: "\
It needs the work tree, so it runs only in the hook and in `check --message`.

    print(hours.closing_time())         <- `def closing_time` is in src/hours.py on disk, and not staged

The name must be new to the project, and the two files in the same language. Comments and strings do not count.

Remedy: stage the definition, with `git add -p` if the file holds other work too.",
    check: Check::Change(check),
};

/// The most files on disk that are read, and the most names for which the parent is searched.
const MOST_FILES: usize = 50;
const MOST_SEARCHES: usize = 8;
/// A shorter name is a local variable's.
const SHORTEST_NAME: usize = 4;

fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.len() >= SHORTEST_NAME && !word.starts_with(|c: char| c.is_ascii_digit()))
}

/// Those of these files on disk that define a name which the staged lines use and the commit lacks, with the proof.
pub(super) fn needed<'d>(
    case: &Case<'_>,
    disk: &dyn WorkTree,
    mut staged: Vec<(&Change, Rc<LineDiff>)>,
    paths: Vec<&'d String>,
) -> Vec<(&'d str, EvidenceLine)> {
    staged
        .retain(|(change, _)| !paths.is_empty() && language(&change.path).is_none_or(|it| it.content == Content::Code));
    let mut users: FxHashMap<&str, &Change> = FxHashMap::default();
    for (change, lines) in &staged {
        users.extend(lines.added.iter().flat_map(|line| names(line)).map(|name| (name, *change)));
    }
    let may_define = |path: &&String| staged.iter().any(|(change, _)| is_same_language(path, &change.path));
    let (mut found, mut searches) = (Vec::new(), 0..MOST_SEARCHES);
    for path in paths.into_iter().filter(may_define).take(MOST_FILES) {
        let Some(entry) = case.evidence.entry(Side::After, path) else { continue };
        let Some((in_index, on_disk)) = text(case, path, entry).zip(disk.content(path)) else { continue };
        let (old, new) = (String::from_utf8_lossy(&in_index), String::from_utf8_lossy(&on_disk));
        // In a file that is staged in part, the use is among the old names.
        let mut seen: FxHashSet<&str> =
            names(&old).filter(|it| users.get(it).is_none_or(|it| it.path != *path)).collect();
        let file = Searched::new(path, &on_disk);
        let definition = names(&new).filter(|name| seen.insert(name)).find_map(|name| {
            let user = users.get(name).filter(|user| is_same_language(path, &user.path))?;
            let used = text(case, &user.path, user.new)?;
            let user_file = Searched::new(&user.path, &used);
            let place = user_file.find(name).into_iter().find(|it| it.role >= Role::Import && !it.is_quoted)?;
            let is_local = place.role == Role::Use && !place.is_member && name.starts_with(char::is_lowercase);
            // A field or a constant has no keyword, and neither has a local variable or a named argument.
            let may_be_bound = is_compound(name) && (place.is_member || !name.contains(char::is_lowercase));
            let least = if may_be_bound { Role::Binding } else { Role::Definition };
            let definition = file.find(name).into_iter().find(|it| it.role >= least && !it.is_member)?;
            // An import says where the name comes from, so a new file that it does not lead to is another's.
            let is_new = !is_local
                && (entry.is_some() || place.role != Role::Import && (is_compound(name) || !place.is_member))
                && !staged_defines(case, &staged, name)
                && searches.next().is_some()
                && !parent_has(case, name, &user.path);
            let (used, defined) = (Location::new(&user.path, user_file.line_of(&place)), file.line_of(&definition));
            is_new.then(|| EvidenceLine::at(used, format!("uses {name}, which {path}:{defined} defines on disk")))
        });
        found.extend(definition.map(|proof| (path.as_str(), proof)));
    }
    found
}

fn check(case: &Case<'_>, rulings: &mut Rulings<'_>) {
    let Some(disk) = case.evidence.work_tree() else { return };
    let found = needed(case, disk, staged_code(case), disk.unstaged().iter().collect());
    if !found.is_empty() {
        let paths: Vec<&str> = found.iter().map(|&(path, _)| path).collect();
        let finding = rulings.flag(Severity::Warning, format!("needs unstaged work in {}", some_of(&paths, 3)));
        for (_, proof) in found.into_iter().take(MOST_EVIDENCE_LINES) {
            finding.evidence(proof);
        }
        finding.help(git_add(case, &paths, false)).paths(paths).remedy(Remedy::Stage);
    }
}
