//! JSON Schemas that stand alone, made from the types that the OpenAPI document is made from.
//!
//! Many clients follow no `$ref`, and the protocol wants a plain object at the top.

use rmcp::model::JsonObject;
use serde_json::{Value, json};
use utoipa::ToSchema;

/// A type that held itself would otherwise be written out for ever.
const DEEPEST: usize = 24;

pub fn of_output<T: ToSchema>() -> JsonObject {
    let mut named = Vec::new();
    T::schemas(&mut named);
    let named = JsonObject::from_iter(named.into_iter().map(|(name, it)| (name, json!(it))));
    inlined(&json!(T::schema()), &named, DEEPEST)
}

/// An argument that may be absent is not also `null`, since some models take no list of types.
pub fn of_input<T: ToSchema>() -> JsonObject {
    let mut schema = of_output::<T>();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for property in properties.into_iter().flat_map(JsonObject::values_mut) {
        if let Some(first) = property["type"].get(0).cloned() {
            property["type"] = first;
        }
    }
    schema
}

fn inlined(schema: &Value, named: &JsonObject, depth: usize) -> JsonObject {
    let mut whole = JsonObject::new();
    let inner = |schema: &Value| inlined(schema, named, depth - 1);
    let parts = |value: &Value| Vec::from_iter(value.as_array().into_iter().flatten().map(inner));
    for (keyword, value) in schema.as_object().filter(|_| depth > 0).into_iter().flatten() {
        let value = match keyword.as_str() {
            "$ref" => {
                let target = value.as_str().and_then(|it| named.get(it.rsplit('/').next()?));
                merge(&mut whole, target.map(inner).unwrap_or_default());
                continue;
            }
            "allOf" => {
                parts(value).into_iter().for_each(|it| merge(&mut whole, it));
                continue;
            }
            // OpenAPI's own formats, which a strict validator refuses.
            "format" => continue,
            "oneOf" | "anyOf" => json!(parts(value)),
            "items" if value.is_object() => inner(value).into(),
            "properties" => {
                let properties = value.as_object().into_iter().flatten();
                properties.map(|(name, it)| (name.clone(), Value::Object(inner(it)))).collect()
            }
            _ => value.clone(),
        };
        whole.insert(keyword.clone(), value);
    }
    whole
}

/// Joins `properties` and `required`. A description is the part's, and says little of the whole.
fn merge(whole: &mut JsonObject, part: JsonObject) {
    for (keyword, value) in part.into_iter().filter(|it| it.0 != "description") {
        match (whole.entry(keyword).or_insert(Value::Null), value) {
            (Value::Object(own), Value::Object(more)) => own.extend(more),
            (Value::Array(own), Value::Array(more)) => own.extend(more),
            (own, value) => *own = value,
        }
    }
}
