//! YAML, JSON and TOML as one kind of tree.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

/// Levels of YAML inside one another. No manifest comes near it, and a deeper tree could exhaust the stack.
const DEEPEST: usize = 100;

fn text(content: &[u8]) -> Option<&str> {
    Some(str::from_utf8(content).ok()?.trim_start_matches('\u{feff}'))
}

/// JSON, with or without comments and trailing commas.
pub fn json(content: &[u8]) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text(content)?, &Default::default()).ok()
}

pub fn toml(content: &[u8]) -> Option<Value> {
    ::toml::from_str(text(content)?).ok()
}

/// The last document of a YAML file. Every scalar is a string, and an alias is null.
pub fn yaml(content: &[u8]) -> Option<Value> {
    // The items of each open collection; those of a mapping are keys and values by turns.
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text(content)?) {
        let value = match event.ok()?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => return None,
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceEnd => Value::Array(open.pop()?),
            Event::MappingEnd => {
                let (mut items, mut map) = (open.pop()?.into_iter(), Map::new());
                while let (Some(key), Some(value)) = (items.next(), items.next()) {
                    map.insert(key.as_str().unwrap_or_default().to_owned(), value);
                }
                Value::Object(map)
            }
            Event::Scalar(text, ..) => Value::String(text.into_owned()),
            Event::Alias(_) => Value::Null,
            _ => continue,
        };
        open.last_mut()?.push(value);
    }
    open.pop()?.into_iter().rfind(|document| !document.is_string())
}

/// The keys and values of a mapping; none for anything else.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// False if a file lacks a key of the query, so that [`select`] would find nothing.
pub fn may_select(content: &[u8], query: &str) -> bool {
    query.rsplit('/').all(|key| key.starts_with('*') || memchr::memmem::find(content, key.as_bytes()).is_some())
}

/// The values that a query such as `services/*/build` leads to, each with the mapping that holds it.
///
/// `*` is any key and `**` any number of them. A list stands for its items, and a key may have a dotted namespace
/// before it, as `ansible.builtin.copy` has.
pub fn select<'v>(tree: &'v Value, query: &str) -> Vec<(&'v Value, &'v Value)> {
    let (mut found, mut pending) = (Vec::new(), vec![(tree, tree, query)]);
    while let Some((holder, value, query)) = pending.pop() {
        let (step, rest) = query.split_once('/').unwrap_or((query, ""));
        if let Value::Array(items) = value {
            pending.extend(items.iter().rev().map(|item| (holder, item, query)));
        } else if query.is_empty() {
            found.push((holder, value));
        } else if step == "**" {
            pending.extend(entries(value).map(|(_, inner)| (value, inner, query)).chain([(holder, value, rest)]));
        } else {
            let fits = |key: &str| step == "*" || key.rsplit('.').next() == Some(step);
            pending.extend(entries(value).filter(|(key, _)| fits(key)).map(|(_, inner)| (value, inner, rest)));
        }
    }
    found
}
