use proptest::prelude::*;
use querent_sql::guard::Guard;
use querent_sql::{Dialect, Value, statements, words};

#[test]
fn folding_keeps_what_tells_values_apart() {
    for (one, other) in
        [("São Paulo ", "sao paulo"), ("AC/DC", "acdc"), ("Guns N' Roses", "guns n roses")]
    {
        assert_eq!(words::fold(one), words::fold(other));
    }
    for (one, other) in [
        ("C++", "C"),
        ("A-", "A"),
        ("1.5", "15"),
        ("12-3", "1-23"),
        ("a.b@x.org", "ab@x.org"),
        ("山西", "陕西"),
    ] {
        assert_ne!(words::fold(one), words::fold(other));
    }
}

#[test]
fn names_are_split_into_words() {
    assert_eq!(words::spoken("InvoiceLine_ID"), "invoice line id");
    assert_eq!(words::spoken("HTTPServerIDs"), "http server ids");
    assert_eq!(words::noun("billing_addresses"), "billing address");
}

#[test]
fn cells_keep_every_digit_in_json() {
    let cells = [
        Value::Integer(1 << 53),
        Value::Integer((1 << 53) + 1),
        Value::Real(f64::INFINITY),
        Value::Binary(vec![0, 255]),
        Value::Null,
    ];
    assert_eq!(
        serde_json::to_string(&cells).unwrap(),
        r#"[9007199254740992,"9007199254740993","Infinity","X'00FF'",null]"#
    );
}

#[test]
fn a_script_splits_only_at_real_semicolons() {
    let script = "SELECT 'a;b'; -- é;\nSELECT 2 /* ; */;;\n-- the end";
    let found: Vec<&str> =
        statements(Dialect::Sqlite, script).into_iter().map(|it| it.text(script)).collect();
    assert_eq!(found, ["SELECT 'a;b'", " -- é;\nSELECT 2 /* ; */"]);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_value_and_column_name_stay_inside_their_quotes(text in "[a-z'\"`\\\\;é -]{1,12}") {
        for dialect in Dialect::ALL {
            let sql = format!("SELECT {} FROM t", dialect.text_literal(&text));
            prop_assert!(Guard::new(dialect).admit(&sql).is_ok(), "{dialect}: {sql}");
        }
        let sql = format!("SELECT {} FROM t", Dialect::Sqlite.spell(&text));
        prop_assert!(Guard::new(Dialect::Sqlite).admit(&sql).is_ok(), "{sql}");
    }
}
