//! Reads the fields of a tracker's answer, where a field that is missing or of another type is no error.

use chrono::{DateTime, Utc};
use serde_json::Value;

/// A time as RFC 3339 spells it, or as Jira does, with no colon in the offset.
pub fn time(value: &Value) -> Option<DateTime<Utc>> {
    value.as_str()?.parse().ok()
}

/// The elements of a JSON array; none for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A string, or nothing for any other value.
pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

/// A string, or an empty one for any other value.
pub fn string(value: &Value) -> String {
    text(value).unwrap_or_default()
}

/// An id, which Jira spells as a string.
pub fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}
