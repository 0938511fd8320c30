//! A query as what it means, without its joins or its dialect. A program can write one, and a plan
//! that would repeat the rows that it adds up has no SQL.

mod expressions;
mod joins;
mod select;

use jiff::civil::Date;

pub(crate) use joins::Joiner;
pub(crate) use select::Writer;

use crate::catalog::{Catalog, ColumnId};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub outputs: Vec<Term>,
    pub distinct: bool,
    /// Tables in which a row must have a counterpart.
    pub related: Vec<usize>,
    /// References to join by, where two tables have several.
    pub via: Vec<ColumnId>,
    /// On rows, and on groups.
    pub filters: Vec<Filter>,
    pub groups: Vec<Term>,
    pub order: Vec<Sort>,
    pub limit: Option<usize>,
    /// The limit holds for each of these, and not for the whole.
    pub within: Vec<Term>,
    pub decimals: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sort {
    pub term: Term,
    pub descending: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Column(ColumnId),
    /// All of a table's columns.
    Row(usize),
    Period(ColumnId, Grain),
    /// What a line of a sale comes to. The discount is a fraction.
    Amount {
        price: ColumnId,
        quantity: ColumnId,
        discount: Option<ColumnId>,
    },
    /// Of a table's rows.
    Count(usize),
    Aggregate(Function, Box<Term>),
    /// In percent: the part of a sum or a count that meets the filters, or else each group's part.
    Share(Box<Term>, Vec<Filter>),
    /// In percent, from the rows that meet the first filter to those that meet the second.
    Growth(Box<Term>, Box<[Filter; 2]>),
    /// A sum or a count, added up along the groups.
    Running(Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Sum,
    Average,
    Min,
    Max,
    CountDistinct,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    Year,
    Quarter,
    Month,
    Day,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    Test(Term, Test),
    Any(Vec<Filter>),
    Not(Box<Filter>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// One of these values, each as it is stored.
    Is(Vec<String>),
    Compare(&'static str, f64),
    Against(&'static str, Box<Plan>),
    Between(f64, f64),
    /// It has this text, in which no character is a wildcard.
    Has(String, Place),
    Null,
    /// From the first day, up to but without the second.
    During(Option<Date>, Option<Date>),
    In(Box<Plan>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Start,
    End,
    Anywhere,
}

impl Plan {
    pub fn of(outputs: impl IntoIterator<Item = Term>) -> Self {
        Self { outputs: outputs.into_iter().collect(), ..Self::default() }
    }

    /// As short as it can be: no result column is given a name.
    pub fn sql(&self, catalog: &Catalog) -> Option<String> {
        Writer::new(&Joiner::new(catalog), false).select(self)
    }
}

impl Term {
    pub fn aggregate(function: Function, of: Self) -> Self {
        Self::Aggregate(function, Box::new(of))
    }

    pub fn is_aggregate(&self) -> bool {
        !matches!(self, Self::Column(_) | Self::Row(_) | Self::Period(..) | Self::Amount { .. })
    }

    pub fn column(&self) -> Option<ColumnId> {
        if let Self::Column(id) = self { Some(*id) } else { None }
    }

    /// The table for each row of which it has, or takes in, one value.
    pub fn table(&self) -> usize {
        match self {
            Self::Column(id) | Self::Period(id, _) | Self::Amount { quantity: id, .. } => id.table,
            Self::Row(table) | Self::Count(table) => *table,
            Self::Aggregate(_, of)
            | Self::Share(of, _)
            | Self::Growth(of, _)
            | Self::Running(of) => of.table(),
        }
    }

    pub fn columns(&self) -> Vec<ColumnId> {
        match self {
            Self::Column(id) | Self::Period(id, _) => vec![*id],
            Self::Amount { price, quantity, discount } => {
                [*price, *quantity].into_iter().chain(*discount).collect()
            }
            Self::Row(_) | Self::Count(_) => Vec::new(),
            Self::Aggregate(_, of)
            | Self::Share(of, _)
            | Self::Growth(of, _)
            | Self::Running(of) => of.columns(),
        }
    }

    pub fn tables(&self) -> Vec<usize> {
        let filters = match self {
            Self::Share(_, filters) => &filters[..],
            Self::Growth(_, filters) => &filters[..],
            _ => &[],
        };
        let own = self.columns().into_iter().map(|it| it.table);
        [self.table()]
            .into_iter()
            .chain(own)
            .chain(filters.iter().flat_map(Filter::tables))
            .collect()
    }
}

impl Filter {
    pub fn is(column: ColumnId, value: impl Into<String>) -> Self {
        Self::Test(Term::Column(column), Test::Is(vec![value.into()]))
    }

    pub fn among(column: ColumnId, plan: Plan) -> Self {
        Self::Test(Term::Column(column), Test::In(Box::new(plan)))
    }

    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Not(filter) => *filter,
            other => Self::Not(Box::new(other)),
        }
    }

    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Self::Test(term, _) => vec![term],
            Self::Any(filters) => filters.iter().flat_map(Self::terms).collect(),
            Self::Not(filter) => filter.terms(),
        }
    }

    pub fn tables(&self) -> Vec<usize> {
        self.terms().into_iter().flat_map(Term::tables).collect()
    }

    /// Those of its subqueries too.
    pub fn columns(&self) -> Vec<ColumnId> {
        match self {
            Self::Test(term, Test::In(plan)) => term
                .columns()
                .into_iter()
                .chain(plan.filters.iter().flat_map(Self::columns))
                .collect(),
            Self::Test(term, _) => term.columns(),
            Self::Any(filters) => filters.iter().flat_map(Self::columns).collect(),
            Self::Not(filter) => filter.columns(),
        }
    }

    pub fn is_on_groups(&self) -> bool {
        self.terms().into_iter().any(Term::is_aggregate)
    }
}
