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
