//! Reads `name: description` lines, however a model has dressed them: as a list, a table or JSON.

use querent_sql::catalog::Table;
use querent_sql::words;
use serde_json::Value;

const DESCRIPTION_CHARACTERS: usize = 300;
const LINE_CHARACTERS: usize = 1000;
const SEPARATORS: [&str; 6] = [":", " - ", " – ", " — ", "|", " = "];
const DRESS: &[char] = &['*', '`', '"', '“', '”', '|', ' ', '\t'];
const EVASIONS: [&str; 7] = ["", "unknown", "na", "none", "null", "description", "todo"];

/// A text for each part, which is empty where the reply has none. The first for a name counts.
pub(super) fn descriptions(reply: &str, table: &Table, parts: &[Option<usize>]) -> Vec<String> {
    let reply = reply.rsplit("</think>").next().unwrap_or_default();
    let mut texts = vec![String::new(); parts.len()];
    let heading = format!("table{}", words::fold(&table.name));
    for line in lines(reply) {
        let mut cuts: Vec<_> = SEPARATORS.iter().flat_map(|it| line.match_indices(it)).collect();
        cuts.retain(|it| line[..it.0].matches('(').count() <= line[..it.0].matches(')').count());
        // In `Table: NAME - text`, the label goes on past the first separator.
        cuts.sort_by_cached_key(|it| (words::fold(&line[..it.0]) != heading, it.0));
        let found = cuts.into_iter().find_map(|(at, separator)| {
            let meant = meant(&line[..at], table);
            (!meant.is_empty()).then(|| (meant, &line[at + separator.len()..]))
        });
        let Some((meant, rest)) = found else { continue };
        let places = meant.iter().filter_map(|meant| parts.iter().position(|it| it == meant));
        if let Some(place) = places.into_iter().find(|it| texts[*it].is_empty()) {
            let name = parts[place].map_or(&table.name, |it| &table.columns[it].name);
            texts[place] = sentence(rest, name).unwrap_or_default();
        }
    }
    texts
}

fn lines(reply: &str) -> Vec<String> {
    fn flatten(key: &str, value: &Value, lines: &mut Vec<String>) {
        let name = ["name", "column", "table"].iter().find_map(|it| value[it].as_str());
        match value {
            Value::String(text) => lines.push(format!("{key}: {text}")),
            Value::Array(items) => items.iter().for_each(|it| flatten(key, it, lines)),
            Value::Object(pairs) => {
                let description = value["description"].as_str();
                lines.extend(description.map(|it| format!("{}: {it}", name.unwrap_or(key))));
                pairs.iter().for_each(|(key, value)| flatten(key, value, lines));
            }
            _ => {}
        }
    }
    let json = reply.find(['{', '[']).zip(reply.rfind(['}', ']']));
    let json = json.and_then(|(start, end)| serde_json::from_str(reply.get(start..=end)?).ok());
    let mut lines = Vec::new();
    json.inspect(|it| flatten("table", it, &mut lines));
    lines.extend(reply.lines().map(|it| words::shortened(it, LINE_CHARACTERS)));
    lines
}

/// What a label may stand for: the table, a column, or both where they have one name.
fn meant(label: &str, table: &Table) -> Vec<Option<usize>> {
    let label = label.trim().trim_start_matches(['-', '•', '#', '+']).trim_matches(DRESS);
    let unnumbered =
        label.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix(['.', ')']);
    let label = unnumbered.filter(|it| it.starts_with(' ')).unwrap_or(label);
    let untyped = label.split(" (").next().unwrap_or_default();
    let unqualified = untyped.rsplit('.').next().unwrap_or_default();
    let own = words::fold(&table.name);
    for label in [label, untyped, unqualified].map(words::fold) {
        let is_table =
            [&own, "table", &format!("table{own}"), &format!("{own}table")].contains(&&*label);
        let names = || table.columns.iter().map(|it| words::fold(&it.name));
        let column = names().position(|it| it == label);
        let column =
            column.or_else(|| names().position(|it| Some(&*it) == label.strip_prefix("column")));
        if !label.is_empty() && (is_table || column.is_some()) {
            return is_table.then_some(None).into_iter().chain(column.map(Some)).collect();
        }
    }
    Vec::new()
}

fn sentence(rest: &str, name: &str) -> Option<String> {
    // In a Markdown table, the description is the last cell.
    let text = rest.trim().trim_end_matches(['|', ',']).rsplit(" | ").next()?.trim_matches(DRESS);
    let folded = words::fold(text);
    // A lone word is a type, or the name again.
    let is_one_word = text.is_ascii() && !text.contains(' ') && !text.ends_with('.');
    let says_something = text.contains(char::is_alphabetic)
        && !is_one_word
        && !text.starts_with(['(', '{', '['])
        && !EVASIONS.contains(&folded.as_str())
        && folded != words::fold(name);
    says_something
        .then(|| words::shortened(text, DESCRIPTION_CHARACTERS).replace(char::is_control, " "))
}
