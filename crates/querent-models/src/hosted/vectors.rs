//! Reads a reply of embeddings strictly: a wrong vector would spoil searches unnoticed.

use std::sync::OnceLock;

use serde_json::Value;

/// Unit vectors in the order of the texts, or what is wrong with them. The first good reply sets
/// `dimensions`, and later ones must match it.
pub(super) fn read(
    reply: &Value,
    texts: usize,
    dimensions: &OnceLock<usize>,
) -> Result<Vec<Vec<f32>>, String> {
    let items = reply["data"].as_array().ok_or("its reply has no list of them")?;
    if items.len() != texts {
        return Err(format!("{} came for {texts} sent", items.len()));
    }
    let mut vectors = vec![Vec::new(); texts];
    for (position, item) in items.iter().enumerate() {
        // Gemini leaves out an index of 0.
        let index = match &item["index"] {
            Value::Null => Some(position),
            index => index.as_u64().and_then(|index| usize::try_from(index).ok()),
        };
        let place = index.and_then(|index| vectors.get_mut(index)).filter(|it| it.is_empty());
        *place.ok_or("an index is repeated or out of range")? = unit_vector(&item["embedding"])?;
    }

    let Some(first) = vectors.first().map(Vec::len) else { return Ok(vectors) };
    let other = vectors.iter().map(Vec::len).find(|&length| length != first);
    match other.unwrap_or_else(|| *dimensions.get_or_init(|| first)) {
        other if other == first => Ok(vectors),
        other => Err(format!("one has {first} dimensions and another {other}")),
    }
}

fn unit_vector(embedding: &Value) -> Result<Vec<f32>, &'static str> {
    let numbers: Vec<f64> = embedding
        .as_array()
        .and_then(|numbers| numbers.iter().map(Value::as_f64).collect())
        .ok_or("one is not a list of finite numbers")?;
    let length = numbers.iter().map(|number| number * number).sum::<f64>().sqrt();
    if !length.is_normal() {
        return Err("one is empty, all zeros or too large");
    }
    Ok(numbers.iter().map(|number| (number / length) as f32).collect())
}
