use querent_agent::names::{CatalogNames, Guesses};
use querent_models::{Constraint, Guesser, Verdict};
use querent_sql::Dialect;
use querent_sql::catalog::{Catalog, Column, Table};

use crate::Shop;

fn names(dialect: Dialect) -> CatalogNames {
    let table = |name: &str, columns: &[&str]| Table {
        name: name.to_owned(),
        columns: columns
            .iter()
            .map(|it| Column { name: it.to_string(), ..Column::default() })
            .collect(),
        ..Table::default()
    };
    let tables = vec![
        table("Customer", &["Id", "Country"]),
        table("Order Lines", &["CustomerId", "Unit Price"]),
        table(r#"it's a "table"; --"#, &[r#"say "hi""#]),
    ];
    CatalogNames::new(
        Catalog { dialect, tables, relationships: Vec::new(), left_out: Vec::new() },
        &["my_tax".to_owned()],
        "",
    )
}

#[test]
fn every_prefix_of_a_sound_query_may_be_written() {
    let names = names(Dialect::Sqlite);
    for sql in [
        "SELECT c.country, COUNT(*) AS buyers FROM customer c GROUP BY c.country ORDER BY buyers DESC LIMIT 3",
        r#"SELECT SUM(T2."Unit Price") spent FROM Customer AS T1 JOIN [Order Lines] T2 ON T1.Id = T2.CustomerId"#,
        "WITH ranked(place, land) AS (SELECT ROW_NUMBER() OVER (ORDER BY id), country FROM customer), best AS (SELECT land FROM ranked) SELECT best.land FROM best",
        "SELECT CASE WHEN country LIKE 'it''s; fine%' THEN 1.5 ELSE my_tax (id) END AS fee FROM customer WHERE id NOT IN (SELECT customerid FROM `Order Lines`)",
        "SELECT CAST(id AS REAL), strftime('%Y', country) FROM (SELECT * FROM customer) everyone, customer other WHERE everyone.id IS NOT NULL",
        "SELECT COUNT(DISTINCT c.id) FROM customer c",
        r#"SELECT "say ""hi""" FROM "it's a ""table""; --""#,
    ] {
        for (end, _) in sql.char_indices().skip(1) {
            assert_eq!(names.judge(&sql[..end]), Verdict::Continue, "{}", &sql[..end]);
        }
        assert!(names.may_end(sql), "{sql}");
        assert_eq!(names.judge(&format!("{sql};\n")), Verdict::Complete, "{sql}");
    }
}

#[test]
fn an_invented_name_is_stopped_as_soon_as_it_shows() {
    let names = names(Dialect::Sqlite);
    for sql in [
        "SELECT reven",
        "SELECT id\u{fffd}",
        "SELECT c.nam",
        "SELECT id FROM customers",
        "SELECT id FROM customer JOIN pay",
        "SELECT countr ",
        "SELECT load_ext",
        "SELECT id FROM customer WHERE z.",
        "SELECT (id;",
        r#"SELECT id FROM "it's a " "#,
    ] {
        assert_eq!(names.judge(sql), Verdict::Reject, "{sql}");
    }
    for sql in ["SELECT", "SELECT countr", "SELECT id FROM customer WHERE country = 'Br"] {
        assert!(!names.may_end(sql), "{sql}");
    }
}

#[test]
fn each_dialects_own_words_may_be_written() {
    for (dialect, sql) in [
        (
            Dialect::Postgres,
            "SELECT EXTRACT(EPOCH FROM id), DATE_TRUNC('month', id AT TIME ZONE 'UTC')::date FROM customer",
        ),
        (
            Dialect::Mysql,
            "SELECT GROUP_CONCAT(country SEPARATOR ';'), CAST(id AS SIGNED) FROM customer WHERE YEAR(id) DIV 2 = 1",
        ),
    ] {
        assert!(names(dialect).may_end(sql), "{sql}");
    }
}

#[tokio::test]
async fn a_column_keeps_to_its_table_and_a_value_to_what_is_stored_or_said() {
    let names = CatalogNames::new(Shop::open().await.catalog().await, &[], "customers in Peru");
    let joined = "SELECT 1 FROM product p JOIN category c ON";
    for (sql, verdict) in [
        (format!("{joined} p.category_id"), Verdict::Continue),
        (format!("{joined} c.category_id"), Verdict::Reject),
        (format!("{joined} c.id = p.category_id WHERE c.city"), Verdict::Reject),
        ("SELECT 1 FROM customer WHERE country = 'Bra".to_owned(), Verdict::Continue),
        ("SELECT 1 FROM customer WHERE country = 'Peru' ".to_owned(), Verdict::Continue),
        ("SELECT 1 FROM customer WHERE country IN ('USA', 'Chi".to_owned(), Verdict::Reject),
        ("SELECT 1 FROM customer WHERE country LIKE 'Chi".to_owned(), Verdict::Continue),
    ] {
        assert_eq!(names.judge(&sql), verdict, "{sql}");
    }
}

#[tokio::test]
async fn a_guess_goes_on_with_a_like_query_or_the_only_name_that_fits() {
    let alike = ["SELECT name FROM staff WHERE id = 2".to_owned()];
    let guesses = Guesses::new(&Shop::open().await.catalog().await, &alike);
    assert_eq!(guesses.guess("SELECT name FROM staff WHERE"), " id = 2;");
    assert_eq!(guesses.guess("SELECT 7 FROM staff WHERE"), "");
    assert_eq!(guesses.guess("SELECT news"), "letter");
    assert_eq!(guesses.guess("SELECT 7 +"), "");
}
