//! A column's values as an Arrow array of the type that its survey chose.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::types::{
    Date32Type, Decimal128Type, Decimal256Type, DecimalType, Float64Type, Int64Type,
    TimestampMicrosecondType, TimestampNanosecondType,
};
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, BinaryArray, BooleanArray, PrimitiveArray, StringArray,
};
use arrow_cast::parse::parse_decimal;
use arrow_schema::{ArrowError, DataType, TimeUnit};
use querent_sql::Value;

use crate::export::cells::{Moment, bytea, exact_text};

pub(super) fn array(data_type: &DataType, values: &[Value]) -> Result<ArrayRef, ArrowError> {
    let since_1970 = |value: &Value| Some(Moment::of(value.text()?)?.since_1970());
    match *data_type {
        DataType::Boolean => Ok(Arc::new(collect::<BooleanArray, _>(values, boolean)?)),
        DataType::Int64 => {
            primitive::<Int64Type>(data_type, values, |it| it.integer()?.try_into().ok())
        }
        DataType::Float64 => primitive::<Float64Type>(data_type, values, Value::number),
        DataType::Decimal128(_, scale) => decimal::<Decimal128Type>(data_type, values, scale),
        DataType::Decimal256(_, scale) => decimal::<Decimal256Type>(data_type, values, scale),
        DataType::Date32 => primitive::<Date32Type>(data_type, values, |it| {
            (since_1970(it)?.as_hours() / 24).try_into().ok()
        }),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            primitive::<TimestampNanosecondType>(data_type, values, |it| {
                since_1970(it)?.as_nanos().try_into().ok()
            })
        }
        DataType::Timestamp(..) => primitive::<TimestampMicrosecondType>(data_type, values, |it| {
            since_1970(it)?.as_micros().try_into().ok()
        }),
        DataType::Binary => Ok(Arc::new(collect::<BinaryArray, _>(values, bytes)?)),
        _ => Ok(Arc::new(collect::<StringArray, _>(values, |it| Some(exact_text(it)))?)),
    }
}

/// A value that does not convert is an error, never a NULL.
fn collect<'a, Array: FromIterator<Option<T>>, T>(
    values: &'a [Value],
    convert: impl Fn(&'a Value) -> Option<T>,
) -> Result<Array, ArrowError> {
    let cell = |value: &'a Value| match value {
        Value::Null => Some(None),
        value => convert(value).map(Some),
    };
    let cells: Option<Vec<_>> = values.iter().map(cell).collect();
    let misfit = || ArrowError::CastError("a value does not fit its column's type".to_owned());
    cells.map(Array::from_iter).ok_or_else(misfit)
}

fn primitive<T: ArrowPrimitiveType>(
    data_type: &DataType,
    values: &[Value],
    convert: impl Fn(&Value) -> Option<T::Native>,
) -> Result<ArrayRef, ArrowError> {
    let array: PrimitiveArray<T> = collect(values, convert)?;
    Ok(Arc::new(array.with_data_type(data_type.clone())))
}

fn decimal<T: DecimalType>(
    data_type: &DataType,
    values: &[Value],
    scale: i8,
) -> Result<ArrayRef, ArrowError> {
    let parse =
        |value: &Value| parse_decimal::<T>(&exact_text(value), T::MAX_PRECISION, scale).ok();
    primitive::<T>(data_type, values, parse)
}

fn boolean(value: &Value) -> Option<bool> {
    match value {
        Value::Boolean(truth) => Some(*truth),
        _ => None,
    }
}

fn bytes(value: &Value) -> Option<Cow<'_, [u8]>> {
    match value {
        Value::Binary(bytes) => Some(bytes.into()),
        other => bytea(other.text()?).map(Into::into),
    }
}
