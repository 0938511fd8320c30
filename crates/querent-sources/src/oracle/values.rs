//! The driver's cells as values.

use oracledb::{
    DB_TYPE_BINARY_DOUBLE, DB_TYPE_BINARY_FLOAT, DB_TYPE_BINARY_INTEGER, DB_TYPE_BOOLEAN,
    DB_TYPE_INTERVAL_DS, DB_TYPE_INTERVAL_YM, DB_TYPE_JSON, DB_TYPE_NUMBER, DB_TYPE_OBJECT,
    DB_TYPE_TIMESTAMP_LTZ, DB_TYPE_VECTOR, DbCollection, DbObject, Error, FromDbValue, Metadata,
    OracleNumber, Row,
};
use querent_sql::catalog::Kind;
use querent_sql::{Dialect, Value};

use super::text;
use crate::ResultColumn;

pub(super) fn column(described: &Metadata) -> ResultColumn {
    let kind = match described.db_type() {
        DB_TYPE_NUMBER if described.precision() > 0 && (-84..=0).contains(&described.scale()) => {
            Kind::Integer
        }
        DB_TYPE_NUMBER => Kind::Decimal,
        DB_TYPE_BINARY_INTEGER => Kind::Integer,
        DB_TYPE_BINARY_FLOAT | DB_TYPE_BINARY_DOUBLE => Kind::Real,
        DB_TYPE_BOOLEAN => Kind::Boolean,
        other if other.is_date_type() => Kind::Timestamp,
        other if other.is_binary_type() => Kind::Binary,
        other if other.is_string_type() => Kind::Text,
        _ => Kind::Unknown,
    };
    ResultColumn { name: described.name().to_owned(), kind }
}

/// `zone` is the one in which timestamps with a local time zone come.
pub(super) fn row(row: &mut Row, columns: &[Metadata], zone: &str) -> Result<Vec<Value>, Error> {
    let convert = |(place, described)| value(Slot::Cell(row, place), described, zone);
    columns.iter().enumerate().map(convert).collect()
}

/// Where the driver holds a value, which it gives up only as a type that the caller names.
enum Slot<'a> {
    Cell(&'a mut Row, usize),
    Attribute(&'a mut DbObject, usize),
    Elements(DbCollection),
}

impl Slot<'_> {
    fn read<T: for<'a> FromDbValue<'a>>(
        self,
        convert: impl Fn(T) -> Value,
    ) -> Result<Value, Error> {
        self.try_read(|held| Ok(convert(held)))
    }

    fn try_read<T: for<'a> FromDbValue<'a>>(
        self,
        convert: impl Fn(T) -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let or_null = |held: Option<T>| held.map_or(Ok(Value::Null), &convert);
        match self {
            Self::Cell(row, place) => or_null(row.take(place)?),
            Self::Attribute(object, place) => or_null(object.take(place)?),
            Self::Elements(collection) => {
                let described = collection.object_type().clone();
                let elements = Vec::<Option<T>>::try_from(collection)?.into_iter().map(or_null);
                let parts = elements.zip(described.element_metadata().into_iter().cycle());
                constructor(described.name(), parts)
            }
        }
    }
}

fn value(slot: Slot<'_>, described: &Metadata, zone: &str) -> Result<Value, Error> {
    match described.db_type() {
        DB_TYPE_NUMBER | DB_TYPE_BINARY_INTEGER => slot.read(number),
        // Widening would turn 0.1 into 0.10000000149.
        DB_TYPE_BINARY_FLOAT => {
            slot.read(|it: f32| Value::Real(it.to_string().parse().unwrap_or(it.into())))
        }
        DB_TYPE_BINARY_DOUBLE => slot.read(Value::Real),
        DB_TYPE_BOOLEAN => slot.read(Value::Boolean),
        DB_TYPE_TIMESTAMP_LTZ => slot.read(|it| Value::Text(text::local_timestamp(&it, zone))),
        DB_TYPE_INTERVAL_DS => slot.read(|it| Value::Text(text::days(&it))),
        DB_TYPE_INTERVAL_YM => slot.read(|it| Value::Text(text::months(&it))),
        DB_TYPE_JSON => slot.read(|it| Value::Text(text::json(&it))),
        DB_TYPE_VECTOR => slot.read(|it| Value::Text(text::vector(&it))),
        DB_TYPE_OBJECT => {
            match described.object_type()?.as_ref().and_then(|it| it.element_metadata()) {
                Some(element) => slot.try_read(|it| value(Slot::Elements(it), element, zone)),
                None => slot.try_read(|it| object(it, zone)),
            }
        }
        other if other.is_date_type() => slot.read(|it| Value::Text(text::timestamp(&it))),
        other if other.is_binary_type() => slot.read(Value::Binary),
        _ => slot.read(Value::Text),
    }
}

fn number(number: OracleNumber) -> Value {
    let digits = number.to_string();
    digits.parse().map_or(Value::Decimal(digits), Value::Integer)
}

fn object(mut object: DbObject, zone: &str) -> Result<Value, Error> {
    let described = object.object_type().clone();
    let parts = described.attributes().iter().enumerate().map(|(place, attribute)| {
        (value(Slot::Attribute(&mut object, place), attribute, zone), attribute)
    });
    constructor(described.name(), parts)
}

/// An object or a collection as SQL writes it, such as `POINT(1, 2, 'home')`.
fn constructor<'a>(
    name: &str,
    parts: impl Iterator<Item = (Result<Value, Error>, &'a Metadata)>,
) -> Result<Value, Error> {
    let written = parts.map(|(part, described)| match part? {
        Value::Text(text) if described.db_type() != DB_TYPE_OBJECT => {
            Ok(Dialect::Oracle.text_literal(&text))
        }
        other => Ok(other.to_string()),
    });
    let arguments = written.collect::<Result<Vec<_>, Error>>()?.join(", ");
    Ok(Value::Text(format!("{name}({arguments})")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_an_integer_only_when_it_is_whole_and_fits() {
        let read = |digits: &str| number(digits.parse().unwrap());
        assert_eq!(read("0"), Value::Integer(0));
        assert_eq!(read("1200.00"), Value::Integer(1200));
        assert_eq!(read("-9223372036854775808"), Value::Integer(i64::MIN));
        for digits in ["9223372036854775808", "-0.05", "12345678901234567890.123456789012345678"] {
            assert_eq!(read(digits), Value::Decimal(digits.to_owned()));
        }
    }
}
