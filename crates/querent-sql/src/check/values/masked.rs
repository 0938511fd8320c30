//! A query that works with a masked column gets its result from the masks, not from the data.

use crate::check::Finding;
use crate::check::context::Context;
use crate::syntax::address;

const CODE: &str = "masked-column";

pub(super) fn check(cx: &Context<'_>) {
    let outputs = cx.scopes.iter().flat_map(|it| &it.outputs);
    let shown = Vec::from_iter(outputs.filter_map(|it| it.expr).map(address));
    let mut reported = Vec::new();
    for expr in cx.expressions().filter(|it| !shown.contains(&address(*it))) {
        let Some(origin) = cx.origin(expr).filter(|it| cx.catalog.column(*it).is_masked) else {
            continue;
        };
        if !reported.contains(&origin) {
            reported.push(origin);
            let message = format!(
                "your access policy masks {}, so this result comes from the masks and not from \
                 its real values",
                cx.catalog.name_of(origin)
            );
            cx.report(
                Finding { is_for_the_asker: true, ..Finding::warning(CODE, message) },
                expr,
                None,
            );
        }
    }
}
