use std::fs::File;
use std::io::read_to_string;

use calamine::{Data, Reader, Xlsx, open_workbook};
use proptest::collection::vec;
use proptest::prelude::*;
use querent_sources::export::Writer;
use querent_sql::Value;
use querent_sql::catalog::Kind;

use super::{Exported, column, decimal, export, export_batches, seeded, table, text};

fn sheets(exported: &Exported) -> Vec<Vec<Vec<Data>>> {
    let mut workbook: Xlsx<_> = open_workbook(&exported.path).unwrap();
    let sheets = workbook.worksheets().into_iter();
    sheets.map(|(_, range)| range.rows().map(<[Data]>::to_vec).collect()).collect()
}

fn part(exported: &Exported, name: &str) -> String {
    let mut archive = zip::ZipArchive::new(File::open(&exported.path).unwrap()).unwrap();
    read_to_string(archive.by_name(name).unwrap()).unwrap()
}

/// The cells under the header, and the notes.
fn cells(kind: Kind, values: impl IntoIterator<Item = Value>) -> (Vec<Data>, Vec<String>) {
    let exported = export("xlsx", &column(kind, values));
    (sheets(&exported)[0][1..].concat(), exported.notes)
}

fn string(text: &str) -> Data {
    Data::String(text.into())
}

#[test]
fn numbers_are_numbers_only_where_no_digit_is_lost() {
    let (values, expected): (Vec<_>, Vec<_>) = [
        (Value::Boolean(false), Data::Bool(false)),
        (Value::Integer(-999_999_999_999_999), Data::Float(-999_999_999_999_999.0)),
        (decimal("-12.5000000000000000"), Data::Float(-12.5)),
        (decimal("0.000000123456789012345"), Data::Float(1.23456789012345e-7)),
        (Value::Real(0.1 + 0.2), Data::Float(0.1 + 0.2)),
        (text("007"), string("007")),
        (Value::Binary(vec![0, 255]), string("X'00FF'")),
        (Value::Integer(1_000_000_000_000_001), string("1000000000000001")),
        (decimal("12345678901234.56"), string("12345678901234.56")),
        (decimal("NaN"), string("NaN")),
        (Value::Real(f64::INFINITY), string("Infinity")),
        (Value::Real(5e-324), string("5e-324")),
    ]
    .into_iter()
    .unzip();
    let note = "In `c`, numbers that Excel cannot hold exactly are text (5 cells).";
    assert_eq!(cells(Kind::Unknown, values), (expected, vec![note.to_owned()]));
}

#[test]
fn dates_are_dates_only_where_nothing_is_lost() {
    let exact = [
        ("2024-02-29", (2024, 2, 29, 0, 0, 0, 0)),
        ("2024-02-29 23:59:58", (2024, 2, 29, 23, 59, 58, 0)),
        ("9999-12-31T01:02:03.456", (9999, 12, 31, 1, 2, 3, 456)),
        ("1900-01-01", (1900, 1, 1, 0, 0, 0, 0)),
        ("1900-02-28T06:00:00", (1900, 2, 28, 6, 0, 0, 0)),
        ("1900-03-01", (1900, 3, 1, 0, 0, 0, 0)),
    ];
    let (read, notes) = cells(Kind::Timestamp, exact.map(|it| text(it.0)));
    let parts = |cell: &Data| match cell {
        Data::DateTime(moment) => moment.to_ymd_hms_milli(),
        other => panic!("{other:?} is no date"),
    };
    assert_eq!(read.iter().map(parts).collect::<Vec<_>>(), exact.map(|it| it.1));
    assert_eq!(notes, [""; 0]);

    let inexact = [
        "2024-02-29T01:02:03+05:30",
        "2024-02-29T01:02:03Z",
        "2024-02-29T01:02:03.456789",
        "2016-12-31T23:59:60",
        "1899-12-31",
        "0044-03-15 BC",
        "infinity",
        "2023-02-29",
    ];
    let note = "In `c`, dates and times that Excel cannot hold exactly are text (8 cells).";
    let expected = (inexact.map(string).to_vec(), vec![note.to_owned()]);
    assert_eq!(cells(Kind::Timestamp, inexact.map(text)), expected);
    assert_eq!(cells(Kind::Text, [text("2024-02-29")]).0, [string("2024-02-29")]);
}

#[test]
fn formulas_stay_text_under_a_bold_frozen_header() {
    let rows = vec![vec![text("=1+1"), text("{=A1}")], vec![Value::Null, Value::Null]];
    let exported = export("xlsx", &table(&["=a", "=a"], rows));
    let expected = [[string("=a"), string("=a")], [string("=1+1"), string("{=A1}")]];
    assert_eq!(sheets(&exported)[0][..2], expected);
    let sheet = part(&exported, "xl/worksheets/sheet1.xml");
    assert!(!sheet.contains("<f") && sheet.contains(r#"<row r="3""#), "{sheet}");
    assert!(sheet.contains(r#"ySplit="1""#) && sheet.contains(r#"state="frozen""#), "{sheet}");
    assert!(
        sheet.contains(r#"<c r="A1" s="1""#) && part(&exported, "xl/styles.xml").contains("<b/>")
    );
}

#[test]
fn text_that_does_not_fit_is_noted() {
    let longest = "é".repeat(32_767);
    let (read, notes) = cells(Kind::Text, [text(""), text(&longest), text(&"😀".repeat(20_000))]);
    assert!(read == [Data::Empty, string(&longest), string(&"😀".repeat(16_383))]);
    let expected = [
        "In `c`, text is cut at Excel's limit of 32,767 characters (1 cell).",
        "In `c`, the empty string is a blank cell, as NULL is (1 cell).",
    ];
    assert_eq!(notes, expected);
}

#[test]
fn too_many_columns_are_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = Writer::create(&folder.path().join("out.xlsx")).unwrap();
    let error = writer.write(&table(&vec!["c"; 16_385], vec![])).unwrap_err().to_string();
    assert!(error.contains("has 16385 columns, and an Excel sheet holds 16384"), "{error}");
}

#[test]
fn rows_go_on_in_another_sheet() {
    let numbers = |from: i64| (from..from + 1024).map(Value::Integer);
    let batches = (0..1024).map(|it| column(Kind::Integer, numbers(it * 1024 + 1)));
    let exported = export_batches("xlsx", batches);
    assert_eq!(exported.notes, ["The rows fill 2 sheets, because one holds 1,048,576."]);
    let first = part(&exported, "xl/worksheets/sheet1.xml");
    assert!(first.contains(r#"<c r="A1048576"><v>1048575</v></c></row></sheetData>"#));
    let mut workbook: Xlsx<_> = open_workbook(&exported.path).unwrap();
    let second = workbook.worksheet_range("Sheet2").unwrap();
    assert_eq!(second.rows().collect::<Vec<_>>(), [[string("c")], [Data::Float(1_048_576.0)]]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn excel_shows_the_digits_of_any_decimal(
        decimals in vec("-?[1-9][0-9]{0,12}\\.[0-9]{0,8}[1-9]", 1..20),
    ) {
        let (read, _) = cells(Kind::Decimal, decimals.iter().map(|it| decimal(it)));
        let shown = |cell: &Data| match cell {
            Data::Float(number) => Value::Real(*number).to_string(),
            other => other.to_string(),
        };
        prop_assert_eq!(read.iter().map(shown).collect::<Vec<_>>(), decimals);
    }
}
