use querent_agent::explain::{Explanation, Rejected, accept, unsupported_figures};
use querent_agent::{Note, NoteKind, Value};

use super::{Answered, rows, text};

/// Revenue sums to 3,512,345.06, and orders to 1,759.
fn sales(question: &str) -> Answered {
    let row = |(name, revenue, orders, rate, day): (&str, f64, i64, f64, &str)| {
        vec![text(name), Value::Real(revenue), Value::Integer(orders), Value::Real(rate), text(day)]
    };
    let cells = [
        ("USA", 3_049_210.5, 1_234, 0.45, "2024-03-17 08:30:00"),
        ("Canada", 461_900.0, 513, 0.31, "2024-06-29 00:00:00"),
        ("Area 51 Ltd", 1_234.56, 12, 0.08, "2024-11-23 00:00:00"),
    ];
    let sql = "SELECT * FROM elsewhere WHERE total > 75 AND day < '2025-01-01'";
    Answered::with(
        question,
        sql,
        rows(&["country", "revenue", "orders", "rate", "day"], cells.map(row).to_vec()),
    )
}

#[test]
fn a_figure_is_supported_however_it_is_written() {
    let english = [
        "USA has $3,049,210.50, or 3,049,211, or 3.05M, or 3 million, or over 3,000,000.",
        "It has 1,234 orders: 1.2k, or 1 234, or about 1,200.",
        "The three countries make 3,512,345.06 from 1,759 orders, 586.3 on average.",
        "The rates are 45% and 0.31, and Area 51 Ltd has twelve orders. Area 51 is small.",
        "USA has 86.8% of the revenue. That is 0.87 of it, and 6.6 times as much as Canada.",
        "USA has 721 more orders than Canada, or 141% more, and a rate 14 percentage points higher.",
        "The top two countries have 99.3% of the orders.",
        "USA makes 2,471 for each order.",
        "Orders range from 12-1,234.",
        "The dates run from March 17, 2024 at 08:30 to 2024-11-23, by way of 29 June and 29/06/2024.",
        "Totals over 75 count, up to 31 December 2024, for the 40 stores in Q3.",
    ];
    let others = [
        (
            "Wie hoch ist der Umsatz?",
            "Drei Länder: 1.234,56 €, 3,05 Mio. und rund 460.000, also 86,8 Prozent.",
        ),
        (
            "Quel est le total ?",
            "Le total est de 3\u{202f}512\u{202f}345,06, pour 1 759 commandes, le 17 mars 2024.",
        ),
        ("Сколько всего?", "Всего 3,5 млн, последний заказ 23 ноября 2024 года."),
        ("总额是多少？", "总额约351万，最早是2024年3月17日，共１２３４单。"),
    ];
    for (question, reply) in
        english.map(|it| ("How did our 40 stores do?", it)).into_iter().chain(others)
    {
        assert_eq!(unsupported_figures(reply, &sales(question).reading(), &[]), [""; 0], "{reply}");
    }
}

#[test]
fn an_invented_figure_is_caught() {
    for (reply, figure) in [
        ("USA has 1,243 orders.", "1,243"),
        ("USA has 1.234 orders.", "1.234"),
        ("USA has -1,234 orders.", "1,234"),
        ("Canada has 500k.", "500k"),
        ("Canada has 1e999.", "1e999"),
        ("Canada has 513 million orders.", "513 million"),
        ("Canada has 19% of the revenue.", "19%"),
        ("There are seven countries.", "seven"),
        ("There are twenty-nine countries.", "twenty-nine"),
        ("There are 17 countries.", "17"),
        ("There are 51 countries.", "51"),
        ("It peaked on 2024-03-18.", "2024-03-18"),
        ("It peaked on 17 June.", "17"),
        ("It peaked in 2019.", "2019"),
        ("USA sells twice as much as Area 51 Ltd.", "twice"),
        // True of Canada and Area 51 Ltd, which the sentence is not about.
        ("USA has 501 more orders than Canada.", "501"),
    ] {
        assert_eq!(
            unsupported_figures(reply, &sales("How did we do?").reading(), &[]),
            [figure],
            "{reply}"
        );
    }
}

#[test]
fn a_result_that_was_cut_has_no_sum_and_a_note_may_state_a_figure() {
    let mut answered = sales("How did we do?");
    let reply = "There are 1,759 orders, against a target of 2,500.";
    let notes = [Note::new(NoteKind::Fact, "f", "The target is 2500 orders")];
    assert_eq!(unsupported_figures(reply, &answered.reading(), &[]), ["2,500"]);
    answered.rows.truncated = true;
    assert_eq!(unsupported_figures(reply, &answered.reading(), &notes), ["1,759"]);
}

#[test]
fn a_month_is_named_by_its_name() {
    let months = [140, 100, 125, 170, 90].into_iter().zip(1..);
    let cells =
        months.map(|(sum, month)| vec![text(&format!("2024-0{month}")), Value::Integer(sum)]);
    let answered = Answered::with(
        "Sales by month",
        "SELECT * FROM elsewhere",
        rows(&["month", "sales"], cells.collect()),
    );
    let check = |reply| unsupported_figures(reply, &answered.reading(), &[]);
    assert_eq!(check("Sales rose 25% from February to March 2024."), [""; 0]);
    assert_eq!(check("Sales rose 25% from January to April 2024."), ["25%"]);
}

#[test]
fn a_reply_is_a_summary_and_then_assumptions() {
    let answered = sales("How did we do?");
    let read = |reply: &str| accept(reply, &answered.reading(), &[]);
    let explanation = |summary: &str, assumptions: &[&str]| {
        Ok(Explanation {
            summary: summary.to_owned(),
            assumptions: assumptions.iter().map(|it| (*it).to_owned()).collect(),
        })
    };
    assert_eq!(
        read(
            "<think>maybe 99</think>\n**USA** leads.\u{1b}\nCanada follows.\n\n**Assumptions:**\n9. Tax is included.\n- Refunds are not."
        ),
        explanation("USA leads. Canada follows.", &["Tax is included.", "Refunds are not."])
    );
    assert_eq!(
        read("With 1,234 orders, USA leads. ASSUMPTIONS: None."),
        explanation("With 1,234 orders, USA leads.", &[])
    );
    assert_eq!(
        read("USA has 99 orders.\nAssumptions:\nTax is 19%."),
        Err(Rejected::Unsupported(vec!["99".to_owned(), "19%".to_owned()]))
    );
    let long = read(&format!(
        "{}\nAssumptions:\n{}",
        "USA leads by far. ".repeat(99),
        "Tax is included.\n".repeat(9)
    ))
    .unwrap();
    assert!(long.summary.len() < 710 && long.summary.ends_with("far. …"), "{long:?}");
    assert!(long.assumptions.len() == 5 && long.assumptions[4].ends_with('…'));
}

#[test]
fn what_is_not_prose_is_no_explanation() {
    let answered = sales("How did we do?");
    for reply in [
        "",
        " ...\n",
        "<think>never closed",
        "Assumptions:\nTax is included.",
        "select country from sales",
        "Here it is: SELECT country\nFROM sales",
        "{\"summary\": \"USA leads.\"}",
        "USA leads.\n```sql\nx\n```",
        "Sales:\n| country |\n| --- |",
        &"and so on ".repeat(99),
    ] {
        assert_eq!(
            accept(reply, &answered.reading(), &[]),
            Err(Rejected::NotAnExplanation),
            "{reply}"
        );
    }
}
