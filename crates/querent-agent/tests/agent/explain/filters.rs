use querent_agent::explain::filters;
use querent_agent::{Dialect, Language};
use querent_sql::catalog::Catalog;
use querent_sql::guard::Guard;

use super::{QUESTIONS, admitted, cases, catalog};

fn read(case: &str, language: Language) -> Vec<String> {
    let named = case.split_once(": ").and_then(|(name, sql)| Some((name.parse().ok()?, sql)));
    let (dialect, sql) = named.unwrap_or((Dialect::Sqlite, case));
    filters(&admitted(dialect, sql), &Catalog { dialect, ..catalog().clone() }, language)
}

#[test]
fn every_case_is_read_back() {
    let mut faults = Vec::new();
    for (sql, expected) in cases(include_str!("../../cases/filters.sql")) {
        let found = read(sql, Language::ENGLISH);
        faults.extend((found != expected).then(|| format!("{sql}\n{found:#?}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_language_has_words_for_every_case() {
    for (sql, english) in cases(include_str!("../../cases/filters.sql")) {
        for (name, question) in QUESTIONS {
            let found = read(sql, Language::of(question));
            assert!(
                found.len() == english.len() && !found.concat().contains('{'),
                "{name}: {found:?}"
            );
        }
    }
    let sql = "SELECT customer_id FROM invoice WHERE issued_at LIKE '2025-03%' GROUP BY 1 HAVING COUNT(*) > 3";
    assert_eq!(
        read(sql, Language::of(QUESTIONS[1].1)),
        ["invoice issued at cae en marzo de 2025", "número de invoice es mayor que 3"]
    );
}

#[test]
fn what_is_too_long_is_cut_aloud() {
    let numbers: Vec<String> = (0..40).map(|it| it.to_string()).collect();
    let sql = format!(
        "SELECT id FROM product WHERE id IN ({}) AND name = 'a\nb' AND (grams > {}) AND price > {}",
        numbers.join(", "),
        numbers.join(" OR grams > "),
        numbers.join(" AND price > ")
    );
    let found = read(&sql, Language::ENGLISH);
    assert!(found[0].ends_with("10, 11 or 28 more"), "{}", found[0]);
    assert_eq!(found[1], "product name is \"a b\"");
    assert!(found[2].ends_with("… (see the SQL)"), "{}", found[2]);
    assert_eq!(found[20..], ["23 more (see the SQL)"]);
}

#[test]
fn chains_of_ctes_are_quoted_when_they_are_too_many_to_follow() {
    for (length, from) in [(20, "c{} a JOIN c{} b ON a.id = b.id"), (300, "c{} a")] {
        let link = |at: usize| {
            format!(", c{} AS (SELECT a.id FROM {})", at + 1, from.replace("{}", &at.to_string()))
        };
        let links: String = (0..length).map(link).collect();
        let sql = format!(
            "WITH c0 AS (SELECT id FROM staff WHERE id > 1){links} SELECT id FROM c{length}"
        );
        let found = read(&sql, Language::ENGLISH);
        assert!(found.len() == 1 && found[0].starts_with("`WITH c0"), "{found:?}");
    }
}

#[test]
fn the_deepest_queries_that_the_guard_admits_are_read() {
    for (opening, closing) in [
        ("SELECT id FROM staff EXCEPT ", ""),
        ("SELECT id FROM staff WHERE id IN (", ")"),
        ("SELECT id FROM staff WHERE id > 1 UNION ", ""),
    ] {
        let sql = |size: usize| {
            format!(
                "{}SELECT id FROM staff WHERE id = 7{}",
                opening.repeat(size),
                closing.repeat(size)
            )
        };
        let sizes: Vec<usize> = (1..256).collect();
        let largest =
            sizes.partition_point(|it| Guard::new(Dialect::Sqlite).admit(&sql(*it)).is_ok());
        assert!(largest < 255 && !read(&sql(largest), Language::ENGLISH).is_empty());
    }
}

#[test]
fn no_text_that_a_query_filters_on_is_dropped() {
    let mut texts = 0;
    for case in crate::cases() {
        let Ok(query) = Guard::new(Dialect::Sqlite).admit(case.sql) else { continue };
        let found = filters(&query, catalog(), Language::ENGLISH).concat();
        let conditions = case.sql.split_once(" WHERE ").map_or("", |it| it.1);
        let literals = conditions.split('\'').skip(1).step_by(2).map(|it| it.trim_matches('%'));
        for literal in literals.filter(|it| it.len() > 2 && it.chars().all(char::is_alphabetic)) {
            texts += 1;
            assert!(found.contains(literal), "{}: {found}", case.sql);
        }
    }
    assert!(texts > 30, "{texts}");
}
