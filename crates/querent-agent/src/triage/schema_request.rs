//! Recognises a question about the schema.
//!
//! A pattern must account for every word, so that "describe the orders of last week" is left to
//! the model.

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::question::Question;
use querent_sql::words;

use super::spelling::{WHOLE, gist, has_key, has_word, is_in, is_like, key};

const MOST_WORDS: usize = 24;

#[derive(Debug)]
pub(super) enum Request {
    Tables,
    TableCount,
    Overview,
    Relationships,
    Columns(Vec<usize>),
    Keys(Vec<usize>),
    Column(Vec<ColumnId>),
    ColumnsLike(String, Vec<ColumnId>),
    Path(usize, usize),
}

pub(super) fn read(question: &Question, catalog: &Catalog) -> Option<Request> {
    if question.words().count() > MOST_WORDS {
        return None;
    }
    let reader = Reader { question, catalog, gist: gist(&question.text).join(" ") };
    reader
        .whole()
        .or_else(|| reader.one_table())
        .or_else(|| reader.one_column())
        .or_else(|| reader.search())
        .or_else(|| reader.path())
}

struct Reader<'a> {
    question: &'a Question,
    catalog: &'a Catalog,
    gist: String,
}

impl Reader<'_> {
    fn whole(&self) -> Option<Request> {
        let request = match self.gist.as_str() {
            "tables" | "table names" | "names tables" | "tables and views" | "tables query" => {
                Request::Tables
            }
            "how many tables" | "number tables" | "count tables" => Request::TableCount,
            "how tables related"
            | "how tables connected"
            | "how tables linked"
            | "relationships between tables"
            | "foreign keys" => Request::Relationships,
            "" | "describe" | "explain" | "structure" | "overview" | "summarize" | "summarise"
            | "stored" | "information" => {
                return self.names_the_whole().then_some(Request::Overview);
            }
            "data"
            | "kind data"
            | "sort data"
            | "ask"
            | "questions ask"
            | "kind questions ask"
            | "kinds questions ask"
            | "questions answer" => {
                let is_open = self.question.says(&["what", "whats", "which"]);
                let is_clear = self.question.says(&["can"]) || self.gist.ends_with("data");
                return (is_open && is_clear).then_some(Request::Overview);
            }
            _ => return None,
        };
        (self.names_the_whole() || !self.is_data("table")).then_some(request)
    }

    fn one_table(&self) -> Option<Request> {
        let tables = |patterns: &[&str]| self.slots(patterns).find_map(|it| self.tables(it));
        let parts = |word: &str| {
            let patterns =
                ["# *", "* #", "how many # *", "number # *", "names # *", "# and types *"];
            let patterns = patterns.map(|it| it.replace('#', &words::plural(word)));
            tables(&patterns.each_ref().map(String::as_str)).filter(|_| self.means_schema(word))
        };
        let columns = parts("column")
            .or_else(|| parts("field"))
            .or_else(|| tables(&["describe *", "column names *", "column types *", "data types *"]))
            .or_else(|| {
                let asks_what_it_holds = self.question.says(&["table contain", "table hold"]);
                tables(&["*"]).filter(|_| asks_what_it_holds && self.question.says(&["what does"]))
            })
            .or_else(|| {
                tables(&["structure *", "* structure"]).filter(|_| self.means_schema("structure"))
            })
            .or_else(|| {
                self.question
                    .says(&["schema"])
                    .then(|| tables(&["*"]))?
                    .filter(|_| self.means_schema("schema"))
            });
        let keys = || {
            tables(&[
                "primary key *", "* primary key", "primary keys *", "foreign key *",
                "foreign keys *",
            ])
            .or_else(|| tables(&["key *", "keys *"]).filter(|_| self.means_schema("key")))
        };
        columns.map(Request::Columns).or_else(|| keys().map(Request::Keys))
    }

    fn one_column(&self) -> Option<Request> {
        let mut patterns = vec!["data type *", "datatype *", "* data type"];
        if self.question.says(&["column", "field"])
            || self.question.text.trim_end_matches('.').contains(['.', '_'])
        {
            patterns.extend(["describe *", "explain *", "meaning *"]);
        }
        if self.question.says(&["what type is", "type of column", "type of the column"])
            || (self.question.says(&["column"]) && self.question.says(&["type of"]))
        {
            patterns.push("type *");
        }
        if self.question.says(&["what does"]) {
            patterns.extend(["* mean", "* stand", "* represent"]);
        }
        self.slots(&patterns).find_map(|it| self.columns(it)).map(Request::Column)
    }

    fn search(&self) -> Option<Request> {
        let named = [
            "tables column like *",
            "tables columns like *",
            "tables column called *",
            "tables column named *",
            "table column called *",
            "table column named *",
            "tables with column like *",
            "tables with column named *",
            "columns like *",
            "column called *",
            "column named *",
        ];
        let loose = [
            "tables column *", "tables * column", "table * column", "table column *",
            "tables with * column", "table stores *", "tables store *", "tables *",
        ];
        let is_sure = self.slots(&named).next().is_some();
        let wanted = self.slots(&named).chain(self.slots(&loose)).next()?;
        if self.is_data("column") || (!self.question.has_stem("column") && self.is_data("table")) {
            return None;
        }
        let part = key(wanted);
        let is_like = |id: &ColumnId| {
            let column = self.catalog.column(*id);
            column.synonyms.iter().chain([&column.name]).any(|it| is_like(it, &part))
        };
        let found: Vec<ColumnId> = self.catalog.all_columns().filter(is_like).collect();
        let is_one_name = !wanted.contains(' ') && self.question.has_stem("column");
        (is_sure || is_one_name || !found.is_empty())
            .then(|| Request::ColumnsLike(wanted.to_owned(), found))
    }

    fn path(&self) -> Option<Request> {
        let patterns = [
            "how * related", "how * linked", "how * connected", "how * joined", "how * relate",
            "how join *", "how to join *", "relationship between *", "relation between *",
            "link between *", "join path between *", "join path from *",
        ];
        let joined = self.slots(&patterns).flat_map(|both| {
            [" and ", " to ", " with "].into_iter().filter_map(|it| both.split_once(it))
        });
        let verbs = [" related to ", " relate to ", " linked to ", " connected to ", " join to "];
        let apart = verbs.iter().filter_map(|it| self.gist.strip_prefix("how ")?.split_once(it));
        joined.chain(apart).find_map(|(one, other)| {
            let (one, other) = (self.tables(one)?[0], self.tables(other)?[0]);
            (one != other).then_some(Request::Path(one, other))
        })
    }

    /// What stands for the `*` of each pattern that fits.
    fn slots<'a>(&'a self, patterns: &'a [&str]) -> impl Iterator<Item = &'a str> {
        patterns.iter().filter_map(|pattern| {
            let (start, end) = pattern.split_once('*')?;
            self.gist.strip_prefix(start)?.strip_suffix(end).filter(|it| !it.is_empty())
        })
    }

    /// Several, where schemas share a table's name.
    fn tables(&self, slot: &str) -> Option<Vec<usize>> {
        let bare = slot
            .trim_start_matches("table ")
            .trim_end_matches(" tables")
            .trim_end_matches(" table");
        [key(slot), key(bare)].iter().find_map(|wanted| {
            let is_named = |at: &usize| {
                let table = &self.catalog.tables[*at];
                table.synonyms.iter().chain([&table.name]).any(|it| has_key(it, wanted))
                    || table
                        .schema
                        .as_ref()
                        .is_some_and(|it| has_key(&format!("{it} {}", table.name), wanted))
            };
            let mut found: Vec<usize> = (0..self.catalog.tables.len()).filter(is_named).collect();
            // `tag` and `has_tag` have one key, and the longer name is meant if it is all there.
            let said = |at: &usize| {
                let name = &self.catalog.tables[*at].name;
                self.question.names(name).then(|| words::split(name).len())
            };
            let best = found.iter().map(said).max()?;
            found.retain(|it| said(it) == best);
            Some(found)
        })
    }

    /// The columns of that name, in the table that is named before or after it, if one is.
    fn columns(&self, slot: &str) -> Option<Vec<ColumnId>> {
        let parts: Vec<&str> = slot.split(' ').filter(|it| !is_in("column field", it)).collect();
        let among = |ids: &mut dyn Iterator<Item = ColumnId>, name: &[&str]| {
            let wanted = key(&name.join(" "));
            let found: Vec<_> =
                ids.filter(|it| has_key(&self.catalog.column(*it).name, &wanted)).collect();
            (!found.is_empty()).then_some(found)
        };
        let within = |table: &[&str], name: &[&str]| {
            let tables = self.tables(&table.join(" "))?;
            among(&mut tables.into_iter().flat_map(|it| self.catalog.columns_of(it)), name)
        };
        among(&mut self.catalog.all_columns(), &parts).or_else(|| {
            let mut halves = (1..parts.len()).map(|at| parts.split_at(at));
            halves.find_map(|(one, other)| within(one, other).or_else(|| within(other, one)))
        })
    }

    fn names_the_whole(&self) -> bool {
        self.question.words().any(|it| is_in(WHOLE, it) && !self.has_table_of(it))
    }

    fn means_schema(&self, word: &str) -> bool {
        self.question.says(&["table"]) || !self.is_data(word)
    }

    fn has_table_of(&self, word: &str) -> bool {
        self.catalog.tables.iter().any(|it| has_word(&it.name, word) && it.noun().ends_with(word))
    }

    /// Whether the data itself has such things, as a restaurant has tables and a farm has fields.
    fn is_data(&self, word: &str) -> bool {
        let is_one = |name: &str| {
            has_word(name, word) && {
                let mut stems = words::stems(name);
                stems.retain(|it| !is_in("id no number name code", it));
                stems == [word]
            }
        };
        // A few names such as `dining_table` are things. Many such as `orders_table` are a habit.
        let things = self
            .catalog
            .tables
            .iter()
            .filter(|it| has_word(&it.name, word) && it.noun().ends_with(word));
        things.count() == 1
            || self
                .catalog
                .tables
                .iter()
                .any(|table| is_one(&table.name) || table.columns.iter().any(|it| is_one(&it.name)))
    }
}
