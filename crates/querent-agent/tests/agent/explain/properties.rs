use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};
use querent_agent::explain::{Reading, accept, digest, summary, unsupported_figures};
use querent_agent::{Language, Value};

use super::{Answered, QUESTIONS, rows, text};

const BREAKDOWN: &str =
    "SELECT status, SUM(total) AS revenue, COUNT(*) AS orders FROM invoice GROUP BY status";

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    }
}

fn label() -> impl Strategy<Value = Value> {
    prop_oneof![
        4 => "([A-Z][a-z]{0,6}|[0-9]{1,4}|twelve|million|5%|é|一|[ .,:/\n-]){1,5}".prop_map(Value::Text),
        1 => "(Lot 12,345 |x){4,9}".prop_map(Value::Text),
        1 => (0..3000_i64).prop_map(Value::Integer),
        1 => prop::collection::vec(any::<u8>(), 0..40).prop_map(Value::Binary),
        1 => select(vec![Value::Null, Value::Boolean(true), Value::Real(f64::INFINITY), Value::Real(1.0 / 3.0)]),
    ]
}

fn number() -> impl Strategy<Value = Value> {
    prop_oneof![
        4 => (0..4_i64).prop_map(Value::Integer),
        4 => (-999..9_999_999_i64).prop_map(|it| Value::Real(it as f64 / 100.0)),
        2 => (-9.0..9.0, -9..9).prop_map(|(digits, power): (f64, i32)| Value::Real(digits * 10_f64.powi(power))),
        2 => "-?[1-9][0-9]{0,9}\\.[0-9]{1,18}".prop_map(Value::Decimal),
        1 => prop_oneof![Just(Value::Null), any::<i64>().prop_map(Value::Integer), any::<f64>().prop_map(Value::Real)],
    ]
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn the_programs_own_summary_passes_the_check(
        cells in prop::collection::vec((label(), number(), number()), 0..16),
        shape in 0..6_usize,
        language in any::<Index>(),
        truncated in prop::bool::weighted(0.05),
    ) {
        let (sql, names) = [
            (BREAKDOWN, &["status", "revenue", "orders"][..]),
            ("SELECT strftime('%Y-%m', issued_at) AS month, SUM(total) AS sum FROM invoice GROUP BY month", &["month", "sum"]),
            ("SELECT * FROM elsewhere", &["line_2", "q3 sales"]),
            ("SELECT * FROM elsewhere", &["name", "owner_id", "year"]),
            ("SELECT name FROM customer", &["name"]),
            ("SELECT AVG(total) FROM invoice", &["AVG(total)"]),
        ][shape];
        let row = |(at, (label, one, other)): (usize, (Value, Value, Value))| match shape {
            1 => vec![text(&format!("{}-{:02}", 2023 + at / 12, 1 + at % 12)), one],
            5 => vec![one],
            _ => [label, one, other][..names.len()].to_vec(),
        };
        let cells = cells.into_iter().enumerate().map(row).take(if shape == 5 { 1 } else { 16 });
        let mut answered = Answered::with("What is it?", sql, rows(names, cells.collect()));
        answered.rows.truncated = truncated;
        let reading = Reading { language: Language::of(language.get(&QUESTIONS).1), ..answered.reading() };
        let summary = summary(&reading);
        prop_assert_eq!(unsupported_figures(&summary, &reading, &[]), [""; 0], "{}", summary);
        prop_assert!(!summary.contains(char::is_control) && digest(&answered.rows).chars().count() <= 3_000);
    }

    #[test]
    fn whatever_a_model_writes_is_shown_on_one_line_or_not_at_all(
        pieces in prop::collection::vec("[0-9]{1,3}|9{30}|[ .,:/'%’–。\n-]|e9|t|İ|万|２|twenty|one|million|top |Assumptions:|paid|March", 0..16),
    ) {
        let reply = pieces.concat();
        let answered = Answered::with("What is it?", BREAKDOWN, rows(&["status", "revenue"], vec![vec![text("paid"), Value::Integer(0)], vec![text(&reply), Value::Null]]));
        let reading = Reading { language: Language::of(&reply), ..answered.reading() };
        if let Ok(explanation) = accept(&reply, &reading, &[]) {
            prop_assert!(!explanation.summary.is_empty() && !explanation.summary.contains('\n'));
        }
    }
}

/// Each invented figure is drawn from the range of the true ones, which is the hardest case.
#[test]
fn an_invented_figure_seldom_passes_on_fifty_rows() {
    const RESULTS: u32 = 400;
    const KINDS: [(&str, &str); 7] = [
        ("amount", "A made #."),
        ("whole amount", "A made #."),
        ("round amount", "A made about #."),
        ("count", "A had # orders."),
        ("share", "A has # of the revenue."),
        ("change", "B made # less than A."),
        ("ratio", "A made # times as much as B."),
    ];
    let passed: [Cell<u32>; 7] = Default::default();
    let cells = prop::collection::vec((4.0..11.0_f64, 1..1000_i64), 50);
    let strategy = (cells, any::<[Index; 2]>(), 4.0..11.0_f64, 1..1000_i64, 0.1..1.0_f64);
    let property =
        |(mut cells, picks, power, count, part): (Vec<(f64, i64)>, [Index; 2], f64, i64, f64)| {
            cells.iter_mut().for_each(|it| it.0 = (it.0.exp() * 100.0).round() / 100.0);
            cells.sort_by(|one, other| other.0.total_cmp(&one.0));
            let name = |at: usize| {
                format!(
                    "Shop{}{}",
                    char::from(b'a' + at as u8 / 10),
                    char::from(b'a' + at as u8 % 10)
                )
            };
            let row = |(at, cell): (usize, &(f64, i64))| {
                vec![text(&name(at)), Value::Real(cell.0), Value::Integer(cell.1)]
            };
            let result =
                rows(&["status", "revenue", "orders"], cells.iter().enumerate().map(row).collect());
            let answered = Answered::with("How did the shops do?", BREAKDOWN, result);
            let (first, second) = (picks[0].index(25), 25 + picks[1].index(25));
            let passing = |amount: f64, count: i64, share: f64, change: f64, ratio: f64| {
                let (one, other) = (name(first), name(second));
                let unit = 10_f64.powf(amount.log10().floor() - 1.0);
                let figures = [
                    format!("{amount:.2}"),
                    format!("{amount:.0}"),
                    format!("{:.0}", (amount / unit).round() * unit),
                    count.to_string(),
                    format!("{share:.1}%"),
                    format!("{change:.0}%"),
                    format!("{ratio:.1}"),
                ];
                let sentence = |(kind, figure): (&(&str, &str), &String)| {
                    kind.1.replace('A', &one).replace('B', &other).replace('#', figure)
                };
                let text = KINDS.iter().zip(&figures).map(sentence).collect::<Vec<_>>().join(" ");
                let caught = unsupported_figures(&text, &answered.reading(), &[]);
                figures.map(|it| !caught.contains(&it))
            };
            let (high, low) = (cells[first].0, cells[second].0);
            let share = 100.0 * high / cells.iter().map(|it| it.0).sum::<f64>();
            let truths =
                passing(high, cells[first].1, share, 100.0 * (1.0 - low / high), high / low);
            prop_assert_eq!(truths, [true; 7]);
            let inventions = passing(power.exp(), count, 15.0 * part, 100.0 * part, 20.0 * part);
            for (passed, passes) in passed.iter().zip(inventions) {
                passed.set(passed.get() + u32::from(passes));
            }
            Ok(())
        };
    TestRunner::new(config(RESULTS)).run(&strategy, property).unwrap();
    let rates = passed.map(|it| 100.0 * f64::from(it.get()) / f64::from(RESULTS));
    let overall = rates.iter().sum::<f64>() / rates.len() as f64;
    let report = format!(
        "{overall:.1}% passed: {:?}",
        KINDS.iter().map(|it| it.0).zip(rates).collect::<Vec<_>>()
    );
    println!("{report}");
    assert!(overall < 7.0 && rates.iter().all(|it| *it < 15.0), "{report}");
}
