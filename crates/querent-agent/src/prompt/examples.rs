//! Example questions with their SQL, generated from the database's own catalog.
//!
//! They show a small model the shapes of common queries in names that it may reuse, and any model
//! how this dialect writes dates, shares and rankings.

use jiff::civil::Date;
use querent_sql::catalog::{Catalog, ColumnId, Relationship};
use querent_sql::plan::{Filter, Function, Grain, Plan, Sort, Term, Test};
use querent_sql::words;

use super::asked::value_line;
use super::specimens::Specimens;

#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub question: String,
    pub sql: String,
}

/// Without `values`, those that would quote the data are left out.
pub(crate) fn generate(catalog: &Catalog, values: bool) -> Vec<Example> {
    let maker = Maker { catalog, pick: Specimens { catalog, values } };
    let is_telling = |it: &&Relationship| {
        it.columns.len() == 1 && it.child != it.parent && maker.pick.label(it.parent).is_some()
    };
    let links = Vec::from_iter(catalog.relationships.iter().filter(is_telling));
    // Different tables and links in turn, so that the model does not fix on one.
    let on_link = |turn: usize, make: fn(&Maker<'_>, &Relationship) -> Option<Example>| {
        (0..links.len()).find_map(|step| make(&maker, links[(turn + step) % links.len()]))
    };
    let on_table = |turn: usize, make: fn(&Maker<'_>, usize) -> Option<Example>| {
        let tables = catalog.tables.len();
        (0..tables).find_map(|step| make(&maker, (turn + step) % tables))
    };
    let examples = [
        on_table(0, filtered),
        on_link(0, with_most),
        on_table(1, grouped),
        on_link(1, without_any),
        on_table(2, highest),
        on_table(3, by_month),
        on_link(2, with_several),
        on_table(4, share),
        on_table(3, above_average),
        on_link(4, top_by_sum),
        on_link(3, through_parent),
        on_table(4, extremes),
    ];
    examples.into_iter().flatten().collect()
}

struct Maker<'a> {
    catalog: &'a Catalog,
    pick: Specimens<'a>,
}

impl Maker<'_> {
    fn example(&self, question: String, plan: &Plan) -> Option<Example> {
        Some(Example { question, sql: plan.sql(self.catalog)? + ";" })
    }

    fn said(&self, column: ColumnId) -> String {
        words::spoken(&self.catalog.column(column).name)
    }

    fn one(&self, table: usize) -> String {
        self.catalog.tables[table].noun()
    }

    fn many(&self, table: usize) -> String {
        words::plural(&self.one(table))
    }

    /// A parent's label, with a group for each of its rows.
    fn for_each_parent(&self, link: &Relationship) -> Option<(String, Plan)> {
        let (label, (reference, key)) = (self.pick.label(link.parent)?, link.pairs().next()?);
        let plan =
            Plan { groups: vec![Term::Column(key)], via: vec![reference], ..showing([label]) };
        Some((self.said(label), plan))
    }
}

fn showing<const N: usize>(columns: [ColumnId; N]) -> Plan {
    Plan::of(columns.map(Term::Column))
}

fn of(function: Function, column: ColumnId) -> Term {
    Term::aggregate(function, Term::Column(column))
}

fn top(rows: usize, term: Term, plan: Plan) -> Plan {
    Plan { order: vec![Sort { term, descending: true }], limit: Some(rows), ..plan }
}

fn keeping(filter: Filter, plan: Plan) -> Plan {
    Plan { filters: vec![filter], ..plan }
}

fn filtered(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let column = maker.pick.category(table).or_else(|| maker.pick.label(table))?;
    let value = maker.pick.value(column)?;
    let hint = value_line(maker.catalog, column, &value);
    maker.example(
        format!("How many {} have the {} {value}?{hint}", maker.many(table), maker.said(column)),
        &keeping(Filter::is(column, &value), Plan::of([Term::Count(table)])),
    )
}

fn grouped(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let column = maker.pick.category(table)?;
    let group = Term::Column(column);
    maker.example(
        format!("How many {} are there for each {}?", maker.many(table), maker.said(column)),
        &Plan { groups: vec![group.clone()], ..Plan::of([group, Term::Count(table)]) },
    )
}

fn highest(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let (label, measure) = (maker.pick.label(table)?, maker.pick.measure(table)?);
    let (name, one, size) = (maker.said(label), maker.one(table), maker.said(measure));
    maker.example(
        format!("What is the {name} of the {one} with the highest {size}?"),
        &top(1, Term::Column(measure), showing([label])),
    )
}

fn extremes(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let measure = maker.pick.measure(table)?;
    let (size, many) = (maker.said(measure), maker.many(table));
    maker.example(
        format!("What are the average and the maximum {size} of all {many}?"),
        &Plan::of([of(Function::Average, measure), of(Function::Max, measure)]),
    )
}

fn above_average(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let (label, measure) = (maker.pick.label(table)?, maker.pick.measure(table)?);
    let (name, many, size) = (maker.said(label), maker.many(table), maker.said(measure));
    let average = Test::Against("<", Box::new(Plan::of([of(Function::Average, measure)])));
    maker.example(
        format!("List the {name} and {size} of {many} whose {size} is below the average."),
        &keeping(Filter::Test(Term::Column(measure), average), showing([label, measure])),
    )
}

fn by_month(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let (date, measure) = (maker.pick.date(table)?, maker.pick.measure(table)?);
    let (size, many, month) =
        (maker.said(measure), maker.many(table), Term::Period(date, Grain::Month));
    let plan =
        Plan { groups: vec![month.clone()], ..Plan::of([month, of(Function::Sum, measure)]) };
    let question = format!("Show the sum of the {size} of {many} for each month");
    let Some(year) = maker.pick.year(date) else { return maker.example(question + ".", &plan) };
    let during = Test::During(Date::new(year, 1, 1).ok(), Date::new(year + 1, 1, 1).ok());
    maker.example(
        format!("{question} of {year}."),
        &keeping(Filter::Test(Term::Column(date), during), plan),
    )
}

fn share(maker: &Maker<'_>, table: usize) -> Option<Example> {
    let column = maker.pick.category(table)?;
    let value = maker.pick.value(column)?;
    let (many, name, hint) =
        (maker.many(table), maker.said(column), value_line(maker.catalog, column, &value));
    maker.example(
        format!("What percentage of {many} have the {name} {value}?{hint}"),
        &Plan::of([Term::Share(Box::new(Term::Count(table)), vec![Filter::is(column, &value)])]),
    )
}

fn with_most(maker: &Maker<'_>, link: &Relationship) -> Option<Example> {
    let (name, plan) = maker.for_each_parent(link)?;
    let (parent, children) = (maker.one(link.parent), maker.many(link.child));
    maker.example(
        format!("Which {parent} has the most {children}? Give its {name}."),
        &top(1, Term::Count(link.child), plan),
    )
}

fn with_several(maker: &Maker<'_>, link: &Relationship) -> Option<Example> {
    let (name, plan) = maker.for_each_parent(link)?;
    let (parents, children) = (maker.many(link.parent), maker.many(link.child));
    maker.example(
        format!("Show the {name} of {parents} with at least 3 {children}."),
        &keeping(Filter::Test(Term::Count(link.child), Test::Compare(">=", 3.0)), plan),
    )
}

fn top_by_sum(maker: &Maker<'_>, link: &Relationship) -> Option<Example> {
    let ((name, mut plan), measure) =
        (maker.for_each_parent(link)?, maker.pick.measure(link.child)?);
    let (parents, size, children) =
        (maker.many(link.parent), maker.said(measure), maker.many(link.child));
    plan.outputs.push(of(Function::Sum, measure));
    let size = if size.starts_with("total") { size } else { format!("total {size}") };
    maker.example(
        format!("Top 5 {parents} by the {size} of their {children}, with {name} and total."),
        &top(5, of(Function::Sum, measure), plan),
    )
}

fn without_any(maker: &Maker<'_>, link: &Relationship) -> Option<Example> {
    let (label, (reference, key)) = (maker.pick.label(link.parent)?, link.pairs().next()?);
    let (name, parents, child) =
        (maker.said(label), maker.many(link.parent), maker.one(link.child));
    maker.example(
        format!("Find the {name} of {parents} that have no {child}."),
        &keeping(Filter::among(key, showing([reference])).negated(), showing([label])),
    )
}

fn through_parent(maker: &Maker<'_>, link: &Relationship) -> Option<Example> {
    let (label, (reference, _)) = (maker.pick.label(link.parent)?, link.pairs().next()?);
    let value = maker.pick.value(label)?;
    let (wanted, plan) =
        match maker.pick.label(link.child).or_else(|| maker.pick.measure(link.child)) {
            Some(column) => (format!("Show the {} of the", maker.said(column)), showing([column])),
            None => ("Count the".to_owned(), Plan::of([Term::Count(link.child)])),
        };
    let (children, parent) = (maker.many(link.child), maker.one(link.parent));
    maker.example(
        format!(
            "{wanted} {children} of the {parent} {value}.{}",
            value_line(maker.catalog, label, &value)
        ),
        &keeping(Filter::is(label, &value), Plan { via: vec![reference], ..plan }),
    )
}
