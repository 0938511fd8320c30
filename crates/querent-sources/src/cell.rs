//! Cells from an engine's own text, which is the one form in which every type can be read.

use querent_sql::Value;
use querent_sql::catalog::Kind;

/// Text that is not what its kind promises, such as a date of `infinity`, stays as it is.
pub(crate) fn from_text(kind: Kind, text: &str) -> Value {
    let kept = || Value::Text(text.to_owned());
    match kind {
        Kind::Integer => {
            text.parse().map_or_else(|_| Value::Decimal(text.to_owned()), Value::Integer)
        }
        Kind::Real => text.parse().map_or_else(|_| kept(), Value::Real),
        Kind::Decimal => Value::Decimal(text.to_owned()),
        Kind::Boolean => Value::Boolean(matches!(text, "t" | "true")),
        Kind::Timestamp => iso_timestamp(text).map_or_else(kept, Value::Text),
        Kind::Text | Kind::Date | Kind::Binary | Kind::Unknown => kept(),
    }
}

/// `2024-03-09T21:00:00+00:00`, from `2024-03-09 21:00:00+00`.
fn iso_timestamp(text: &str) -> Option<String> {
    let (date, time) = text.split_once(' ')?;
    if date.len() != 10 || time.contains(' ') {
        return None;
    }
    let lacks_minutes = time.rfind(['+', '-']).is_some_and(|sign| time.len() - sign == 3);
    Some([date, "T", time, if lacks_minutes { ":00" } else { "" }].concat())
}
