//! Learns the narrowest type that holds every value of a column exactly.

use arrow_schema::{DataType, TimeUnit};
use querent_sql::Value;
use querent_sql::catalog::Kind;

use crate::export::cells::{Digits, Moment, bytea};

/// A double holds every integer up to this.
const MOST_EXACT_IN_DOUBLE: u64 = 1 << 53;
const DECIMAL_128_DIGITS: u8 = 38;
const DECIMAL_256_DIGITS: u8 = 76;

const AS_TEXT: &str = "the values are text, because no other Parquet type holds them all exactly";
const IN_UTC: &str = "times are the same instants in UTC, because Parquet keeps no offsets";

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Boolean,
    Integer,
    Real,
    Decimal,
    Date,
    LocalTime,
    Instant,
    Binary,
    Text,
    /// Written as text for want of anything better.
    Misfit,
}

#[derive(Default)]
pub(super) struct Survey {
    kind: Kind,
    /// Absent while every value is NULL.
    class: Option<Class>,
    largest_integer: u64,
    whole_digits: usize,
    places: usize,
    has_nanoseconds: bool,
    is_beyond_nanosecond_range: bool,
    has_offsets: bool,
}

impl Survey {
    pub fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn see(&mut self, value: &Value) {
        let class = match value {
            Value::Null => return,
            Value::Boolean(_) => Class::Boolean,
            Value::Integer(number) => {
                self.largest_integer = self.largest_integer.max(number.unsigned_abs());
                Class::Integer
            }
            Value::Real(_) => Class::Real,
            Value::Decimal(digits) => self.see_decimal(digits).unwrap_or(Class::Misfit),
            Value::Text(text) if Moment::is_expected_in(self.kind) => {
                self.see_moment(text).unwrap_or(Class::Misfit)
            }
            Value::Text(text) if self.kind == Kind::Binary && bytea(text).is_some() => {
                Class::Binary
            }
            Value::Text(_) => Class::Text,
            Value::Binary(_) => Class::Binary,
        };
        self.class = Some(self.class.map_or(class, |known| common(known, class)));
    }

    /// The type, and how values change in it, if they do.
    pub fn conclusion(&self) -> (DataType, Option<&'static str>) {
        match self.exact_type() {
            Some(data_type) => (data_type, self.has_offsets.then_some(IN_UTC)),
            None => (DataType::Utf8, Some(AS_TEXT)),
        }
    }

    fn see_decimal(&mut self, text: &str) -> Option<Class> {
        let digits = Digits::of(text)?;
        self.whole_digits = self.whole_digits.max(digits.whole.len());
        self.places = self.places.max(digits.fraction.len());
        Some(Class::Decimal)
    }

    fn see_moment(&mut self, text: &str) -> Option<Class> {
        let moment = Moment::of(text)?;
        let since_1970 = moment.since_1970();
        self.has_nanoseconds |= since_1970.subsec_nanos() % 1000 != 0;
        self.is_beyond_nanosecond_range |= i64::try_from(since_1970.as_nanos()).is_err();
        self.has_offsets |= moment.offset.is_some_and(|it| it.seconds() != 0);
        Some(match (moment.time, moment.offset) {
            (_, Some(_)) => Class::Instant,
            (Some(_), None) => Class::LocalTime,
            (None, None) => Class::Date,
        })
    }

    fn exact_type(&self) -> Option<DataType> {
        match self.class.unwrap_or(declared(self.kind)) {
            Class::Boolean => Some(DataType::Boolean),
            Class::Integer => Some(DataType::Int64),
            Class::Real => {
                (self.largest_integer <= MOST_EXACT_IN_DOUBLE).then_some(DataType::Float64)
            }
            Class::Decimal => self.decimal_type(),
            Class::Date => Some(DataType::Date32),
            Class::LocalTime => Some(DataType::Timestamp(self.time_unit()?, None)),
            Class::Instant => Some(DataType::Timestamp(self.time_unit()?, Some("UTC".into()))),
            Class::Binary => Some(DataType::Binary),
            Class::Text => Some(DataType::Utf8),
            Class::Misfit => None,
        }
    }

    /// At the type's full precision, so that exports of one query have one schema.
    fn decimal_type(&self) -> Option<DataType> {
        let integer_digits = self.largest_integer.checked_ilog10().map_or(0, |it| it as usize + 1);
        let scale = i8::try_from(self.places).ok()?;
        match u8::try_from(self.whole_digits.max(integer_digits) + self.places).ok()? {
            ..=DECIMAL_128_DIGITS => Some(DataType::Decimal128(DECIMAL_128_DIGITS, scale)),
            digits => (digits <= DECIMAL_256_DIGITS)
                .then_some(DataType::Decimal256(DECIMAL_256_DIGITS, scale)),
        }
    }

    fn time_unit(&self) -> Option<TimeUnit> {
        match self.has_nanoseconds {
            true => (!self.is_beyond_nanosecond_range).then_some(TimeUnit::Nanosecond),
            false => Some(TimeUnit::Microsecond),
        }
    }
}

fn common(one: Class, other: Class) -> Class {
    match (one, other) {
        _ if one == other => one,
        (Class::Integer, wider @ (Class::Real | Class::Decimal))
        | (wider @ (Class::Real | Class::Decimal), Class::Integer) => wider,
        (Class::Date, Class::LocalTime) | (Class::LocalTime, Class::Date) => Class::LocalTime,
        _ => Class::Misfit,
    }
}

fn declared(kind: Kind) -> Class {
    match kind {
        Kind::Integer => Class::Integer,
        Kind::Real => Class::Real,
        Kind::Decimal => Class::Decimal,
        Kind::Boolean => Class::Boolean,
        Kind::Date => Class::Date,
        Kind::Timestamp => Class::LocalTime,
        Kind::Binary => Class::Binary,
        Kind::Text | Kind::Unknown => Class::Text,
    }
}
