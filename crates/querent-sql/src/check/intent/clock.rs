//! A query that reads the engine's clock, where "now" means another moment or time zone.

use sqlparser::ast::Expr;

use crate::check::Finding;
use crate::check::context::Context;
use crate::{Dialect, syntax};

pub(super) fn check(cx: &Context<'_>) {
    let Some(now) = cx.clock else { return };
    let (day, moment) = (now.date().to_string(), now.strftime("%Y-%m-%d %H:%M:%S").to_string());
    let typed = |kind: &str, text: &str| match cx.dialect {
        Dialect::Sqlite => format!("'{text}'"),
        Dialect::Mssql => format!("CAST('{text}' AS DATETIME2)"),
        _ => format!("{kind} '{text}'"),
    };
    let mut readings: Vec<(&Expr, String)> = Vec::new();
    for expr in cx.expressions() {
        let Some(call) = syntax::call(expr) else { continue };
        match call.name.as_str() {
            "current_date" | "curdate" | "today" => readings.push((expr, typed("DATE", &day))),
            "current_timestamp" | "now" | "getdate" | "sysdatetime" | "localtimestamp" => {
                readings.push((expr, typed("TIMESTAMP", &moment)))
            }
            "date" | "datetime" | "strftime" | "julianday" | "unixepoch" | "time"
                if cx.dialect == Dialect::Sqlite =>
            {
                let says = |it: &Expr, word: &str| {
                    cx.literal(it).is_some_and(|it| it.text().eq_ignore_ascii_case(word))
                };
                if let Some(now) = call.arguments.iter().find(|it| says(it, "now")) {
                    readings.push((now, format!("'{moment}'")));
                    // The moment is local already.
                    readings.extend(
                        call.arguments
                            .iter()
                            .filter(|it| says(it, "localtime"))
                            .map(|it| (*it, "'+0 days'".to_owned())),
                    );
                }
            }
            _ => {}
        }
    }
    if let Some((first, _)) = readings.first() {
        let finding = Finding::note(
            "clock",
            format!("the query reads the database's clock, but now is {moment} here"),
        );
        let mend = readings.iter().try_fold(cx.mend(), |mend, (expr, sql)| mend.replace(expr, sql));
        cx.report(finding.hint("write that moment out"), *first, mend);
    }
}
