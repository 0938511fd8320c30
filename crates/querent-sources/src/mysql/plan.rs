//! The work that EXPLAIN predicts. It has one step for each table, in the order of their joining.

use querent_sql::Value;

use crate::Rows;

pub(super) fn work(plan: &Rows) -> Option<f64> {
    let place = |name: &str| plan.columns.iter().position(|it| it.name.eq_ignore_ascii_case(name));
    let (id, role, rows, remarks) =
        (place("id")?, place("select_type")?, place("rows")?, place("extra")?);
    let number = |cell: &Value| cell.to_string().parse::<f64>().ok();
    let (mut work, mut outermost_rows) = (0.0, None);
    for select in plan.rows.chunk_by(|one, other| one[id] == other[id]) {
        let is_repeated = select[0][role].to_string().starts_with("DEPENDENT");
        let mut passing: f64 = outermost_rows.filter(|_| is_repeated).unwrap_or(1.0);
        for step in select {
            let (read, remarks) = (number(&step[rows]).unwrap_or(1.0), step[remarks].to_string());
            let kept = place("filtered").and_then(|at| number(&step[at])).unwrap_or(100.0) / 100.0;
            if remarks.contains("Using where")
                && (remarks.contains("hash") || remarks.contains("BNLH"))
            {
                (work, passing) = (work + passing + read, passing.max(read));
            } else {
                (work, passing) = (work + passing * read, (passing * read * kept).max(1.0));
            }
        }
        outermost_rows.get_or_insert(passing);
    }
    Some(work)
}
