//! A LIMIT that cuts through rows that sort the same, so that chance picks among them.

use super::first_rows;
use crate::check::context::Context;
use crate::check::{Finding, PROBE_ROWS, Severity};
use crate::words;

const CODE: &str = "tie-at-limit";

pub(super) fn check(cx: &Context<'_>) {
    for (scope, skipped, kept) in first_rows::limited(cx) {
        let keys = scope.sort_keys().len();
        let last = skipped.saturating_add(kept) - 1;
        let Some([edge, beyond @ ..]) = first_rows::around(cx, CODE, scope, last, PROBE_ROWS)
        else {
            continue;
        };
        let tied: Vec<_> = beyond.iter().take_while(|row| row[..keys] == edge[..keys]).collect();
        if edge[0].is_null() || tied.iter().all(|row| *row == edge) {
            continue;
        }
        let at_least = if tied.len() == PROBE_ROWS - 1 { "at least " } else { "" };
        let message = format!(
            "the last row kept ties with {at_least}{} left out: {} is {} for each",
            words::counted(tied.len() as u64, "row"),
            cx.quote(cx.meaning(&scope.sort_keys()[0].expr)),
            words::shortened(&edge[0].to_string(), 40),
        );
        let hint = "keep all that tie, with RANK() or a comparison with the extreme, or add a sort key that decides";
        // Two leaders with one count are both right answers. When a crowd shares one stored value,
        // the order says nothing.
        let is_crowd =
            tied.len() == PROBE_ROWS - 1 && cx.origin(&scope.sort_keys()[0].expr).is_some();
        let severity = if is_crowd { Severity::Warning } else { Severity::Note };
        let finding =
            Finding { is_for_the_asker: true, ..Finding::new(severity, CODE, message).hint(hint) };
        cx.report(finding, &scope.sort_keys()[0].expr, None);
    }
}
