//! Questions with several readings, where neither the data nor the context chooses one.
//!
//! Asking back costs the person a turn, so only two narrow kinds are looked for.

use querent_sql::catalog::{Catalog, ColumnId};
use querent_sql::question::{Mention, Question};
use querent_sql::vocabulary::Class;
use querent_sql::words;

use super::columns::{self, many, said, said_in_full};
use super::terms::{self, Term};

const MOST_CHOICES: usize = 4;
/// A longer question nearly always says somehow which kind of thing a value is.
const MOST_WORDS_AROUND_A_VALUE: usize = 12;
const RANKS_HIGH: &str = "best top leading";
const RANKS_LOW: &str = "worst bottom";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clarification {
    pub question: String,
    /// Whole questions, each of which can be asked as it stands.
    pub choices: Vec<String>,
}

pub fn ambiguity(
    question: &Question,
    catalog: &Catalog,
    context: &[&str],
) -> Option<Clarification> {
    let context = Question::alone(&context.join("\n"), question.now.clone());
    let find = |question: &Question| {
        unmeasured_ranking(question, catalog, &context).or_else(|| {
            question.mentions.iter().find_map(|it| homonym(question, it, catalog, &context))
        })
    };
    let Clarification { question: asked, choices: all } = find(question)?;
    let mut choices: Vec<String> = Vec::new();
    for choice in all.into_iter().take(2 * MOST_CHOICES) {
        let is_clear = || find(&Question::read(&choice, question.now.clone(), catalog)).is_none();
        if choices.len() < MOST_CHOICES && !choices.contains(&choice) && is_clear() {
            choices.push(choice);
        }
    }
    (choices.len() > 1).then_some(Clarification { question: asked, choices })
}

/// "Who are our best customers?", with at most a period or a value after it.
fn unmeasured_ranking(
    question: &Question,
    catalog: &Catalog,
    context: &Question,
) -> Option<Clarification> {
    let terms = terms::read(&question.text);
    let at = terms.iter().position(|it| it.is_in(RANKS_HIGH) || it.is_in(RANKS_LOW))?;
    let is_count = |it: &Term| {
        it.written.parse::<u32>().is_ok() || it.is_in("two three four five six seven ten twenty")
    };
    let count = terms.iter().take(at + 2).find(|it| is_count(it));
    let is_opening =
        |it: &Term| it.class == Some(Class::Grammar) || it.is_in("whats show list give find tell");
    let first = at + 1 + usize::from(terms.get(at + 1).is_some_and(is_count));
    let (table, end) = table_at(&terms, first, catalog)?;
    let is_filter = |term: &Term| {
        let mentions = question.mentions.iter().map(|it| &it.words);
        let mut filters = mentions.chain(question.periods.iter().map(|it| &it.words));
        term.is_in("in of from for the during please pls")
            || filters.any(|it| it.contains(term.written))
    };
    if !terms[..at].iter().all(|it| is_opening(it) || is_count(it))
        || !terms[end..].iter().all(is_filter)
        || context.says(&[&terms[at].lower])
    {
        return None;
    }

    let children = columns::children(catalog, table);
    let mut near = children.iter().chain([&table]).flat_map(|it| catalog.columns_of(*it));
    let is_rating = |id: ColumnId| {
        let verdicts = ["rating", "score", "star", "rank", "ranking", "grade"];
        words::stems(&catalog.column(id).name).iter().any(|it| verdicts.contains(&it.as_str()))
    };
    let is_spoken_of = |id: ColumnId| columns::names_column(context, catalog, id);
    let is_settled = near.any(is_rating)
        || context.says(&["most", "highest", "revenue", "sales", "spent", "how many", "number of"])
        || children
            .iter()
            .chain([&table])
            .any(|it| columns::measures(catalog, *it).any(is_spoken_of));
    if is_settled {
        return None;
    }

    let (most, highest) =
        if terms[at].is_in(RANKS_LOW) { ("fewest", "lowest") } else { ("most", "highest") };
    let mut measures = Vec::new();
    for &child in &children {
        // Prices and rates do not add up to anything.
        let adds_up = |id: &ColumnId| {
            !["price", "rate", "discount", "percent", "age", "level"]
                .iter()
                .any(|it| said(catalog, *id).ends_with(it))
        };
        let sum = columns::measures(catalog, child).filter(adds_up).last();
        measures.extend(sum.map(|it| format!("{highest} sum of {}", said_in_full(catalog, it))));
        measures.push(format!("{most} {}", many(catalog, child)));
    }
    let own = columns::measures(catalog, table);
    measures.extend(own.map(|it| format!("{highest} {}", said(catalog, it))));

    let noun = &question.text[terms[first].start..terms[end - 1].end()];
    let (subject, verb) = match count {
        Some(count) => (format!("{} {noun}", count.written), "have"),
        None if terms[end - 1].is_plural() => (format!("10 {noun}"), "have"),
        None => (noun.to_owned(), "has"),
    };
    let last = terms[end - 1..].iter().rfind(|it| !it.is_in("please pls"))?;
    let filter = &question.text[terms[end - 1].end()..last.end()];
    let (of_rows, of_measure) =
        if question.periods.is_empty() { (filter, "") } else { ("", filter) };
    let choice = |measure| format!("Which {subject}{of_rows} {verb} the {measure}{of_measure}?");
    Some(Clarification {
        question: format!("By what should the {} be ranked?", many(catalog, table)),
        choices: measures.iter().map(choice).collect(),
    })
}

/// The table with the longest name that starts at this word, and where the name ends.
fn table_at(terms: &[Term], first: usize, catalog: &Catalog) -> Option<(usize, usize)> {
    (first + 1..=terms.len().min(first + 3)).rev().find_map(|end| {
        let said: String = terms[first..end].iter().map(|it| words::singular(&it.lower)).collect();
        let table = catalog.tables.iter().position(|table| {
            table.synonyms.iter().chain([&table.name]).any(|it| words::stems(it).concat() == said)
        })?;
        Some((table, end))
    })
}

/// A value that is stored as different kinds of thing, such as a city and a surname.
fn homonym(
    question: &Question,
    mention: &Mention,
    catalog: &Catalog,
    context: &Question,
) -> Option<Clarification> {
    // A code that only stands for it, as NY does for New York, is the weaker reading.
    let folded = words::fold(&mention.words);
    let spelled = mention.places.iter().filter(|it| words::fold(&it.1) == folded);
    let places: Vec<ColumnId> = spelled.map(|it| it.0).collect();
    if !mention.certain || places.len() < 2 || question.words().count() > MOST_WORDS_AROUND_A_VALUE
    {
        return None;
    }
    // Naming a place, or a table next to one, is taken to choose it.
    let chooses = |text: &Question| {
        places.iter().any(|id| {
            let mut neighbours =
                catalog.relationships.iter().filter_map(|it| it.across_from(id.table));
            let own = words::stems(&said_in_full(catalog, *id));
            own.iter().any(|it| text.hints_at(it))
                || columns::names_table(text, catalog, id.table)
                || columns::names_column(text, catalog, *id)
                || neighbours.any(|it| columns::names_table(text, catalog, it))
                || catalog.columns_of(id.table).any(|it| columns::names_column(text, catalog, it))
        })
    };
    // A noun straight after it, as in "Phoenix branches", may be any word for its table.
    let start = question.text.find(&mention.words)?;
    let next = terms::read(&question.text[start + mention.words.len()..]).into_iter().next();
    let is_modifier =
        next.is_some_and(|it| it.class.is_none() && !it.is_literal && !it.follows_punctuation);
    if is_modifier || chooses(question) || chooses(context) || context.spells(&mention.words) {
        return None;
    }

    let mut kinds: Vec<ColumnId> = Vec::new();
    for &id in places.iter().filter(|it| catalog.parents_of(**it).next().is_none()) {
        if !kinds.iter().any(|it| are_alike(catalog, *it, id)) {
            kinds.push(id);
        }
    }
    let before = question.text[..start].trim_end_matches(['"', '\'', '“', '‘']);
    let rest = &question.text[before.len()..];
    let before = before.strip_suffix(" the ").map_or(before.to_owned(), |it| format!("{it} "));
    let kind = |id: &ColumnId| match catalog.tables[id.table].label_column() {
        Some(label) if label == id.column => catalog.tables[id.table].noun(),
        _ => said_in_full(catalog, *id),
    };
    let names: Vec<String> = kinds.iter().map(|it| format!("the {}", kind(it))).collect();
    (names.len() > 1).then(|| Clarification {
        question: format!(
            "Does \"{}\" mean {}?",
            mention.words,
            words::listed(&names[..names.len().min(MOST_CHOICES)], "or")
        ),
        choices: names.iter().map(|name| format!("{before}{name} {rest}")).collect(),
    })
}

/// `customer.country` and `invoice.billing_country` hold the same kind of thing, as do any two
/// columns that share many of their values.
fn are_alike(catalog: &Catalog, one: ColumnId, other: ColumnId) -> bool {
    const VALUES_TRIED: usize = 50;
    let kind = |id: ColumnId| {
        let mut stems = words::stems(&said_in_full(catalog, id));
        stems.retain(|it| !matches!(it.as_str(), "name" | "title" | "code" | "description"));
        stems.pop()
    };
    let is_within = |part: ColumnId, whole: ColumnId| {
        let (Some(part), Some(whole)) = (catalog.profile(part), catalog.profile(whole)) else {
            return false;
        };
        let tried = part.values.iter().take(VALUES_TRIED);
        let shared = tried.clone().filter(|it| !whole.spellings(&it.folded).is_empty()).count();
        shared > 1 && shared * 2 > tried.count()
    };
    let extends = |long: ColumnId, short: ColumnId| {
        long.table == short.table && said(catalog, long).ends_with(&said(catalog, short))
    };
    kind(one) == kind(other)
        || extends(one, other)
        || extends(other, one)
        || is_within(one, other)
        || is_within(other, one)
}
