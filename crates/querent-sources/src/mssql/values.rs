//! The driver's cells as values.

use jiff::SignedDuration;
use jiff::civil::{self, DateTime};
use querent_sql::Value;
use querent_sql::catalog::Kind;
use tiberius::numeric::Numeric;
use tiberius::time::{DateTime2, DateTimeOffset, Time};
use tiberius::{Column, ColumnData, ColumnType, Row};

use crate::ResultColumn;

/// The driver reads `money` as a double, which tells ten-thousandths apart only below 2^39.
const MOST_EXACT_MONEY: f64 = (1_u64 << 39) as f64;

const YEAR_1: DateTime = civil::datetime(1, 1, 1, 0, 0, 0, 0);
const YEAR_1900: DateTime = civil::datetime(1900, 1, 1, 0, 0, 0, 0);

/// SQL Server gives an expression no name, so it is named for its place.
pub(super) fn column((place, column): (usize, &Column)) -> ResultColumn {
    use ColumnType::*;
    let kind = match column.column_type() {
        Bit | Bitn => Kind::Boolean,
        Int1 | Int2 | Int4 | Int8 | Intn => Kind::Integer,
        Float4 | Float8 | Floatn => Kind::Real,
        Money | Money4 | Decimaln | Numericn => Kind::Decimal,
        Daten => Kind::Date,
        Datetime | Datetime4 | Datetimen | Datetime2 | DatetimeOffsetn => Kind::Timestamp,
        BigChar | BigVarChar | NChar | NVarchar | Text | NText | Guid => Kind::Text,
        BigBinary | BigVarBin | Image | Udt => Kind::Binary,
        Null | Timen | Xml | SSVariant => Kind::Unknown,
    };
    let name = match column.name() {
        "" => format!("column{}", place + 1),
        name => name.to_owned(),
    };
    ResultColumn { name, kind }
}

/// Fails, with the reason, rather than show a value that may be wrong.
pub(super) fn row(row: &Row) -> Result<Vec<Value>, String> {
    let convert = |(place, (described, cell)): (usize, (&Column, _))| {
        value(described.column_type(), cell)
            .map_err(|fault| format!("the column {} {fault}", column((place, described)).name))
    };
    row.cells().enumerate().map(convert).collect()
}

fn value(declared: ColumnType, cell: &ColumnData<'_>) -> Result<Value, &'static str> {
    let is_money = matches!(declared, ColumnType::Money | ColumnType::Money4);
    let dated = |text: Option<String>| text.map(Value::Text).ok_or("holds an impossible date");
    Ok(match cell {
        ColumnData::Bit(Some(truth)) => Value::Boolean(*truth),
        ColumnData::U8(Some(number)) => Value::Integer((*number).into()),
        ColumnData::I16(Some(number)) => Value::Integer((*number).into()),
        ColumnData::I32(Some(number)) => Value::Integer((*number).into()),
        ColumnData::I64(Some(number)) => Value::Integer(*number),
        // Widening would turn 0.1 into 0.10000000149.
        ColumnData::F32(Some(number)) => {
            Value::Real(number.to_string().parse().unwrap_or(f64::from(*number)))
        }
        ColumnData::F64(Some(amount)) if is_money => money(*amount)?,
        ColumnData::F64(Some(number)) => Value::Real(*number),
        ColumnData::Numeric(Some(number)) => Value::Decimal(decimal(*number)),
        ColumnData::String(Some(text)) => Value::Text(text.to_string()),
        ColumnData::Guid(Some(id)) => Value::Text(format!("{id:X}")),
        ColumnData::Xml(Some(xml)) => Value::Text(xml.to_string()),
        ColumnData::Binary(Some(bytes)) => Value::Binary(bytes.to_vec()),
        ColumnData::Date(Some(date)) => {
            let day = after(YEAR_1, date.days().into(), SignedDuration::ZERO);
            dated(day.map(|it| it.date().to_string()))?
        }
        ColumnData::Time(Some(time)) => {
            dated(after(YEAR_1, 0, since_midnight(*time)).map(|it| it.time().to_string()))?
        }
        ColumnData::SmallDateTime(Some(moment)) => {
            let time = SignedDuration::from_mins(moment.seconds_fragments().into());
            dated(after(YEAR_1900, moment.days().into(), time).map(|it| it.to_string()))?
        }
        // It counts in 300ths of a second, which SQL Server rounds to .000, .003 and .007.
        ColumnData::DateTime(Some(moment)) => {
            let milliseconds = (i64::from(moment.seconds_fragments()) * 10 + 1) / 3;
            let time = SignedDuration::from_millis(milliseconds);
            dated(after(YEAR_1900, moment.days().into(), time).map(|it| it.to_string()))?
        }
        ColumnData::DateTime2(Some(moment)) => dated(local(*moment, 0).map(|it| it.to_string()))?,
        ColumnData::DateTimeOffset(Some(moment)) => dated(with_offset(*moment))?,
        _ => Value::Null,
    })
}

fn money(amount: f64) -> Result<Value, &'static str> {
    if amount.abs() < MOST_EXACT_MONEY {
        return Ok(Value::Decimal(format!("{amount:.4}")));
    }
    Err("holds more money than the driver reads exactly. CAST it to decimal(19, 4)")
}

/// The driver's own text ends a whole number in `.0`.
fn decimal(number: Numeric) -> String {
    if number.scale() == 0 { number.value().to_string() } else { number.to_string() }
}

fn since_midnight(time: Time) -> SignedDuration {
    let step = 10_i64.pow(9_u32.saturating_sub(time.scale().into()));
    SignedDuration::from_nanos((time.increments() as i64).saturating_mul(step))
}

fn after(epoch: DateTime, days: i64, time: SignedDuration) -> Option<DateTime> {
    epoch.checked_add(SignedDuration::from_hours(days * 24).checked_add(time)?).ok()
}

fn local(moment: DateTime2, minutes_east: i16) -> Option<DateTime> {
    let time = since_midnight(moment.time()) + SignedDuration::from_mins(minutes_east.into());
    after(YEAR_1, moment.date().days().into(), time)
}

/// The date and time travel in UTC.
fn with_offset(moment: DateTimeOffset) -> Option<String> {
    let clock = local(moment.datetime2(), moment.offset())?;
    let sign = if moment.offset() < 0 { '-' } else { '+' };
    let minutes = moment.offset().unsigned_abs();
    Some(format!("{clock}{sign}{:02}:{:02}", minutes / 60, minutes % 60))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tiberius::time::{self, Date, SmallDateTime};

    use super::*;

    fn shown(cell: ColumnData<'_>) -> Result<String, &'static str> {
        value(ColumnType::SSVariant, &cell).map(|it| it.to_string())
    }

    #[test]
    fn decimals_keep_their_digits_and_their_sign() {
        let nines = 10_i128.pow(38) - 1;
        for (digits, scale, text) in [
            (-5, 2, "-0.05".to_owned()),
            (1250, 2, "12.50".to_owned()),
            (-nines, 0, format!("-{nines}")),
            (nines, 38, format!("0.{nines}")),
        ] {
            assert_eq!(decimal(Numeric::new_with_scale(digits, scale)), text);
        }
    }

    #[test]
    fn dates_reach_both_ends_of_their_range() {
        use ColumnData as Cell;
        let last = DateTime2::new(Date::new(3_652_058), Time::new(863_999_999_999, 7));
        let first = DateTime2::new(Date::new(0), Time::new(12_600, 0));
        for (cell, text) in [
            (Cell::Date(Some(Date::new(0))), "0001-01-01"),
            (Cell::Time(Some(Time::new(453_005, 1))), "12:35:00.5"),
            (Cell::DateTime2(Some(last)), "9999-12-31T23:59:59.9999999"),
            (Cell::DateTime(Some(time::DateTime::new(-53_690, 1))), "1753-01-01T00:00:00.003"),
            (Cell::DateTime(Some(time::DateTime::new(0, 25_919_999))), "1900-01-01T23:59:59.997"),
            (Cell::SmallDateTime(Some(SmallDateTime::new(65_535, 1439))), "2079-06-06T23:59:00"),
            (
                Cell::DateTimeOffset(Some(DateTimeOffset::new(first, -210))),
                "0001-01-01T00:00:00-03:30",
            ),
        ] {
            assert_eq!(shown(cell).unwrap(), text);
        }
        assert_eq!(shown(Cell::Date(Some(Date::new(3_652_059)))), Err("holds an impossible date"));
    }

    #[test]
    fn a_real_gains_no_digits() {
        let cell = ColumnData::F32(Some(0.1));
        assert_eq!(value(ColumnType::Float4, &cell), Ok(Value::Real(0.1)));
    }

    proptest! {
        #[test]
        fn money_is_exact_or_refused(units in -(1_i64 << 54)..1 << 54) {
            let exact = Value::Decimal(decimal(Numeric::new_with_scale(units.into(), 4)));
            let fits = units.abs() < 10_000 << 39;
            prop_assert_eq!(money(units as f64 / 1e4).ok(), fits.then_some(exact));
        }
    }
}
