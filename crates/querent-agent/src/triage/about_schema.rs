//! Answers a question about the schema from the catalog, with no model and no query.

use std::collections::{HashSet, VecDeque};

use querent_sql::catalog::{Catalog, ColumnId, Relationship};
use querent_sql::question::Question;
use querent_sql::{Value, words};

use super::rewordings;
use super::schema_request::{self, Request};

/// The names that a summary spells out. The rows have all of them.
const MOST_NAMED: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct SchemaAnswer {
    pub summary: String,
    pub columns: Vec<&'static str>,
    pub rows: Vec<Vec<Value>>,
}

pub fn about_schema(question: &Question, catalog: &Catalog) -> Option<SchemaAnswer> {
    Some(match schema_request::read(question, catalog)? {
        Request::Tables => tables(catalog),
        Request::TableCount => SchemaAnswer {
            summary: format!("The database has {}.", size(catalog)),
            columns: vec!["tables"],
            rows: vec![vec![Value::Integer(
                catalog.tables.iter().filter(|it| !it.is_view).count() as i64,
            )]],
        },
        Request::Overview => {
            let mut answer = tables(catalog);
            answer.summary +=
                &format!(" You could ask: {}", rewordings(question, catalog).join(" "));
            answer
        }
        Request::Relationships => {
            let count = words::counted(catalog.relationships.len() as u64, "relationship");
            joins(format!("The tables have {count}."), catalog.relationships.iter(), catalog)
        }
        Request::Columns(tables) => columns_of(&tables, catalog),
        Request::Keys(tables) => keys_of(&tables, catalog),
        Request::Column(ids) => columns(sentences(&ids, |it| meaning(*it, catalog)), &ids, catalog),
        Request::ColumnsLike(name, ids) => {
            let summary = match ids.len() {
                0 => format!("No column has a name like \"{name}\"."),
                _ => {
                    format!("Named like \"{name}\": {}.", some_of(&ids, |it| catalog.name_of(*it)))
                }
            };
            columns(summary, &ids, catalog)
        }
        Request::Path(from, to) => path(from, to, catalog),
    })
}

fn size(catalog: &Catalog) -> String {
    let views = catalog.tables.iter().filter(|it| it.is_view).count();
    let tables = words::counted((catalog.tables.len() - views) as u64, "table");
    match views {
        0 => tables,
        _ => format!("{tables} and {}", words::counted(views as u64, "view")),
    }
}

fn tables(catalog: &Catalog) -> SchemaAnswer {
    let rows = catalog.tables.iter().map(|table| {
        vec![
            Value::Text(table.full_name()),
            Value::Text(if table.is_view { "view" } else { "table" }.to_owned()),
            Value::Integer(table.columns.len() as i64),
            text(table.comment.clone()),
        ]
    });
    let names = some_of(&catalog.tables, |it| it.full_name());
    SchemaAnswer {
        summary: format!("The database has {}: {names}.", size(catalog)),
        columns: vec!["table", "kind", "columns", "description"],
        rows: rows.collect(),
    }
}

fn columns_of(tables: &[usize], catalog: &Catalog) -> SchemaAnswer {
    let summary = sentences(tables, |at| {
        let table = &catalog.tables[*at];
        let count = words::counted(table.columns.len() as u64, "column");
        let names = some_of(&table.columns, |it| it.name.clone());
        let comment = table.comment.as_ref().map_or(String::new(), |it| format!(" {it}"));
        format!("{} has {count}: {names}.{comment}", table.full_name())
    });
    let ids: Vec<ColumnId> = tables.iter().flat_map(|it| catalog.columns_of(*it)).collect();
    columns(summary, &ids, catalog)
}

fn keys_of(tables: &[usize], catalog: &Catalog) -> SchemaAnswer {
    let summary = sentences(tables, |at| {
        let table = &catalog.tables[*at];
        let primary = match some_of(&table.primary_key, |it| table.columns[*it].name.clone()) {
            key if key.is_empty() => format!("{} declares no primary key.", table.full_name()),
            key => format!("The primary key of {} is {key}.", table.full_name()),
        };
        let own: Vec<_> = catalog.relationships.iter().filter(|it| it.child == *at).collect();
        match some_of(&own, |it| catalog.tables[it.parent].full_name()) {
            parents if parents.is_empty() => primary,
            parents => format!("{primary} It refers to {parents}."),
        }
    });
    let ids = tables.iter().flat_map(|it| catalog.columns_of(*it));
    let keys: Vec<ColumnId> = ids.filter(|it| role(*it, catalog).is_some()).collect();
    columns(summary, &keys, catalog)
}

fn meaning(id: ColumnId, catalog: &Catalog) -> String {
    let column = catalog.column(id);
    let kind = match column.declared_type.as_str() {
        "" => "has no declared type".to_owned(),
        declared => format!("has the type {declared}"),
    };
    let role = role(id, catalog).map_or(String::new(), |it| format!(" ({it})"));
    let comment = column.comment.as_deref().unwrap_or("It has no description.");
    format!("{} {kind}{role}. {comment}", catalog.name_of(id))
}

fn role(id: ColumnId, catalog: &Catalog) -> Option<String> {
    let is_primary = catalog.tables[id.table].primary_key.contains(&id.column);
    let references = catalog.parents_of(id).map(|it| format!("refers to {}", catalog.name_of(it)));
    let roles: Vec<String> =
        is_primary.then(|| "primary key".to_owned()).into_iter().chain(references).collect();
    (!roles.is_empty()).then(|| roles.join(", "))
}

fn columns(summary: String, ids: &[ColumnId], catalog: &Catalog) -> SchemaAnswer {
    // One pass over the relationships, since there may be thousands of both.
    let referring: HashSet<ColumnId> =
        catalog.relationships.iter().flat_map(Relationship::pairs).map(|it| it.0).collect();
    let rows = ids.iter().map(|&id| {
        let (table, column) = (&catalog.tables[id.table], catalog.column(id));
        let role = match referring.contains(&id) {
            true => role(id, catalog),
            false => table.primary_key.contains(&id.column).then(|| "primary key".to_owned()),
        };
        vec![
            Value::Text(table.full_name()),
            Value::Text(column.name.clone()),
            Value::Text(column.declared_type.clone()),
            Value::Boolean(column.nullable),
            text(role),
            text(column.comment.clone()),
        ]
    });
    let columns = vec!["table", "column", "type", "nullable", "key", "description"];
    SchemaAnswer { summary, columns, rows: rows.collect() }
}

fn path(from: usize, to: usize, catalog: &Catalog) -> SchemaAnswer {
    let name = |table: &usize| catalog.tables[*table].full_name();
    let Some(tables) = shortest_path(from, to, catalog) else {
        let summary = format!("No known key leads from {} to {}.", name(&from), name(&to));
        return joins(summary, std::iter::empty(), catalog);
    };
    let way = match &tables[1..tables.len() - 1] {
        [] => "directly".to_owned(),
        between => format!("through {}", some_of(between, name)),
    };
    let links = tables.windows(2).flat_map(|pair| {
        catalog.relationships.iter().filter(|it| it.across_from(pair[0]) == Some(pair[1]))
    });
    joins(format!("{} joins {} {way}.", name(&from), name(&to)), links, catalog)
}

/// The tables on the way, with both ends.
fn shortest_path(from: usize, to: usize, catalog: &Catalog) -> Option<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); catalog.tables.len()];
    for relationship in &catalog.relationships {
        neighbours[relationship.child].push(relationship.parent);
        neighbours[relationship.parent].push(relationship.child);
    }
    let mut next_step = vec![None; catalog.tables.len()];
    let mut queue = VecDeque::from([to]);
    while let Some(table) = queue.pop_front() {
        for &neighbour in &neighbours[table] {
            if neighbour != to && next_step[neighbour].is_none() {
                next_step[neighbour] = Some(table);
                queue.push_back(neighbour);
            }
        }
    }
    next_step[from]?;
    Some(std::iter::successors(Some(from), |it| next_step[*it]).collect())
}

fn joins<'a>(
    summary: String,
    links: impl Iterator<Item = &'a Relationship>,
    catalog: &Catalog,
) -> SchemaAnswer {
    let rows = links.flat_map(|link| {
        link.pairs().map(|(child, parent)| {
            let origin = if link.declared { "declared" } else { "inferred" };
            [catalog.name_of(child), catalog.name_of(parent), origin.to_owned()]
                .map(Value::Text)
                .into()
        })
    });
    SchemaAnswer { summary, columns: vec!["column", "refers to", "key"], rows: rows.collect() }
}

fn text(text: Option<String>) -> Value {
    text.map_or(Value::Null, Value::Text)
}

/// "a, b and 3 more".
fn some_of<T>(items: &[T], name: impl Fn(&T) -> String) -> String {
    let mut names: Vec<String> = items.iter().take(MOST_NAMED).map(name).collect();
    if items.len() > MOST_NAMED {
        names.push(format!("{} more", words::grouped((items.len() - MOST_NAMED) as u64)));
    }
    words::listed(&names, "and")
}

/// A sentence for each of the first few.
fn sentences<T>(items: &[T], sentence: impl Fn(&T) -> String) -> String {
    const MOST_SENTENCES: usize = 3;
    let mut all: Vec<String> = items.iter().take(MOST_SENTENCES).map(sentence).collect();
    if items.len() > MOST_SENTENCES {
        all.push(format!("The rows show {} more.", items.len() - MOST_SENTENCES));
    }
    all.join(" ")
}
