//! Adds, changes and removes entries in the text of one file.
//!
//! The new text is read back. Unless it holds what was meant, with every comment and no new fault,
//! the outcome is `None`, and the file stays as it is.

use serde_json::{Value, json};

use super::dbt::Project;
use super::format::{self, Found};
use super::render;
use super::splice::Splicer;
use crate::knowledge::entry::{Content, Entry, Place};

pub(super) fn add(text: &str, entries: &[&Entry]) -> Option<String> {
    checked(text, None, entries, |splicer, _| {
        let Value::Object(sections) = render::document(entries) else { return None };
        sections.into_iter().try_for_each(|(section, value)| {
            let documents = &splicer.parsed.documents;
            let holder = documents.iter().position(|it| it.get(&section).is_some());
            let document = holder.unwrap_or(documents.len().saturating_sub(1));
            splicer.merge(&[document], &json!({section: value}))
        })
    })
}

pub(super) fn change(text: &str, old: &Entry, new: &Entry) -> Option<String> {
    checked(text, Some(old), &[new], |splicer, path| {
        let node = splicer.at(path)?;
        if node.pairs().is_empty() || matches!(new.content, Content::Rule { .. }) {
            return splicer.replace(path, &render::node(new));
        }
        let (before, after) = (render::fields(old), render::fields(new));
        for (key, value) in after.iter().filter(|(key, value)| before.get(*key) != Some(value)) {
            let Some(at) = format::position(splicer.at(path)?, key) else {
                splicer.extend(path, &json!({key: value}))?;
                continue;
            };
            let field = [path, &[at]].concat();
            let kept = before
                .get(key)
                .and_then(Value::as_array)
                .filter(|_| splicer.at(&field).is_some_and(|it| !it.items().is_empty()));
            match kept.and_then(|kept| value.as_array()?.strip_prefix(&kept[..])) {
                Some(more) => splicer.extend(&field, &json!(more))?,
                None => splicer.replace(&field, value)?,
            }
        }
        remove_keys(splicer, path, before.keys().filter(|it| !after.contains_key(*it)))
    })
}

pub(super) fn remove(text: &str, old: &Entry) -> Option<String> {
    checked(text, Some(old), &[], |splicer, mut path| {
        let (node, own) = (splicer.at(path)?, render::fields(old));
        let is_own = |key: &str| own.contains_key(&key.to_lowercase());
        if old.target().is_some() && !node.pairs().iter().all(|it| is_own(it.0.word())) {
            return remove_keys(splicer, path, own.keys());
        }
        // With it go the keys that held nothing else.
        while let [above @ .., _] = path
            && above.len() > 1
            && splicer.at(above)?.children().count() == 1
        {
            path = above;
        }
        splicer.remove(path)
    })
}

fn remove_keys<'a>(
    splicer: &mut Splicer,
    path: &[usize],
    keys: impl Iterator<Item = &'a String>,
) -> Option<()> {
    for key in keys {
        let at = format::position(splicer.at(path)?, key)?;
        splicer.remove(&[path, &[at]].concat())?;
    }
    Some(())
}

/// `edit` is given the path to the node of `old`.
fn checked(
    text: &str,
    old: Option<&Entry>,
    new: &[&Entry],
    edit: impl FnOnce(&mut Splicer, &[usize]) -> Option<()>,
) -> Option<String> {
    let mut splicer = Splicer::new(text.to_owned())?;
    let read = |it: &Splicer| format::read(&it.parsed, &Project::default());
    let (mut before, comments_before) = (read(&splicer), comments(&splicer));
    let mut path = Vec::new();
    if let Some(old) = old {
        let at = before.found.iter().position(|it| it.entry == *old && it.place == Place::File)?;
        path = splicer.path_to(&before.found.remove(at).span)?;
    }
    edit(&mut splicer, &path)?;

    let after = read(&splicer);
    let is_as_meant = meanings(&after.found, &[]) == meanings(&before.found, new)
        && after.flaws.len() <= before.flaws.len()
        && comments(&splicer) == comments_before;
    is_as_meant.then_some(splicer.text)
}

/// A table keeps the letter case that it has in the file.
fn meanings(found: &[Found], more: &[&Entry]) -> Vec<(String, String)> {
    let entries = found.iter().map(|it| &it.entry).chain(more.iter().copied());
    sorted(entries.map(|it| (it.id(), Value::from(render::fields(it)).to_string())))
}

fn comments(splicer: &Splicer) -> Vec<String> {
    sorted(splicer.parsed.comments.iter().map(|it| splicer.text[it.clone()].trim().to_owned()))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort();
    items
}
