//! A file that is one JSON object, and the tables in it. Its text is known to be valid.

use std::borrow::Cow;

use super::cursor::{Cursor, Parsed};
use super::records::Records;
use crate::files::draft::{Draft, Job};
use crate::files::error::{Fault, Outcome};
use crate::files::names;
use crate::files::read::Contents;

/// A key, and the text of its value.
type Member<'a> = (Cow<'a, str>, &'a str);

/// How far down arrays of records are looked for, as in `{"data": {"items": […]}}`.
const DEEPEST_WRAPPER: usize = 3;
/// Objects that describe the data, and may list its columns or pages.
const DESCRIPTIONS: [&str; 3] = ["schema", "meta", "metadata"];

pub(super) fn read(job: &mut Job, json: &str) -> Outcome<Contents> {
    let members = members_of(json);
    let mut contents = Contents::default();
    if let Some(drafts) = by_columns(job, &members)? {
        contents.drafts = drafts;
        return Ok(contents);
    }
    // `{"ann": {…}, "bob": {…}}`, as opposed to `{"data": {…}, "meta": {…}}`.
    let keys = |value: &str| members_of(value).into_iter().next().map(|it| it.0.into_owned());
    let is_keyed = members.len() > 1
        && members.iter().all(|(_, value)| value.starts_with('{'))
        && members.iter().filter(|it| keys(it.1) == keys(members[0].1)).count() * 2 > members.len();
    let (mut arrays, mut others) = (Vec::new(), Vec::new());
    if !is_keyed {
        find_arrays(&members, 1, &mut arrays, &mut others);
    }
    for (key, array) in &arrays {
        let mut records = Records::new(job);
        // As pandas and many APIs write them: the names once, and then rows of bare values.
        let header = members.iter().find(|it| it.0 == "columns" && starts_with(array, b"["));
        let header = header.filter(|it| starts_with(it.1, b"\"")).map(|it| it.1);
        others.retain(|other| header.is_none() || other != "columns");
        for item in header.into_iter().chain(items_of(array)) {
            checked(records.read(&mut Cursor::new(item)))?;
            records.commit(job)?;
        }
        let named = |draft| Draft { part: Some(key.to_string()), ..draft };
        contents.drafts.extend(records.finish(job)?.into_iter().map(named));
    }
    if arrays.is_empty() {
        let mut records = Records::new(job);
        let whole = [(Cow::from(""), json)];
        for (key, value) in if is_keyed { &members[..] } else { &whole } {
            if is_keyed {
                records.set_key(key);
            }
            checked(records.read_member("", &mut Cursor::new(value)))?;
            records.commit(job)?;
        }
        contents.drafts = records.finish(job)?;
    } else if !others.is_empty() {
        contents.notes.lines.push(format!("dropped what is not a table: {}", names::few(&others)));
    }
    Ok(contents)
}

/// `{"a": [1, 2], "b": [3, 4]}`, or pandas' `{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}`.
fn by_columns(job: &mut Job, members: &[Member<'_>]) -> Outcome<Option<Vec<Draft>>> {
    fn cells(column: &str) -> Option<Vec<Member<'_>>> {
        if column.starts_with('[') {
            let items = (!starts_with(column, b"{[")).then(|| items_of(column))?;
            return Some(items.into_iter().map(|item| ("".into(), item)).collect());
        }
        Some(members_of(column)).filter(|it| it.iter().all(|it| it.0.parse::<u64>().is_ok()))
    }
    let columns: Option<Vec<_>> = members.iter().map(|(_, value)| cells(value)).collect();
    let Some(columns) = columns.filter(|it| it.first().is_some_and(|it| !it.is_empty())) else {
        return Ok(None);
    };
    if !columns.iter().all(|it| it.iter().map(|it| &it.0).eq(columns[0].iter().map(|it| &it.0))) {
        return Ok(None);
    }
    let mut records = Records::new(job);
    for row in 0..columns[0].len() {
        for ((name, _), column) in members.iter().zip(&columns) {
            checked(records.read_member(name, &mut Cursor::new(column[row].1)))?;
        }
        records.commit(job)?;
    }
    records.finish(job).map(Some)
}

fn find_arrays<'a>(
    members: &[Member<'a>],
    depth: usize,
    arrays: &mut Vec<Member<'a>>,
    others: &mut Vec<String>,
) {
    for (key, value) in members {
        let found = arrays.len();
        if starts_with(value, b"{[") {
            arrays.push((key.clone(), value));
        } else if depth < DEEPEST_WRAPPER && !DESCRIPTIONS.contains(&key.as_ref()) {
            let mut inner = Vec::new();
            find_arrays(&members_of(value), depth + 1, arrays, &mut inner);
            others.extend(inner.into_iter().filter(|_| arrays.len() > found));
        }
        if arrays.len() == found {
            others.push(key.to_string());
        }
    }
}

/// Whether it is an array whose first item starts with one of the bytes.
fn starts_with(json: &str, bytes: &[u8]) -> bool {
    let mut cursor = Cursor::new(json);
    matches!(cursor.take(b'['), Ok(true)) && cursor.peek().is_ok_and(|it| bytes.contains(&it))
}

/// None, if it is no object.
fn members_of(json: &str) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    let _ = Cursor::new(json).members(|it, key| it.value().map(|value| members.push((key, value))));
    members
}

fn items_of(json: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let _ = Cursor::new(json).items(|it| it.value().map(|item| items.push(item)));
    items
}

fn checked(parsed: Parsed) -> Outcome {
    parsed.map_err(|stop| Fault::damaged(format!("{stop:?}")))
}
