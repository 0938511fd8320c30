//! What a provider says of a person.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
pub struct Claims(Map<String, Value>);

impl Claims {
    pub fn has(&self, path: &str) -> bool {
        find(&self.0, path).is_some()
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        find(&self.0, path)?.as_str().filter(|it| !it.is_empty())
    }

    /// A list, or one value as a list of one.
    pub fn texts(&self, path: &str) -> Vec<String> {
        let scalar = |value: &Value| match value {
            Value::String(text) => Some(text.clone()).filter(|it| !it.trim().is_empty()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        };
        match find(&self.0, path) {
            Some(Value::Array(values)) => values.iter().filter_map(scalar).collect(),
            value => value.and_then(scalar).into_iter().collect(),
        }
    }

    pub fn holds_any(&self, path: &str, wanted: &[String]) -> bool {
        self.texts(path).iter().any(|it| wanted.contains(it))
    }

    /// Adds those of `more` that these lack.
    pub fn complete(&mut self, more: Self) {
        for (name, value) in more.0 {
            self.0.entry(name).or_insert(value);
        }
    }
}

/// A dot leads into an object, unless it is part of a name such as `https://example.com/roles`.
fn find<'a>(object: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    let within =
        |(dot, _): (usize, &str)| find(object.get(&path[..dot])?.as_object()?, &path[dot + 1..]);
    object.get(path).or_else(|| path.match_indices('.').find_map(within)).filter(|it| !it.is_null())
}
