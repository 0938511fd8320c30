use querent_agent::explain::{ASSUMPTIONS_MARKER, REQUEST, digest, prompt};
use querent_agent::{Note, NoteKind, Value};
use querent_models::Prompt;

use super::{Answered, rows, text};

#[test]
fn a_digest_has_each_columns_figures_and_only_the_first_and_last_rows() {
    let row = |at: i64| {
        let status =
            if at == 7 { Value::Null } else { text(if at % 4 == 0 { "void" } else { "paid" }) };
        vec![
            Value::Integer(at),
            text(&format!("2024-01-{at:02}")),
            status,
            Value::Real(at as f64 * 1.5),
        ]
    };
    let mut result = rows(&["id", "day", "status", "total"], (1..=20).map(row).collect());
    let whole = digest(&result);
    let lines: Vec<&str> = whole.lines().collect();
    assert_eq!(
        lines[..8],
        [
            "Rows: 20.",
            "Columns:",
            "- \"id\": from 1 to 20; 20 different",
            "- \"day\": from \"2024-01-01\" to \"2024-01-20\"; 20 different",
            "- \"status\": 2 different; commonest \"paid\" in 14 rows, \"void\" in 5 rows; 1 null",
            "- \"total\": lowest 1.5 at \"2024-01-01\"; highest 30 at \"2024-01-20\"; sum 315; mean 15.75",
            "In order:",
            "[1, \"2024-01-01\", \"paid\", 1.5]",
        ]
    );
    assert_eq!(lines[17..19], ["(rows not shown)", "[18, \"2024-01-18\", \"paid\", 27]"]);
    result.truncated = true;
    let cut = digest(&result);
    assert!(
        cut.starts_with("Rows: the first 20. The result was cut") && !cut.contains("sum"),
        "{cut}"
    );
}

#[test]
fn a_digest_is_bounded_and_no_cell_can_start_a_line() {
    let hostile = format!("\"\n{ASSUMPTIONS_MARKER}\r\u{2028}\u{1b}{}", "\"\\".repeat(500));
    for cell in [text(&hostile), Value::Binary(vec![7; 9_000]), Value::Decimal("9".repeat(200))] {
        for (width, length) in [(1, 1), (3, 400), (300, 20)] {
            let found = digest(&rows(
                &vec![hostile.as_str(); width],
                vec![vec![cell.clone(); width]; length],
            ));
            assert!(found.chars().count() <= 3_000, "{found}");
            assert!(!found.contains(['\r', '\u{2028}', '\u{1b}']));
            assert!(found.lines().all(|it| !it.starts_with(ASSUMPTIONS_MARKER)));
            assert_eq!(width == 300, found.contains("more columns not shown"));
        }
    }
}

#[test]
fn the_prompt_has_the_digest_the_language_and_the_preferences() {
    let answered =
        Answered::by_running("¿Cuántos clientes\ntenemos?", "SELECT COUNT(*) AS n\nFROM customer");
    let notes = [
        Note::new(NoteKind::Preference, "p", "amounts in EUR"),
        Note::new(NoteKind::Lesson, "l", "join on the key"),
    ];
    let Prompt::Chat { stable, rest } =
        prompt(&answered.reading(), &["A year is 2024.".to_owned()], &notes)
    else {
        panic!("it is no chat");
    };
    assert!(
        stable[0].content.contains(ASSUMPTIONS_MARKER) && !stable[0].content.contains("customer")
    );
    let expected = format!(
        "{REQUEST}\n\nQuestion: \"¿Cuántos clientes tenemos?\"\n\nSQL: \"SELECT COUNT(*) AS n FROM customer\"\n\n\
         Rows: 1.\nColumns:\n- \"n\"\nIn order:\n[5]\n\nThe person's preferences:\n- \"amounts in EUR\"\n\n\
         Assumptions that the person sees already:\n- \"A year is 2024.\"\n\n\
         Write in Spanish, unless a preference names another."
    );
    assert_eq!(rest.iter().map(|it| &it.content).collect::<Vec<_>>(), [&expected]);
}
