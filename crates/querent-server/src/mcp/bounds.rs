//! Cuts a result to a size that a model can read, and says what was cut.

use querent_agent::words::{counted, grouped, shortened};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

/// About 10,000 tokens. A client may show the text as well, and some refuse 25,000.
const LIST_BYTES: usize = 32 << 10;
const MOST_COLUMNS: usize = 100;
const CELL_CHARACTERS: usize = 1000;
const TEXT_CHARACTERS: usize = 8000;

/// What `fitted` adds to every result.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only its schema is used")]
pub struct Omissions {
    /// What was cut to keep the result small, and how to get it.
    omitted: Option<Vec<String>>,
}

/// `omitted` is what the caller has left out already.
pub fn fitted(result: &impl Serialize, mut omitted: Vec<String>) -> Value {
    let mut result = json!(result);
    omitted.extend(cut_columns(&mut result));
    let cells = result.get_mut("rows").map_or(0, |rows| cut_texts(rows, CELL_CHARACTERS));
    if cells > 0 {
        omitted.push(format!(
            "The end of {}, past {CELL_CHARACTERS} characters. Select a substring to read on.",
            counted(cells, "cell")
        ));
    }
    let texts = cut_texts(&mut result, TEXT_CHARACTERS);
    if texts > 0 {
        omitted.push(format!(
            "The end of {}, past {TEXT_CHARACTERS} characters. Run no query that ends in \"…\".",
            counted(texts, "text")
        ));
    }
    omitted.extend(cut_lists(&mut result));
    if !omitted.is_empty() {
        result["omitted"] = omitted.into();
    }
    result
}

fn cut_columns(result: &mut Value) -> Option<String> {
    let columns = result.get_mut("columns")?.as_array_mut()?;
    let extra = columns.len().checked_sub(MOST_COLUMNS).filter(|it| *it > 0)?;
    columns.truncate(MOST_COLUMNS);
    let rows = result.get_mut("rows")?.as_array_mut()?;
    rows.iter_mut().filter_map(Value::as_array_mut).for_each(|row| row.truncate(MOST_COLUMNS));
    Some(format!("The last {}. Select those that you need.", counted(extra as u64, "column")))
}

/// Returns how many were too long.
fn cut_texts(value: &mut Value, characters: usize) -> u64 {
    match value {
        Value::String(text) if text.chars().nth(characters).is_some() => {
            *text = shortened(text, characters);
            1
        }
        Value::Array(items) => items.iter_mut().map(|it| cut_texts(it, characters)).sum(),
        Value::Object(fields) => fields.values_mut().map(|it| cut_texts(it, characters)).sum(),
        _ => 0,
    }
}

/// The largest list always loses the next item, so that rows never crowd out a finding.
fn cut_lists(result: &mut Value) -> Vec<String> {
    let size = |item: &Value| item.to_string().len() + 1;
    let mut lists = Vec::new();
    for (name, value) in result.as_object_mut().into_iter().flatten() {
        if let Some(items) = value.as_array_mut().filter(|_| name != "columns") {
            lists.push((items.iter().map(size).sum::<usize>(), items.len(), name.as_str(), items));
        }
    }
    while lists.iter().map(|it| it.0).sum::<usize>() > LIST_BYTES
        && let Some((bytes, _, name, items)) = lists.iter_mut().max_by_key(|it| it.0)
    {
        // Turns come oldest first.
        let item = items.remove(if *name == "turns" { 0 } else { items.len() - 1 });
        *bytes -= size(&item);
    }

    let (mut omitted, mut has_lost_rows) = (Vec::new(), false);
    for (_, count, name, items) in lists.into_iter().filter(|it| it.3.len() < it.1) {
        has_lost_rows |= name == "rows";
        let advice = match name {
            "rows" => " Aggregate, filter, or select fewer columns.",
            "tables" | "table_names" | "values" | "knowledge" => " Search for the words you need.",
            _ => "",
        };
        let (lost, count) = (grouped((count - items.len()) as u64), grouped(count as u64));
        omitted.push(format!("{lost} of the {count} in `{name}`.{advice}"));
    }
    if has_lost_rows {
        result["truncated"] = true.into();
    }
    omitted
}
