use querent_agent::{Kind, ResultColumn, Rows, Value};
use querent_eval::report::Tally;
use querent_eval::scoring::{holds_result, portable, same_result, sorts};
use querent_eval::{Comparison, SavedReport, parse_cases};
use serde_json::json;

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

#[test]
fn extra_columns_are_allowed_only_when_asked_and_missing_ones_never() {
    let (narrow, wide) = (rows(&[&[1.0], &[2.0]]), rows(&[&[9.0, 2.0], &[9.0, 1.0]]));
    assert!(holds_result(&narrow, &wide, false) && !same_result(&narrow, &wide, false));
    assert!(!holds_result(&narrow, &wide, true) && !holds_result(&wide, &narrow, false));
}

#[test]
fn across_engines_a_date_or_a_number_equals_its_text() {
    let one = |value: Value| portable(Rows { rows: vec![vec![value]], ..rows(&[&[0.0]]) });
    let text = |text: &str| one(Value::Text(text.to_owned()));
    assert!(same_result(&text("2025-01-20 08:30:00"), &text("2025-01-20T08:30:00"), false));
    assert!(same_result(&text("2025-01-20"), &text("2025-01-20T00:00:00"), false));
    assert!(same_result(&text("2025"), &one(Value::Integer(2025)), false));
    assert!(!same_result(&text("2025-01-20"), &text("2025-01-20T08:30:00"), false));
    assert!(!same_result(&text("nan"), &text("inf"), false));
}

#[test]
fn the_files_of_spider_and_bird_read_as_they_are() {
    let spider = r#"[{"db_id": "a", "query": "SELECT 1", "query_toks": ["SELECT", "1"],
        "question": "q", "question_toks": ["q"], "sql": {"limit": null}}]"#;
    let bird = r#"[{"question_id": 7, "db_id": "a", "question": "q", "evidence": "",
        "SQL": "SELECT 1", "difficulty": "simple"}]"#;
    let [spider, bird] = [spider, bird].map(|it| parse_cases(it).unwrap().remove(0));
    assert_eq!((spider.id, spider.query.as_deref()), (0.into(), Some("SELECT 1")));
    assert_eq!((bird.id, bird.query.as_deref(), bird.evidence), (7.into(), Some("SELECT 1"), None));
}

#[test]
fn the_interval_is_wilsons() {
    let percents = |right: usize, total: usize| {
        Tally::of((0..total).map(|it| it < right)).interval.map(|it| (it * 1000.0).round() / 10.0)
    };
    assert_eq!(percents(81, 263), [25.5, 36.6]);
    assert_eq!(percents(0, 20), [0.0, 16.1]);
}

#[test]
fn a_comparison_matches_by_question_and_says_what_chance_would_give() {
    let report = |marks: &[(&str, bool)]| {
        let case = |(id, (question, correct)): (usize, &(&str, bool))| json!({"id": id, "db_id": "a", "question": question, "correct": correct});
        let cases = Vec::from_iter(marks.iter().enumerate().map(case));
        let report = json!({"summary": {"median_ms": 1}, "cases": cases});
        SavedReport::parse(&report.to_string()).unwrap()
    };
    let before = [vec![("gone", true), ("a", true)], vec![("b", false); 5]].concat();
    let after = [vec![("b", true); 5], vec![("a", false)]].concat();
    let comparison = Comparison::of(&report(&before), &report(&after));
    assert_eq!((comparison.won.len(), comparison.lost.len(), comparison.unmatched), (5, 1, [1, 0]));
    assert!((comparison.p_value - 14.0 / 64.0).abs() < 1e-9);
}
