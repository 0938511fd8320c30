//! A plan's terms and filters in the words of a dialect.

use super::joins::Tree;
use super::{Filter, Function, Grain, Place, Plan, Term, Test, Writer};
use crate::catalog::{Catalog, ColumnId, Kind};
use crate::{Dialect, words};

/// One SELECT that is being written.
pub(super) struct Scope<'a, 'c> {
    pub writer: &'a Writer<'c>,
    pub plan: &'a Plan,
    pub tree: &'a Tree<'a>,
    pub joined: Vec<usize>,
    pub aliases: Vec<String>,
}

impl Scope<'_, '_> {
    fn catalog(&self) -> &Catalog {
        self.writer.joiner.catalog
    }

    fn dialect(&self) -> Dialect {
        self.catalog().dialect
    }

    fn alias(&self, table: usize) -> Option<&String> {
        self.aliases.get(self.joined.iter().position(|it| *it == table)?)
    }

    fn qualified(&self, table: usize, name: &str) -> String {
        self.alias(table).map_or_else(|| name.to_owned(), |alias| format!("{alias}.{name}"))
    }

    fn column(&self, id: ColumnId) -> String {
        self.qualified(id.table, &self.dialect().spell(&self.catalog().column(id).name))
    }

    pub fn source(&self) -> String {
        let one = |table: &usize| {
            let mut name = self.catalog().tables[*table].spelled(self.dialect());
            name.extend(self.alias(*table).map(|alias| format!(" {alias}")));
            let Some((step, _)) = self.tree.above(*table) else { return format!(" FROM {name}") };
            let equal = |(child, parent): (ColumnId, ColumnId)| {
                let (earlier, own) =
                    if child.table == *table { (parent, child) } else { (child, parent) };
                format!("{} = {}", self.column(earlier), self.column(own))
            };
            format!(" JOIN {name} ON {}", Vec::from_iter(step.pairs().map(equal)).join(" AND "))
        };
        self.joined.iter().map(one).collect()
    }

    pub fn outputs(&self, is_named: impl Fn(&Term) -> bool) -> Option<String> {
        let one = |(term, name): (&Term, String)| {
            let mut sql = self.term(term)?;
            if let Some(decimals) = self
                .plan
                .decimals
                .filter(|_| term.is_aggregate() && !matches!(term, Term::Count(_)))
            {
                sql = match self.dialect() {
                    Dialect::Postgres => format!("ROUND(CAST({sql} AS NUMERIC), {decimals})"),
                    _ => format!("ROUND({sql}, {decimals})"),
                };
            }
            let is_named = is_named(term) && !matches!(term, Term::Row(_));
            Some(if is_named { format!("{sql} AS {name}") } else { sql })
        };
        let outputs = self.plan.outputs.iter().zip(self.names()).map(one);
        Some(outputs.collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// One for each output, and no two alike.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for term in &self.plan.outputs {
            let mut name = self.name(term).replace(' ', "_");
            if names.contains(&name) {
                name = format!("{name}_{}", names.len() + 1);
            }
            names.push(name);
        }
        names.iter().map(|it| self.dialect().spell(it)).collect()
    }

    fn name(&self, term: &Term) -> String {
        match term {
            Term::Column(id) => words::spoken(&self.catalog().column(*id).name),
            Term::Row(table) | Term::Count(table) => {
                words::plural(&self.catalog().tables[*table].noun())
            }
            Term::Period(_, grain) => format!("{grain:?}").to_lowercase(),
            Term::Amount { .. } => "amount".to_owned(),
            Term::Aggregate(function, of) => match (function, self.name(of)) {
                (Function::Sum, name) if name.starts_with("total") => name,
                (Function::Sum, name) => format!("total {name}"),
                (Function::CountDistinct, name) => words::plural(&words::singular(&name)),
                (other, name) => format!("{other:?} {name}").to_lowercase(),
            },
            Term::Share(..) => "percentage".to_owned(),
            Term::Growth(..) => "growth percentage".to_owned(),
            Term::Running(_) => "running total".to_owned(),
        }
    }

    pub fn terms(&self, terms: &[Term]) -> Option<Vec<String>> {
        terms.iter().map(|it| self.term(it)).collect()
    }

    pub fn term(&self, term: &Term) -> Option<String> {
        Some(match term {
            Term::Column(id) => self.column(*id),
            Term::Row(table) => self.qualified(*table, "*"),
            Term::Period(id, grain) => self.period(*id, *grain)?,
            Term::Amount { price, quantity, discount } => {
                let less =
                    discount.map(|it| format!(" * (1 - {})", self.column(it))).unwrap_or_default();
                format!("{} * {}{less}", self.column(*price), self.column(*quantity))
            }
            Term::Count(_) | Term::Aggregate(..) => self.aggregate(term, &[])?,
            Term::Share(of, filters) if filters.is_empty() => {
                format!("100.0 * {0} / NULLIF(SUM({0}) OVER (), 0)", self.term(of)?)
            }
            Term::Share(of, filters) => {
                format!("100.0 * {} / NULLIF({}, 0)", self.aggregate(of, filters)?, self.term(of)?)
            }
            Term::Growth(of, filters) => {
                let (from, to) =
                    (self.aggregate(of, &filters[..1])?, self.aggregate(of, &filters[1..])?);
                format!("100.0 * ({to} - {from}) / NULLIF({from}, 0)")
            }
            Term::Running(of) => {
                format!(
                    "SUM({}) OVER (ORDER BY {})",
                    self.term(of)?,
                    self.term(self.plan.groups.first()?)?
                )
            }
        })
    }

    /// Over the rows that meet the filters.
    fn aggregate(&self, term: &Term, filters: &[Filter]) -> Option<String> {
        let conditions = filters.iter().map(|it| self.condition(it)).collect::<Option<Vec<_>>>()?;
        let only = |value: String, otherwise: &str| match conditions.is_empty() {
            true => value,
            false => format!("CASE WHEN {} THEN {value}{otherwise} END", conditions.join(" AND ")),
        };
        let is_repeated = !self.tree.ascends_from(term.table(), &self.joined);
        Some(match term {
            Term::Count(table) if is_repeated => {
                format!("COUNT(DISTINCT {})", only(self.column(self.catalog().key_of(*table)?), ""))
            }
            Term::Count(_) if filters.is_empty() => "COUNT(*)".to_owned(),
            Term::Count(_) => format!("COUNT({})", only("1".to_owned(), "")),
            Term::Aggregate(function, of) if !of.is_aggregate() => {
                let value = self.term(of)?;
                match function {
                    Function::Sum | Function::Average
                        if is_repeated && !self.only_pairs(term.table()) =>
                    {
                        return None;
                    }
                    Function::Sum => format!("SUM({})", only(value, " ELSE 0")),
                    Function::Average if self.dialect() == Dialect::Mssql => {
                        format!("AVG(1.0 * {})", only(value, ""))
                    }
                    Function::Average => format!("AVG({})", only(value, "")),
                    Function::Min => format!("MIN({})", only(value, "")),
                    Function::Max => format!("MAX({})", only(value, "")),
                    Function::CountDistinct => format!("COUNT(DISTINCT {})", only(value, "")),
                }
            }
            _ => return None,
        })
    }

    /// Whether a table's rows repeat only once for each group that a linking table puts them in.
    fn only_pairs(&self, table: usize) -> bool {
        let catalog = self.catalog();
        let is_link = |it: &usize| catalog.columns_of(*it).all(|id| catalog.is_identifier(id));
        self.joined.len() == 3
            && self.joined.iter().any(is_link)
            && self.plan.groups.iter().any(|it| it.table() != table)
    }

    fn period(&self, id: ColumnId, grain: Grain) -> Option<String> {
        let (date, dialect) = (self.column(id), self.dialect());
        if dialect != Dialect::Sqlite && self.catalog().column(id).kind == Kind::Text {
            let function = if dialect == Dialect::Mssql { "SUBSTRING" } else { "SUBSTR" };
            let length = [Some(4), None, Some(7), Some(10)][grain as usize]?;
            return Some(format!("{function}({date}, 1, {length})"));
        }
        let percent = ["%Y", "", "%Y-%m", "%Y-%m-%d"][grain as usize];
        let letters = ["yyyy", "yyyy-\"Q\"q", "yyyy-MM", "yyyy-MM-dd"][grain as usize];
        Some(match (dialect, grain) {
            (Dialect::Postgres | Dialect::Oracle, _) => {
                format!("TO_CHAR({date}, '{}')", letters.to_uppercase())
            }
            (Dialect::Sqlite, Grain::Quarter) => {
                format!("strftime('%Y', {date}) || '-Q' || ((strftime('%m', {date}) + 2) / 3)")
            }
            (Dialect::Mssql, Grain::Quarter) => {
                format!("CONCAT(YEAR({date}), '-Q', DATEPART(quarter, {date}))")
            }
            (_, Grain::Quarter) => format!("CONCAT(YEAR({date}), '-Q', QUARTER({date}))"),
            (Dialect::Sqlite, _) => format!("strftime('{percent}', {date})"),
            (Dialect::Duckdb, _) => format!("strftime({date}, '{percent}')"),
            (Dialect::Mysql, _) => format!("DATE_FORMAT({date}, '{percent}')"),
            (Dialect::Mssql, _) => format!("FORMAT({date}, '{letters}')"),
        })
    }

    pub fn condition(&self, filter: &Filter) -> Option<String> {
        match filter {
            Filter::Test(term, test) => self.test(term, test, false),
            Filter::Not(inner) => match &**inner {
                Filter::Test(term, test) => self.test(term, test, true),
                other => Some(format!("NOT {}", self.condition(other)?)),
            },
            Filter::Any(filters) => {
                let each =
                    filters.iter().map(|it| self.condition(it)).collect::<Option<Vec<_>>>()?;
                Some(format!("({})", each.join(" OR ")))
            }
        }
    }

    fn test(&self, term: &Term, test: &Test, is_negated: bool) -> Option<String> {
        let (subject, dialect) = (self.term(term)?, self.dialect());
        let not = if is_negated { "NOT " } else { "" };
        let around =
            |condition: String| if is_negated { format!("NOT ({condition})") } else { condition };
        Some(match test {
            Test::Is(values) => {
                match &Vec::from_iter(values.iter().map(|it| self.value(term, it)))[..] {
                    [only] => format!("{subject} {} {only}", if is_negated { "<>" } else { "=" }),
                    values => format!("{subject} {not}IN ({})", values.join(", ")),
                }
            }
            Test::Compare(operator, number) => around(format!("{subject} {operator} {number}")),
            Test::Against(operator, plan) => {
                around(format!("{subject} {operator} ({})", self.writer.write(plan, false)?))
            }
            Test::Between(low, high) => format!("{subject} {not}BETWEEN {low} AND {high}"),
            Test::Has(text, place) => {
                let like = if matches!(dialect, Dialect::Postgres | Dialect::Duckdb) {
                    "ILIKE"
                } else {
                    "LIKE"
                };
                format!("{subject} {not}{like} {}", pattern(text, *place, dialect))
            }
            Test::Null => format!("{subject} IS {not}NULL"),
            Test::During(start, end) => {
                let is_date = term.column().is_some_and(|it| self.catalog().holds_dates(it));
                let bound = |(operator, day): (&str, Option<jiff::civil::Date>)| {
                    let day = day?;
                    let value = if is_date {
                        dialect.date_literal(day)
                    } else {
                        self.value(term, &day.year().to_string())
                    };
                    Some(format!("{subject} {operator} {value}"))
                };
                around(
                    Vec::from_iter([(">=", *start), ("<", *end)].into_iter().filter_map(bound))
                        .join(" AND "),
                )
            }
            Test::In(plan) => {
                let mut plan = (**plan).clone();
                // One NULL among them, and NOT IN is never true.
                let key = plan.outputs.first()?.clone();
                let may_be_null = |id: ColumnId| {
                    self.catalog().column(id).nullable
                        && self.catalog().profile(id).is_none_or(|it| it.nulls > 0)
                };
                if is_negated && key.column().is_some_and(may_be_null) {
                    plan.filters.push(Filter::Test(key, Test::Null).negated());
                }
                format!("{subject} {not}IN ({})", self.writer.write(&plan, false)?)
            }
        })
    }

    fn value(&self, term: &Term, value: &str) -> String {
        let kind = term.column().map_or(Kind::Integer, |it| self.catalog().column(it).kind);
        let has_booleans =
            !matches!(self.dialect(), Dialect::Sqlite | Dialect::Mssql | Dialect::Oracle);
        match (kind, value) {
            (Kind::Boolean, "1") if has_booleans => "TRUE".to_owned(),
            (Kind::Boolean, "0") if has_booleans => "FALSE".to_owned(),
            _ if kind != Kind::Text && value.parse::<f64>().is_ok_and(f64::is_finite) => {
                value.to_owned()
            }
            _ => self.dialect().text_literal(value),
        }
    }
}

/// What follows LIKE. The escape is no backslash, which MySQL's strings would take for their own.
fn pattern(text: &str, place: Place, dialect: Dialect) -> String {
    let is_wildcard =
        |it: char| matches!(it, '%' | '_') || (it == '[' && dialect == Dialect::Mssql);
    // These two escape with a backslash unless they are given another character.
    let needs_escape = text.contains(is_wildcard)
        || (text.contains('\\') && matches!(dialect, Dialect::Postgres | Dialect::Mysql));
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape && (character == '!' || is_wildcard(character)) {
            escaped.push('!');
        }
        escaped.push(character);
    }
    let literal = dialect.text_literal(&match place {
        Place::Start => format!("{escaped}%"),
        Place::End => format!("%{escaped}"),
        Place::Anywhere => format!("%{escaped}%"),
    });
    if needs_escape { format!("{literal} ESCAPE '!'") } else { literal }
}
