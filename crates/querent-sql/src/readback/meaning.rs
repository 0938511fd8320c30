//! What a query says, in no language. Nouns and names are the schema's own, as spoken.

use jiff::civil::Date;

/// A value: "customer country", "the number of invoices", "Brazil".
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Name(String),
    Text(String),
    /// A number, a date or a truth value, as the query spells it.
    Constant(String),
    /// The number of rows, which may each be one of some noun.
    Count(Option<String>),
    Of(Function, Box<Term>),
    Arithmetic(Box<Term>, char, Box<Term>),
    /// The columns of one row.
    Row(Vec<Term>),
    /// With the name of the subquery that it comes from.
    From(Box<Term>, String),
    /// Over the rows that meet these.
    Where(Box<Term>, Vec<Condition>),
    Sql(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Total,
    Average,
    Highest,
    Lowest,
    /// How many are not NULL.
    Values,
    DifferentValues,
    Year,
    Month,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Compares {
        term: Term,
        comparison: Comparison,
        other: Term,
        in_time: bool,
    },
    OneOf(Term, Vec<Term>),
    /// Both ends included.
    Between(Term, Term, Term),
    Matches(Term, Match, String),
    IgnoringCase(Box<Condition>),
    Missing(Term),
    /// From the start of one day to the start of another. At least one is known.
    During(Term, Option<Date>, Option<Date>),
    /// There is a row of `noun` that meets `conditions`, and that belongs to `owner`, if given.
    Has {
        owner: Option<String>,
        noun: String,
        conditions: Vec<Condition>,
    },
    /// The first is one of the values of the second.
    Among(Term, Term),
    /// A subquery's column equals the same column of the outer row.
    Same(Term),
    /// A subquery's rows must have a partner of this noun.
    Joined(String),
    /// A subquery's rows are groups.
    ForEach(Term),
    /// The rows at one end of an order, or any rows where there is no order.
    Keeps {
        rows: usize,
        skipped: usize,
        order: Option<(End, Term)>,
        within: Option<Term>,
        with_ties: bool,
    },
    Not(Box<Condition>),
    Any(Vec<Condition>),
    All(Vec<Condition>),
    /// They decide which rows of a noun an outer join brings, and remove none.
    Matching(String, Vec<Condition>),
    /// They narrow one of several things that are joined, by its name.
    Inside(String, Vec<Condition>),
    /// They narrow one branch of a UNION, counted from 1.
    Branch(usize, Vec<Condition>),
    /// They shape a computed column, and remove no row.
    Calculating(Vec<Condition>),
    Sql(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Above,
    AtLeast,
    Below,
    AtMost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match {
    Contains,
    StartsWith,
    EndsWith,
    /// A LIKE pattern, as written.
    Pattern,
}

/// Numbers have a top and a bottom. Dates and text have a first and a last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Top,
    Bottom,
    First,
    Last,
}

impl Term {
    /// Whether some of it could not be put in words.
    pub fn has_sql(&self) -> bool {
        match self {
            Self::Sql(_) => true,
            Self::Of(_, term) | Self::From(term, _) | Self::Where(term, _) => term.has_sql(),
            Self::Arithmetic(left, _, right) => left.has_sql() || right.has_sql(),
            Self::Row(terms) => terms.iter().any(Self::has_sql),
            _ => false,
        }
    }

    pub(super) fn row(mut terms: Vec<Self>) -> Self {
        if terms.len() == 1 { terms.remove(0) } else { Self::Row(terms) }
    }

    pub(super) fn limited_to(self, conditions: Vec<Condition>) -> Self {
        if conditions.is_empty() { self } else { Self::Where(Box::new(self), conditions) }
    }
}

impl Condition {
    pub(super) fn negated_if(self, is_negated: bool) -> Self {
        match self {
            _ if !is_negated => self,
            Self::Not(inner) => *inner,
            Self::IgnoringCase(inner) => Self::IgnoringCase(Box::new(inner.negated_if(true))),
            _ => Self::Not(Box::new(self)),
        }
    }

    pub(super) fn sql(node: &impl ToString) -> Self {
        Self::Sql(node.to_string().trim().to_owned())
    }
}

impl Comparison {
    /// The same, with its sides swapped.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Equal => Self::Equal,
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
        }
    }
}
