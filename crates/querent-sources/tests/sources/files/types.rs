use querent_sources::files::{DateOrder, ImportOptions};

use super::{Cases, Import, csv, import_with};

/// Values are separated by `|`, and each is beside a row number.
fn column(name: &str, values: &str) -> String {
    let rows = values.split('|').enumerate().map(|(n, value)| format!("{n}\t{value}\n"));
    format!("n\t{name}\n{}", rows.collect::<String>())
}

async fn stored(import: &Import, name: &str) -> String {
    let schema = import.schema().await;
    let declared = schema.trim_end_matches(')').rsplit(' ').next().unwrap();
    let values = import.query(&format!("SELECT \"{name}\" FROM t")).await;
    format!("{declared} {}", values.replace(['[', ']'], ""))
}

async fn check(name: &str, cases: &[(&str, &str)]) {
    let mut checked = Cases::default();
    for (values, expected) in cases {
        checked.check(values, &stored(&csv(column(name, values)).await, name).await, expected);
    }
    checked.finish();
}

#[tokio::test]
async fn numbers_are_read_however_they_are_written() {
    let cases = [
        ("1|-2|+3|0", "INTEGER 1,-2,3,0"),
        ("1.50|.5|-.25|1e3|1.2E-2", "REAL 1.5,0.5,-0.25,1000.0,0.012"),
        ("10.00|20.00", "REAL 10.0,20.0"),
        ("1,234|1,234,567|12,34,567", "INTEGER 1234,1234567,1234567"),
        ("1.234|1.234,5|0,125", "REAL 1234.0,1234.5,0.125"),
        ("1 234,5|1\u{a0}000|1\u{202f}000,250", "REAL 1234.5,1000.0,1000.25"),
        ("CHF 1'234.50|CHF 12.-", "REAL 1234.5,12.0"),
        ("$1,200.50|-$3|$-4|($5.00)|$ (6)|$ -|7", "REAL 1200.5,-3.0,-4.0,-5.0,-6.0,0.0,7.0"),
        ("12,50 €|-1 €|(2,00 €)", "REAL 12.5,-1.0,-2.0"),
        ("−1|2-|(3)", "INTEGER -1,-2,-3"),
        ("12.5%|7 %", "REAL 12.5,7.0"),
        ("$56.7M|$537K|$1bn|-", "INTEGER 56700000,537000,1000000000,null"),
        (
            "1|NA|#N/A|n/a|NaN|null|None|-||#DIV/0!",
            "INTEGER 1,null,null,null,null,null,null,null,null,null",
        ),
        ("1.5|inf", r#"REAL 1.5,"Infinity""#),
        ("0.30000000000000004|1.000000000000000056e-01", "REAL 0.30000000000000004,0.1"),
        ("9223372036854775807|1", r#"INTEGER "9223372036854775807",1"#),
    ];
    check("value", &cases).await;
}

#[tokio::test]
async fn what_a_number_would_spoil_stays_text() {
    let cases = [
        ("007|12", r#"TEXT "007","12""#),
        ("+4915112345|+331234567", r#"TEXT "+4915112345","+331234567""#),
        ("9223372036854775808|1", r#"TEXT "9223372036854775808","1""#),
        ("12345678901234567.89|1", r#"TEXT "12345678901234567.89","1""#),
        ("9007199254740993|0.5", r#"TEXT "9007199254740993","0.5""#),
        ("1e999|1", r#"TEXT "1e999","1""#),
        ("$5|€5", r#"TEXT "$5","€5""#),
        ("5m|12E3|1.2.10|10.0.0.1|18-29", r#"TEXT "5m","12E3","1.2.10","10.0.0.1","18-29""#),
        ("Sep-63|13-May", r#"TEXT "Sep-63","13-May""#),
    ];
    check("value", &cases).await;
    check("version", &[("1.10|1.1", r#"TEXT "1.10","1.1""#)]).await;
    check("zip", &[("10115|75001", r#"TEXT "10115","75001""#)]).await;
    let keys = [("1.0|2.0|", "INTEGER 1,2,null"), ("1|2|3|4|C5", r#"TEXT "1","2","3","4","C5""#)];
    check("order_id", &keys).await;
    check("bid", &[("1.10", "REAL 1.1")]).await;
}

#[tokio::test]
async fn markers_among_text_are_missing_only_where_they_can_be_nothing_else() {
    let cases = [
        ("DE|NA|N/A", r#"TEXT "DE","NA",null"#),
        ("Mild|None|-|NA|#N/A|Null", r#"TEXT "Mild","None","-",null,null,"Null""#),
        ("TRUE|false|NA", "BOOLEAN 1,0,null"),
        ("Yes|No", r#"TEXT "Yes","No""#),
    ];
    check("value", &cases).await;
    check("region", &[("Europe|NA", r#"TEXT "Europe","NA""#)]).await;
}

#[tokio::test]
async fn dates_are_stored_in_one_spelling() {
    let spellings = "2024-01-31|2024/1/31|31/01/2024|31.1.2024|31-01-2024|31.01.24|31. 1. 2024|\
        31 Jan 2024|31-JAN-24|January 31st, 2024|Wed, 31 Jan 2024|31JAN2024|31 de enero de 2024|\
        31. Januar 2024|2024年1月31日|2024-01-31 00:00:00|2024-01-31T00:00:00.000Z";
    let import = csv(column("day", spellings)).await;
    assert_eq!(import.query("SELECT DISTINCT day FROM t").await, r#"[["2024-01-31"]]"#);
    import.has_no_doubts();

    let cases = [
        ("1/31/99|2/1/24|0000-00-00", r#"DATE "1999-01-31","2024-02-01",null"#),
        (
            "1/31/2024 12:05 AM|1/31/2024 3:05:09 pm",
            r#"DATETIME "2024-01-31 00:05:00","2024-01-31 15:05:09""#,
        ),
        (
            "2024-01-31|2024-01-31T23:30:00.250-01:00",
            r#"DATETIME "2024-01-31 00:00:00","2024-02-01 00:30:00.25""#,
        ),
        ("2024-02-30|2024-13-01", r#"TEXT "2024-02-30","2024-13-01""#),
        ("45322|20240131", "INTEGER 45322,20240131"),
    ];
    check("value", &cases).await;
    let numbers = [
        ("45322", r#"DATE "2024-01-31""#),
        ("45322.5", r#"DATETIME "2024-01-31 12:00:00""#),
        ("20240131", r#"DATE "2024-01-31""#),
        ("1706659200000", r#"DATE "2024-01-31""#),
        ("2024", "INTEGER 2024"),
    ];
    check("order_date", &numbers).await;
    csv(column("shipped", "45322|45323")).await.doubts("If they are a spreadsheet's dates");
}

#[tokio::test]
async fn an_ambiguous_date_is_a_doubt_until_something_settles_it() {
    let content = column("day", "01/02/2024|03/04/2024");
    let import = csv(&content).await;
    assert_eq!(stored(&import, "day").await, r#"DATE "2024-01-02","2024-03-04""#);
    let doubt = "t: \"day\" (\"01/02/2024\" in line 2 and 1 more): ambiguous, and read month first. \
        Pass `--date-order mdy` to confirm that, or `--date-order dmy`";
    assert_eq!(import.report.doubts, [doubt]);

    let day_first = ImportOptions { date_order: Some(DateOrder::Dmy), ..Default::default() };
    let import = import_with(day_first.clone(), "t.csv", &content).await;
    assert_eq!(stored(&import, "day").await, r#"DATE "2024-02-01","2024-04-03""#);
    import.has_no_doubts();

    let import = csv("day,sent\n01/02/2024,13/02/2024\n").await;
    assert_eq!(import.rows().await, r#"[["2024-02-01","2024-02-13"]]"#);
    import.has_no_doubts();

    let import = import_with(day_first, "t.csv", column("day", "01/02/2024|01/13/2024")).await;
    assert_eq!(stored(&import, "day").await, r#"DATE "2024-01-02","2024-01-13""#);
    import.doubts("can only be read month first");
    csv(column("day", "13/01/2024|01/14/2024")).await.doubts("some values are written day first");
    csv(column("day", "01.02.2024")).await.doubts("read day first");
}

#[tokio::test]
async fn an_ambiguous_mark_is_a_doubt_until_something_settles_it() {
    let import = csv("a,b\n\"1,234\",x\n").await;
    assert_eq!(import.rows().await, r#"[[1234,"x"]]"#);
    import.doubts("--decimal-mark ,");
    let import = csv("a;b\n1.234;x\n").await;
    assert_eq!(import.rows().await, r#"[[1234,"x"]]"#);
    import.doubts("--decimal-mark .");

    let import = csv("a;b\n1.234;0.5\n").await;
    assert_eq!(import.rows().await, "[[1.234,0.5]]");
    import.has_no_doubts();
    let comma = ImportOptions { decimal_mark: Some(','), ..Default::default() };
    assert_eq!(import_with(comma, "t.csv", "a,b\n\"1,234\",1\n").await.rows().await, "[[1.234,1]]");
}

#[tokio::test]
async fn the_last_row_counts_as_much_as_the_first() {
    let rows = "1,1,01/02/2024,\"1,000\"\n".repeat(5000);
    let import = csv(format!("a,b,day,amount\n{rows}01,1.5,13/02/2024,about 5\n")).await;
    assert_eq!(import.schema().await, "t(a TEXT, b REAL, day DATE, amount INTEGER)");
    let distinct = r#"[["1",1.0,"2024-02-01",1000],["01",1.5,"2024-02-13","about 5"]]"#;
    assert_eq!(import.query("SELECT DISTINCT * FROM t").await, distinct);
    assert_eq!(import.query("SELECT SUM(amount), AVG(amount) FROM t").await, "[[5000000,1000.0]]");
    import.doubts("\"amount\" (\"about 5\" in line 5,002): kept as it is among numbers");
}

#[tokio::test]
async fn the_report_says_what_was_decided() {
    let import =
        csv("id;price;cost;share;day\n007;1,50 €;2 €;5%;31.01.2024\n8;n/a;3 €;6%;\n").await;
    let lines = [
        "t.csv: split at semicolons",
        "t: 2 rows and 5 columns from t.csv",
        "t: kept as text for a leading zero or plus: \"id\"",
        "t: read numbers with a decimal comma: \"price\"",
        "t: dropped the currency sign €: \"price\" and \"cost\"",
        "t: read markers such as \"n/a\" as NULL: \"price\"",
        "t: dropped the percent sign, so 12% is stored as 12: \"share\"",
        "t: read dates day first: \"day\"",
    ];
    assert_eq!(import.report.lines, lines);
}
