//! Lays descriptions, synonyms and relationships over a catalog.

use querent_sql::catalog::{Catalog, Relationship};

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
    let child = &catalog.tables[written.child];
    let mut declared_keys = std::iter::once(&child.primary_key).chain(&child.unique_keys);
    let starts_at_a_key = declared_keys.any(|it| sorted(it.clone()) == references(&written));
    let turned = reversed(&written);
    let parent_keys = catalog.tables[written.parent].keys();
    let ends_at_a_key = parent_keys.into_iter().any(|it| sorted(it) == references(&turned));
    // Left running from the one to the many, it would hide the rows that a join repeats.
    let (new, turned) =
        if starts_at_a_key && !ends_at_a_key { (turned, written) } else { (written, turned) };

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
