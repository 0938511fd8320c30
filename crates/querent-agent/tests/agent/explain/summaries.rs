use querent_agent::explain::{Reading, summary, unsupported_figures};
use querent_agent::{Finding, Language, Value, Written};

use super::{Answered, QUESTIONS, cases, rows, text};

#[test]
fn every_case_gets_its_summary_and_passes_the_check_in_every_language() {
    let mut faults = Vec::new();
    for (sql, expected) in cases(include_str!("../../cases/summaries.sql")) {
        let answered = Answered::by_running("What is it?", sql);
        let found = summary(&answered.reading());
        faults.extend((expected != [&found]).then(|| format!("{sql}\n-- {found}")));
        for (_, question) in QUESTIONS {
            let reading = Reading { language: Language::of(question), ..answered.reading() };
            let found = summary(&reading);
            assert_eq!(unsupported_figures(&found, &reading, &[]), [""; 0], "{found}");
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn nothing_is_claimed_about_a_result_that_was_cut() {
    let mut answered =
        Answered::by_running("What is it?", "SELECT status, SUM(total) FROM invoice GROUP BY 1");
    answered.rows.truncated = true;
    assert!(
        summary(&answered.reading())
            .starts_with("The first 2 rows. There are more: raise --max-rows")
    );
    let file = Written { path: "all.csv".into(), rows: 12_000, notes: Vec::new() };
    let reading = Reading { output: Some(&file), ..answered.reading() };
    assert_eq!(summary(&reading), "The first 2 rows. The file has all 12,000 rows.");
    assert_eq!(summary(&Reading { rows: None, ..reading }), "The query was drafted, and not run.");
}

#[test]
fn an_empty_result_has_its_reason() {
    let findings = [Finding::note("empty-result", "no row has id > 9")];
    for (sql, expected) in [
        ("SELECT name FROM customer WHERE id > 9", "No rows: no row has id > 9."),
        ("SELECT COUNT(*) FROM customer WHERE id > 9", "There are 0 customers: no row has id > 9."),
    ] {
        let answered = Answered::by_running("What is it?", sql);
        assert_eq!(summary(&Reading { findings: &findings, ..answered.reading() }), expected);
    }
}

#[test]
fn numbers_take_the_separators_of_the_language_and_years_take_none() {
    let cells = [(2023, "1234567.50"), (2024, "-2000")];
    let cells = cells.map(|(year, sum)| vec![Value::Integer(year), Value::Decimal(sum.to_owned())]);
    let sql = "SELECT year, AVG(total) AS umsatz FROM elsewhere GROUP BY year";
    let answered = Answered::with(
        "Wie ist der Umsatz pro Jahr?",
        sql,
        rows(&["year", "umsatz"], cells.to_vec()),
    );
    assert_eq!(
        summary(&answered.reading()),
        "2 Zeilen. Im Verlauf geht umsatz von 1.234.567,50 (2023) auf -2.000 (2024)."
    );
}

#[test]
fn sums_that_differ_only_by_noise_tie() {
    let cells = [("a", 0.1 + 0.2), ("b", 0.3), ("c", 0.1)]
        .map(|(name, sum)| vec![text(name), Value::Real(sum)]);
    let sql = "SELECT status, SUM(total) AS revenue FROM invoice GROUP BY 1";
    let answered = Answered::with("What is it?", sql, rows(&["status", "revenue"], cells.to_vec()));
    assert_eq!(
        summary(&answered.reading()),
        "3 rows. Among them, revenue is highest for a and b (0.3) and lowest for c (0.1). The rows add up to 0.7."
    );
}
