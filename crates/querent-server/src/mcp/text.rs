//! The lines of a result, for a client that shows its model no structured content.
//!
//! They are made from the JSON after it was cut, so both forms say the same. Stored values are
//! written as JSON, and other text on one line, so that no data can pose as a line of ours.

use querent_agent::words::{counted, one_line};
use serde_json::Value;

pub fn answer(answer: &Value) -> Vec<String> {
    let mut lines = Vec::from_iter(status(answer));
    lines.extend(labelled("", &answer["summary"]));
    lines.extend(each("Choice: ", &answer["choices"]));
    lines.extend(code("SQL:", &answer["sql"]));
    lines.extend(doubts(answer));
    lines.extend(rows(answer));
    if answer["status"] == "answered" {
        lines.extend(labelled("Confidence: ", &answer["confidence"]));
    }
    lines.extend(labelled("Conversation: ", &answer["conversation"]));
    lines
}

pub fn query(result: &Value) -> Vec<String> {
    status(result).into_iter().chain(doubts(result)).chain(rows(result)).collect()
}

pub fn report(report: &Value) -> Vec<String> {
    let verdict = match list(&report["findings"]).len() {
        _ if report["allowed"] == false => "It would be refused.".to_owned(),
        0 => "Nothing was found wrong with it.".to_owned(),
        count => format!("{}:", counted(count as u64, "finding")),
    };
    [verdict]
        .into_iter()
        .chain(doubts(report))
        .chain(code("Mended:", &report["fixed_sql"]))
        .collect()
}

pub fn schema(schema: &Value) -> Vec<String> {
    let source = |it: &Value| {
        let description = labelled(": ", &it["description"]).unwrap_or_default();
        format!("Source {} ({}){description}", plain(&it["name"]), plain(&it["dialect"]))
    };
    let mut lines = Vec::from_iter(list(&schema["sources"]).iter().map(source));
    if schema["source"].is_null() {
        lines.push("Name one of them as `source`.".to_owned());
        return lines;
    }
    let (name, dialect) = (plain(&schema["source"]), plain(&schema["dialect"]));
    let count = counted(schema["table_count"].as_u64().unwrap_or_default(), "table");
    lines.push(format!("{name} has {count}, and takes {dialect} SQL."));
    if !list(&schema["table_names"]).is_empty() {
        lines.push(format!("Tables: {}", joined(&schema["table_names"])));
    }
    if list(&schema["tables"]).is_empty() {
        lines.push("For columns, search for a table's name or for what it holds.".to_owned());
    }
    lines.extend(list(&schema["tables"]).iter().flat_map(table));
    lines.extend(list(&schema["values"]).iter().map(|it| {
        format!("{}.{} holds {}", plain(&it["table"]), plain(&it["column"]), it["value"])
    }));
    lines.extend(list(&schema["knowledge"]).iter().map(|note| {
        let mut line = plain(&note["kind"]);
        let parts = [(" ", "name"), (": ", "text"), (" SQL: ", "sql")];
        line.extend(parts.into_iter().filter_map(|(label, name)| labelled(label, &note[name])));
        line
    }));
    lines
}

pub fn history(history: &Value) -> Vec<String> {
    let conversation = |it: &Value| {
        let [id, source, at] = ["id", "source", "updated_at"].map(|name| plain(&it[name]));
        let turns = counted(it["turns"].as_u64().unwrap_or_default(), "turn");
        format!("{id}: {} ({source}, {turns}, {at})", it["title"])
    };
    let mut lines = Vec::from_iter(list(&history["conversations"]).iter().map(conversation));
    for turn in list(&history["turns"]) {
        let answer = &turn["answer"];
        lines.extend(labelled("Question: ", &turn["question"]));
        lines.extend(answer.is_null().then(|| "It was not answered.".to_owned()));
        lines.extend(status(answer));
        lines.extend(labelled("Answer: ", &answer["summary"]));
        lines.extend(code("SQL:", &answer["sql"]));
        lines.extend(labelled("A person marked it ", &turn["feedback"]["verdict"]));
        lines.extend(code("Their correction:", &turn["feedback"]["sql"]));
    }
    if lines.is_empty() {
        lines.push("Nothing has been asked yet.".to_owned());
    }
    lines
}

pub fn omissions(result: &Value) -> Vec<String> {
    each("Omitted: ", &result["omitted"]).collect()
}

fn table(table: &Value) -> Vec<String> {
    let kind = if table["is_view"] == true { "VIEW" } else { "TABLE" };
    let mut head = format!("{kind} {}", plain(&table["name"]));
    head.extend(table["row_count"].as_u64().map(|it| format!(" ({})", counted(it, "row"))));
    head.extend(labelled(": ", &table["description"]));
    let mut lines = vec![head];
    for column in list(&table["columns"]) {
        let mut line = format!("  {}", plain(&column["name"]));
        line.extend(labelled(" ", &column["type"]));
        line.extend((column["nullable"] == false).then_some(" NOT NULL"));
        line.extend(labelled(", as ", &column["date_format"]));
        line.extend(column.get("values").map(|it| format!(", one of {it}")));
        line.extend(column.get("examples").map(|it| format!(", such as {it}")));
        line.extend(labelled(": ", &column["description"]));
        lines.push(line);
    }
    if let Some(more @ 1..) = table["more_columns"].as_u64() {
        lines.push(format!("  and {}: search for one to see it", counted(more, "more column")));
    }
    if !list(&table["primary_key"]).is_empty() {
        lines.push(format!("  PRIMARY KEY ({})", joined(&table["primary_key"])));
    }
    for key in list(&table["foreign_keys"]) {
        let (own, other) = (joined(&key["columns"]), joined(&key["references"]));
        let remark = if key["declared"] == true { "" } else { ", inferred" };
        lines.push(format!("  ({own}) REFERENCES {} ({other}){remark}", plain(&key["table"])));
    }
    lines
}

fn status(result: &Value) -> Option<String> {
    labelled(&format!("{}: ", plain(&result["status"])), &result["message"])
}

fn doubts(result: &Value) -> impl Iterator<Item = String> {
    let finding = |it: &Value| {
        let mended = if it["fixed"] == true { ", mended" } else { "" };
        let [severity, code, message] =
            ["severity", "code", "message"].map(|name| plain(&it[name]));
        let hint = labelled(". Hint: ", &it["hint"]).unwrap_or_default();
        format!("{severity} [{code}{mended}]: {message}{hint}")
    };
    list(&result["findings"]).iter().map(finding).chain(each("Assumed: ", &result["assumptions"]))
}

fn rows(result: &Value) -> Vec<String> {
    let (columns, rows) = (list(&result["columns"]), list(&result["rows"]));
    if columns.is_empty() {
        return Vec::new();
    }
    let more = if result["truncated"] == true { " (the query has more)" } else { "" };
    let names = Value::from_iter(columns.iter().map(|it| it["name"].clone()));
    let head = format!("{}{more} of {names}", counted(rows.len() as u64, "row"));
    [head].into_iter().chain(rows.iter().map(Value::to_string)).collect()
}

/// It keeps its lines, since one may end in a comment, and each is indented.
fn code(label: &str, sql: &Value) -> Option<String> {
    Some(format!("{label}\n    {}", sql.as_str()?.replace('\n', "\n    ")))
}

fn labelled(label: &str, text: &Value) -> Option<String> {
    Some(plain(text)).filter(|it| !it.is_empty()).map(|it| format!("{label}{it}"))
}

fn each(label: &'static str, texts: &Value) -> impl Iterator<Item = String> {
    list(texts).iter().filter_map(move |it| labelled(label, it))
}

fn joined(texts: &Value) -> String {
    Vec::from_iter(list(texts).iter().map(plain)).join(", ")
}

fn plain(text: &Value) -> String {
    one_line(text.as_str().unwrap_or_default())
}

fn list(items: &Value) -> &[Value] {
    items.as_array().map_or(&[], Vec::as_slice)
}
