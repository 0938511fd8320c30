//! Reads the work that a query will take from the rows of `SET SHOWPLAN_ALL`.

use querent_sql::Value;

use crate::Rows;

/// Parts of the names of the steps that read all of their input before they give a row.
const BLOCKING: [&str; 3] = ["Sort", "Aggregate", "Eager Spool"];

/// The rows that pass through the busiest step. The first row describes the whole statement.
pub(super) fn work(plan: &Rows, wanted: Option<usize>) -> Option<f64> {
    let place = |name: &str| plan.columns.iter().position(|it| it.name == name);
    let (rows, runs) = (place("EstimateRows")?, place("EstimateExecutions")?);
    let operator = place("LogicalOp")?;

    let through = |step: &Vec<Value>| Some(step[rows].number()? * step[runs].number()?);
    let busiest = plan.rows.iter().filter_map(through).reduce(f64::max)?;
    let mut operators = plan.rows.iter().filter_map(|step| step[operator].text());
    let blocks = operators.any(|name| BLOCKING.iter().any(|it| name.contains(it)));
    Some(match (wanted, plan.rows.first()?[rows].number()) {
        (Some(wanted), Some(all)) if !blocks && all > wanted as f64 => {
            busiest * wanted as f64 / all
        }
        _ => busiest,
    })
}
