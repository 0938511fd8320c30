//! Seeded queries over the shop, which nest, join and shadow its tables.

use querent_sql::Dialect;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

/// Each table with a column of numbers and one of text. All have an `id`.
const TABLES: [[&str; 3]; 8] = [
    ["orders", "amount", "region"],
    ["orders", "rep_id", "card"],
    ["orders", "cost", "code"],
    ["item", "qty", "label"],
    ["rep", "id", "email"],
    ["rep", "id", "phone"],
    ["product", "price", "name"],
    ["paid", "wage", "note"],
];

pub struct Generator {
    random: ChaCha8Rng,
    dialect: Dialect,
    aliases: usize,
    /// The tables whose names a CTE has taken.
    shadowed: Vec<&'static str>,
}

struct Relation {
    sql: String,
    id: String,
    number: String,
    text: String,
}

impl Generator {
    pub fn new(dialect: Dialect) -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(1), dialect, aliases: 0, shadowed: Vec::new() }
    }

    pub fn query(&mut self) -> String {
        self.aliases = 0;
        if self.below(4) > 0 {
            return self.rows(2);
        }
        // SQLite takes a CTE's own name within it for recursion.
        let name = self.pick(&["orders", "rep", "payroll", "item"]);
        let body = loop {
            let body = self.rows(1);
            if self.dialect != Dialect::Sqlite || !body.to_lowercase().contains(name) {
                break body;
            }
        };
        self.shadowed.push(name);
        let rest = self.rows(1);
        self.shadowed.pop();
        format!("WITH {name} AS ({body}) {rest} UNION ALL SELECT * FROM {name}")
    }

    /// A query with the columns `id`, `n` and `t`.
    fn rows(&mut self, depth: usize) -> String {
        let a = self.relation(depth);
        let condition = self.condition(&a, depth);
        let Relation { sql, id, number, text } = &a;
        let plain = format!("SELECT {id} AS id, {number} AS n, {text} AS t FROM {sql}");
        match self.below(7) {
            0 => format!(
                "SELECT COUNT(*) AS id, MAX({number}) AS n, {text} AS t FROM {sql} \
                 WHERE {condition} GROUP BY {text}"
            ),
            1 | 2 => {
                let (b, join) = (self.relation(depth), self.pick(&["", "LEFT", "RIGHT"]));
                // DuckDB has no outer join on a subquery.
                let is_inner = self.dialect == Dialect::Duckdb && condition.contains("SELECT");
                let join = if is_inner { "" } else { join };
                format!(
                    "SELECT {id} AS id, {} AS n, {} AS t FROM {sql} {join} JOIN {} \
                     ON {number} = {} AND {condition}",
                    b.number, b.text, b.sql, b.id
                )
            }
            3 if depth > 0 => {
                let operator = self.pick(&["UNION", "UNION ALL", "EXCEPT", "INTERSECT"]);
                format!("{plain} {operator} {}", self.rows(depth - 1))
            }
            4 => {
                let b = self.relation(0);
                format!(
                    "SELECT RANK() OVER (ORDER BY {id}) AS id, (SELECT COUNT(*) FROM {} \
                     WHERE {} > {number}) AS n, {text} AS t FROM {sql}",
                    b.sql, b.id
                )
            }
            _ => format!("{plain} WHERE {condition}"),
        }
    }

    fn relation(&mut self, depth: usize) -> Relation {
        self.aliases += 1;
        let alias = format!("t{}", self.aliases);
        let [table, number, text] = self.pick(&TABLES);
        let (sql, number, text) = match self.below(4) {
            0 if depth > 0 => (format!("({})", self.rows(depth - 1)), "n", "t"),
            _ if self.shadowed.contains(&table) => (table.to_owned(), "n", "t"),
            1 if self.dialect == Dialect::Mysql => (format!("`{table}`"), number, text),
            1 => (format!("\"{table}\""), number, text),
            2 if self.dialect != Dialect::Mysql => (table.to_uppercase(), number, text),
            _ => (table.to_owned(), number, text),
        };
        let [id, number, text] = ["id", number, text].map(|it| format!("{alias}.{it}"));
        Relation { sql: format!("{sql} {alias}"), id, number, text }
    }

    fn condition(&mut self, of: &Relation, depth: usize) -> String {
        let Relation { id, number, text, .. } = of;
        let not = self.pick(&["", "NOT"]);
        match self.below(if depth > 0 { 7 } else { 4 }) {
            0 => format!("{number} > {}", self.below(4)),
            1 => format!("{text} {not} LIKE '{}%'", self.pick(&["s", "e", "***"])),
            2 => format!("({text} IS {not} NULL OR {id} < 9)"),
            3 => format!("ABS({number}) < 5"),
            4 => {
                let b = self.relation(depth - 1);
                format!("{id} {not} IN (SELECT {} FROM {})", b.number, b.sql)
            }
            5 => {
                let b = self.relation(0);
                format!("{not} EXISTS (SELECT 1 FROM {} WHERE {} = {number})", b.sql, b.id)
            }
            _ => format!("({} OR {})", self.condition(of, 0), self.condition(of, depth - 1)),
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
