//! The work that DuckDB's plan predicts: the rows that pass through its operators.

use serde_json::Value as Json;

/// These try every pair of rows, and the plan does not always say how many that is.
const PAIRWISE: [&str; 3] = ["CROSS_PRODUCT", "NESTED_LOOP_JOIN", "BLOCKWISE_NL_JOIN"];
/// These pass rows on as they come, so a limit above them stops them early.
const STREAMING: [&str; 7] = [
    "PROJECTION", "SEQ_SCAN", "TABLE_SCAN", "RANGE", "GENERATE_SERIES", "HASH_JOIN",
    "CROSS_PRODUCT",
];

pub(super) fn work(json: &str, wanted: Option<usize>) -> Option<f64> {
    let plan: Json = serde_json::from_str(json).ok()?;
    Some(measure(plan.get(0)?, wanted.map_or(f64::INFINITY, |it| it as f64)).work)
}

struct Measure {
    rows: f64,
    work: f64,
}

fn measure(operator: &Json, wanted: f64) -> Measure {
    let name = operator["name"].as_str().unwrap_or_default().trim();
    let wanted = match name {
        // The plan does not give a limit's size, and most are small.
        "LIMIT" | "STREAMING_LIMIT" => 0.0,
        _ if STREAMING.contains(&name) => wanted,
        _ => f64::INFINITY,
    };
    let children = operator["children"].as_array().into_iter().flatten();
    // A hash join streams its first input, once it has read all of the second.
    let wanted_of = |at| if name == "HASH_JOIN" && at > 0 { f64::INFINITY } else { wanted };
    let inputs: Vec<Measure> =
        children.zip(0..).map(|(it, at)| measure(it, wanted_of(at))).collect();
    let stated =
        operator["extra_info"]["Estimated Cardinality"].as_str().and_then(|it| it.parse().ok());
    let taken_in = match PAIRWISE.contains(&name) {
        true => inputs.iter().map(|it| it.rows).product(),
        false => inputs.iter().map(|it| it.rows).fold(0.0, f64::max),
    };
    let rows = stated.unwrap_or(if name == "UNGROUPED_AGGREGATE" { 1.0 } else { taken_in });
    let own_work = rows.max(taken_in).min(wanted);
    Measure {
        rows: rows.min(wanted),
        work: inputs.iter().map(|it| it.work).fold(own_work, f64::max),
    }
}
