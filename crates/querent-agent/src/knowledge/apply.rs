//! Lays descriptions, synonyms and relationships over a catalog.

use querent_sql::catalog::{Catalog, Relationship, Table};

use super::entry::{Content, Held, tidy_list};
use super::names::{Miss, Names};

/// Also returns how many entries fit nothing in the catalog.
pub(super) fn applied(catalog: &Catalog, entries: &[Held]) -> (Catalog, usize) {
    let (names, mut known) = (Names::of(catalog), catalog.clone());
    let misses = entries.iter().filter(|it| apply(&mut known, &names, it).is_err()).count();
    (known, misses)
}

fn apply(catalog: &mut Catalog, names: &Names<'_>, held: &Held) -> Result<(), Miss> {
    if let Content::Relationship { from, to } = &held.entry.content {
        relate(catalog, names.relationship(from, to)?);
    }
    let Some(target) = held.entry.target() else { return Ok(()) };
    let (table, column) = names.target(target)?;
    let table = &mut catalog.tables[table];
    let (comment, known_synonyms) = match column.map(|it| &mut table.columns[it]) {
        Some(column) => (&mut column.comment, &mut column.synonyms),
        None => (&mut table.comment, &mut table.synonyms),
    };
    match &held.entry.content {
        Content::Description { text, .. } if !held.entry.draft || comment.is_none() => {
            *comment = Some(text.clone());
        }
        Content::Synonyms { synonyms, .. } => {
            known_synonyms.extend(synonyms.iter().cloned());
            tidy_list(known_synonyms);
        }
        _ => {}
    }
    Ok(())
}

/// What a person declares replaces what was inferred for the same columns.
fn relate(catalog: &mut Catalog, written: Relationship) {
    let sorted = |mut columns: Vec<usize>| {
        columns.sort_unstable();
        columns
    };
    let references = |it: &Relationship| sorted(it.columns.iter().map(|pair| pair.0).collect());
    let starts_at = |it: &Relationship, keys: Vec<Vec<usize>>| {
        keys.into_iter().any(|key| sorted(key) == references(it))
    };
    let declared = |it: &Table| [std::slice::from_ref(&it.primary_key), &it.unique_keys].concat();
    let (child, parent) = (&catalog.tables[written.child], &catalog.tables[written.parent]);
    // Beside a primary key, a column whose values happen to differ is no key.
    let parent_keys = if parent.primary_key.is_empty() { parent.keys() } else { declared(parent) };
    let turned = reversed(&written);
    let is_backwards = starts_at(&written, declared(child)) && !starts_at(&turned, parent_keys);
    // Left running from the one to the many, it would hide the rows that a join repeats.
    let (new, turned) = if is_backwards { (turned, written) } else { (written, turned) };

    let is_same_join = |it: &Relationship| {
        [&new, &turned].iter().any(|own| {
            (own.child, own.parent, own.columns.len()) == (it.child, it.parent, it.columns.len())
                && own.columns.iter().all(|pair| it.columns.contains(pair))
        })
    };
    let is_replaced = |it: &Relationship| {
        is_same_join(it) || (it.child == new.child && references(it) == references(&new))
    };
    catalog.relationships.retain(|it| it.declared || !is_replaced(it));
    if !catalog.relationships.iter().any(is_same_join) {
        catalog.relationships.push(new);
    }
}

fn reversed(relationship: &Relationship) -> Relationship {
    Relationship {
        child: relationship.parent,
        parent: relationship.child,
        columns: relationship.columns.iter().map(|pair| (pair.1, pair.0)).collect(),
        declared: relationship.declared,
    }
}
