//! CSV and JSON.

use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use querent_sources::Rows;
use querent_sources::export::csv_text;
use querent_sql::Value;
use querent_sql::catalog::Kind;
use serde_json::json;

use super::{column, decimal, export, seeded, table, text};

fn awkward() -> Rows {
    let rows = vec![
        vec![Value::Null, text(""), text("b,\"c\"\nd"), Value::Boolean(true)],
        vec![Value::Integer(i64::MIN), decimal("-12.50"), Value::Real(0.1 + 0.2), Value::Real(1.0)],
        vec![
            text("2024-03-10T01:02:03.5+05:30"),
            Value::Binary(vec![0, 255]),
            Value::Real(f64::NEG_INFINITY),
            decimal("NaN"),
        ],
    ];
    table(&["a", "a", "a_2", "x\"y"], rows)
}

#[test]
fn csv_keeps_every_value() {
    let exported = export("csv", &awkward());
    let expected = "a,a,a_2,\"x\"\"y\"\n\
                    ,\"\",\"b,\"\"c\"\"\nd\",true\n\
                    -9223372036854775808,-12.50,0.30000000000000004,1.0\n\
                    2024-03-10T01:02:03.5+05:30,X'00FF',-Infinity,NaN\n";
    assert_eq!(fs::read_to_string(&exported.path).unwrap(), expected);
    assert_eq!(csv_text(&awkward()), expected);
    assert_eq!(exported.notes, [""; 0]);
}

#[test]
fn csv_defuses_formulas_and_says_so() {
    let cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-inf", "-2.5", "a;=1"];
    let exported = export("csv", &table(&["=c"], cells.map(|it| vec![text(it)]).into()));
    assert_eq!(
        fs::read_to_string(&exported.path).unwrap(),
        "'=c\n'=1+1\n'+A1\n'-2+3\n'@SUM(A1)\n\"'\t=1\"\n'-inf\n-2.5\n\"a;=1\"\n"
    );
    let note = "In `=c`, text that a spreadsheet would run as a formula has an apostrophe before \
                it (7 cells).";
    assert_eq!(exported.notes, [note]);
}

#[test]
fn json_keeps_every_value_and_every_column() {
    let exported = export("json", &awkward());
    let read: serde_json::Value =
        serde_json::from_slice(&fs::read(&exported.path).unwrap()).unwrap();
    let expected = json!([
        {"a": null, "a_3": "", "a_2": "b,\"c\"\nd", "x\"y": true},
        {"a": "-9223372036854775808", "a_3": "-12.50", "a_2": 0.1 + 0.2, "x\"y": 1.0},
        {"a": "2024-03-10T01:02:03.5+05:30", "a_3": "X'00FF'", "a_2": "-Infinity", "x\"y": "NaN"},
    ]);
    assert_eq!(read, expected);
    assert_eq!(exported.notes, ["The repeated column `a` is named `a_3`."]);
}

#[test]
fn an_empty_result_is_a_valid_file() {
    let read = |format| fs::read_to_string(&export(format, &column(Kind::Text, [])).path).unwrap();
    assert_eq!([read("csv"), read("json")], ["c\n", "[]\n"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_csv_reader_gets_back_any_text_and_real(
        cells in vec(("(?s)([=+@,;\"\r\n\t' -]|.){0,8}", any::<f64>()), 0..20),
    ) {
        let rows = cells.iter().map(|(words, real)| vec![text(words), Value::Real(*real)]);
        let written = csv_text(&table(&["t", "r"], rows.collect()));
        let mut reader = csv::Reader::from_reader(written.as_bytes());
        let records: Vec<_> = reader.records().map(Result::unwrap).collect();
        prop_assert_eq!(records.len(), cells.len());
        for (record, (words, real)) in records.iter().zip(&cells) {
            prop_assert!(&record[0] == words || record[0] == "'".to_owned() + words);
            prop_assert!(!record[0].starts_with(['=', '@', '\t', '\r']));
            prop_assert_eq!(record[1].parse::<f64>().unwrap().to_bits(), real.to_bits());
        }
    }
}
