use querent_agent::{Kind, ResultColumn, Rows, Value};
use querent_eval::parse_cases;
use querent_eval::scoring::{same_result, sorts};

fn rows(cells: &[&[f64]]) -> Rows {
    let column = ResultColumn { name: "n".to_owned(), kind: Kind::Real };
    let cell =
        |it: &f64| if it.fract() == 0.0 { Value::Integer(*it as i64) } else { Value::Real(*it) };
    Rows {
        columns: vec![column; cells[0].len()],
        rows: cells.iter().map(|row| row.iter().map(cell).collect()).collect(),
        truncated: false,
    }
}

#[test]
fn column_order_and_noise_are_ignored() {
    assert!(same_result(
        &rows(&[&[1.0, 2.0], &[3.0, 4.0]]),
        &rows(&[&[2.00001, 1.0], &[4.0, 3.0]]),
        true
    ));
    assert!(!same_result(&rows(&[&[1.0]]), &rows(&[&[1.001]]), false));
}

#[test]
fn rows_must_hold_together_and_repeat_alike() {
    assert!(!same_result(
        &rows(&[&[1.0, 2.0], &[3.0, 4.0]]),
        &rows(&[&[1.0, 4.0], &[3.0, 2.0]]),
        false
    ));
    assert!(!same_result(
        &rows(&[&[1.0], &[1.0], &[2.0]]),
        &rows(&[&[1.0], &[2.0], &[2.0]]),
        false
    ));
    assert!(!same_result(&rows(&[&[1.0]]), &rows(&[&[1.0, 2.0]]), false));
}

#[test]
fn row_order_counts_only_where_the_right_query_sorts() {
    let (up, down) = (rows(&[&[1.0], &[2.0]]), rows(&[&[2.0], &[1.0]]));
    assert!(same_result(&up, &down, sorts("SELECT n FROM orders")));
    assert!(!same_result(&up, &down, sorts("SELECT n FROM t order\n  BY n")));
}

#[test]
fn a_result_that_was_cut_is_never_right() {
    assert!(!same_result(&rows(&[&[1.0]]), &Rows { truncated: true, ..rows(&[&[1.0]]) }, false));
}

#[test]
fn a_case_without_its_query_is_an_error_rather_than_unanswerable() {
    assert!(parse_cases(r#"[{"question": "q", "query": null}]"#).is_ok());
    let error = parse_cases(r#"[{"question": "q", "sql": "SELECT 1"}]"#).unwrap_err().to_string();
    assert!(error.contains("missing field `query`"), "{error}");
}
