//! The parts of a path whose components are parted by slashes.

/// The text on either side of the last `mark`. On text this short, `str::rsplit_once` takes several times as long.
fn split_at_last(text: &str, mark: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == mark).map(|at| (&text[..at], &text[at + 1..]))
}

/// The last component of a path.
pub fn file_name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The folder that holds a path; empty at the root.
pub fn folder_of(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

/// All that stands before the file name: the folder with its slash, and nothing at the root.
pub fn folder_prefix(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

/// The file name with no dot before it and none of its extensions: `eslintrc` for `.eslintrc.test.js`.
pub fn bare_name(path: &str) -> &str {
    file_name(path).trim_start_matches('.').split('.').next().unwrap_or_default()
}

/// What follows the last dot of the file name; empty if there is none.
pub fn extension(path: &str) -> &str {
    split_at_last(file_name(path), b'.').map_or("", |(_, extension)| extension)
}

/// The name of each folder above a path, nearest first.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    let above = std::iter::successors(split_at_last(path, b'/'), |(folder, _)| split_at_last(folder, b'/'));
    above.map(|(folder, _)| file_name(folder))
}

/// The components of a path that are not empty, from the root down.
pub fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/']).filter(|name| !name.is_empty())
}

/// A folder and each one above it, up to the root.
pub fn upwards(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| folder_of(folder)))
}

/// Each folder above a path, nearest first and the root last.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    upwards(folder_of(path))
}

/// Whether `path` is `folder` or lies under it. The root is the empty folder.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The path of the entry `name` in a folder.
pub fn child(folder: &str, name: &str) -> String {
    [folder, if folder.is_empty() { "" } else { "/" }, name].concat()
}

/// A path from the root, given one from a folder. `None` if it leaves the repository.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let mut joined = String::with_capacity(folder.len() + 1 + path.len());
    for name in components(folder).chain(components(path)) {
        match name {
            "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(folder_of(&joined).len()),
            _ => joined.extend([if joined.is_empty() { "" } else { "/" }, name]),
        }
    }
    Some(joined)
}
