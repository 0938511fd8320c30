//! A follow-up that gets the last answer's query again.

use crate::check::Finding;
use crate::check::context::Context;

pub(super) fn check(cx: &Context<'_>) {
    let superseded = cx.question.and_then(|it| it.background.superseded.as_ref());
    if superseded.is_some_and(|it| it.tree() == cx.query.tree()) {
        let finding = Finding::warning("query-unchanged", "this is the last answer's query again");
        cx.push(finding.hint("change it as the question asks"), None);
    }
}
