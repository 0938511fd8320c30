//! A report as Markdown. Everything in it goes through a table's cell or a list's item, as text.

use querent_eval::report::{Outcome, Report, Summary, Swing, Tally};
use serde_json::json;

use super::{interval, lines, lower, out_of, percent, plain, sql_line};
use crate::output::rows::{self, markdown_text};

pub fn markdown(report: &Report) -> String {
    let summary = &report.summary;
    let mut text = format!("# Evaluation of {}\n\n", report.created_at.strftime("%F %T UTC"));
    text.extend(lines(summary).iter().map(|it| format!("- {}\n", markdown_text(it))));
    let setup = json!(report.setup);
    let settings = setup.as_object().into_iter().flatten().filter(|it| !it.1.is_null());
    let settings = settings.map(|(name, value)| [name.replace('_', " "), plain(value)]);
    text += &section("Setup", ["Setting", "Value"], settings);
    text += &accuracies(summary);
    text += &swings(summary);
    text +=
        &section("Tables, tools, summaries and spending", ["Measure", "Value"], measures(summary));
    let lessons = summary.playbook.iter().flat_map(|it| &it.lessons).map(|it| {
        let state = if it.retired { "retired" } else { "in use" };
        [it.text.clone(), it.helped.to_string(), it.harmed.to_string(), state.to_owned()]
    });
    text += &section("Lessons", ["Lesson", "Helped", "Harmed", "State"], lessons);
    let misses = report.cases.iter().filter(|it| !it.correct).map(miss);
    text + &section("Wrong answers", ["Id", "Question", "Query", "Right query", "Fault"], misses)
}

/// Nothing, if it has no rows.
fn section<const WIDTH: usize>(
    title: &str,
    names: [&str; WIDTH],
    rows: impl IntoIterator<Item = [String; WIDTH]>,
) -> String {
    let table = rows::of_texts(names, rows.into_iter());
    match table.rows.is_empty() {
        true => String::new(),
        false => format!("\n## {title}\n\n{}", rows::markdown(&table)),
    }
}

fn accuracies(summary: &Summary) -> String {
    let table = |title: &str, tallies: Vec<(String, Tally)>| {
        let tallies = tallies.into_iter().filter(|it| it.1.total > 0);
        let rows =
            tallies.map(|(name, it)| [name, out_of(&it), percent(it.accuracy), interval(&it)]);
        section(title, ["Answers", "Right", "Share", "95% interval"], rows)
    };
    let named = |(name, tally): (&str, Tally)| (name.to_owned(), tally);
    let whole = [
        ("strictly", summary.strictly),
        ("with extra columns", summary.with_extra_columns),
        ("by the best attempt", summary.best_candidate),
    ];
    let playbook = summary.playbook.iter().flat_map(|it| {
        [("before learning", it.before_learning), ("of the learn split", it.learning)]
    });
    let memory = &summary.memory;
    let citing = memory.citing.iter().map(|(kind, it)| (format!("citing: {}", lower(kind)), *it));
    let others = [("verified", memory.verified), ("citing nothing", memory.citing_nothing)];
    let levels = summary.by_confidence.iter().rev().map(|(level, it)| (lower(level), *it));
    [
        table("Accuracy", whole.into_iter().chain(playbook).map(named).collect()),
        table("By difficulty", summary.by_difficulty.clone().into_iter().collect()),
        table("By confidence", levels.collect()),
        table("By the order of tools", summary.tools.by_order.clone().into_iter().collect()),
        table("By what was remembered", citing.chain(others.map(named)).collect()),
    ]
    .concat()
}

fn swings(summary: &Summary) -> String {
    let ids = |ids: &[serde_json::Value]| match ids.len() {
        0 => "0".to_owned(),
        count => format!("{count}: {}", Vec::from_iter(ids.iter().map(plain)).join(", ")),
    };
    let learning = summary.playbook.as_ref().map(|it| ("learning", &it.effect));
    let steps = [("mends", &summary.mends), ("further drafts", &summary.repair)];
    let row = |(name, it): (&str, &Swing)| [name.to_owned(), ids(&it.won), ids(&it.lost)];
    section("Won and lost", ["By", "Won", "Lost"], steps.into_iter().chain(learning).map(row))
}

fn measures(summary: &Summary) -> Vec<[String; 2]> {
    let Summary { tables, tools, explanations, latency_ms: times, .. } = summary;
    let (usage, cost) = (summary.usage.usage, summary.usage.cost);
    let judged = explanations.by_judge.as_ref().map_or("not judged".to_owned(), out_of);
    let measures = [
        ("Needed tables that were shown", format!("{} of {}", tables.shown, tables.needed)),
        ("Needed tables that were used", format!("{} of {}", tables.used, tables.needed)),
        ("Tool calls", format!("{}, of which {} failed", tools.calls, tools.failed_calls)),
        ("Answers that went past a tool's limit", tools.past_a_limit.to_string()),
        ("Summaries whose figures hold", out_of(&explanations.by_program)),
        ("Summaries by the model that were replaced", explanations.replaced.to_string()),
        ("Summaries that the judge found faithful", judged),
        ("Model calls", usage.model_calls.to_string()),
        (
            "Input tokens",
            format!("{}, of which {} cached", usage.input_tokens, usage.cached_input_tokens),
        ),
        ("Output tokens", usage.output_tokens.to_string()),
        ("Cost", cost.map_or("unknown".to_owned(), |it| format!("{it:.4}"))),
        ("Median time", format!("{:.0} ms", times.median)),
        ("90th percentile", format!("{:.0} ms", times.p90)),
        ("Longest", format!("{:.0} ms", times.longest)),
    ];
    measures.map(|(name, value)| [name.to_owned(), value]).into()
}

fn miss(case: &Outcome) -> [String; 5] {
    let fault = match (&case.gold_error, &case.message) {
        (Some(error), _) => format!("the right query failed: {error}"),
        (None, Some(message)) => message.clone(),
        (None, None) if case.gold_sql.is_none() => "the data cannot answer it".to_owned(),
        (None, None) if case.correct_with_extra_columns => "extra columns".to_owned(),
        (None, None) => format!("another result, with {} confidence", lower(case.confidence)),
    };
    let [given, right] = [&case.sql, &case.gold_sql].map(|it| sql_line(it.as_deref()));
    [plain(&case.id), case.question.clone(), given, right, fault]
}
