//! One cell of a result.

use std::fmt;

use serde::{Serialize, Serializer};

/// The largest integer that every JSON reader holds exactly.
const MAX_SAFE_INTEGER: u64 = 1 << 53;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Real(f64),
    /// An exact number with every digit, as in `-12.50`. Also an integer too large for `Integer`.
    Decimal(String),
    /// Also dates and times, in ISO 8601, and the engine's own text for any other type.
    Text(String),
    Binary(Vec<u8>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Integer(number) => Some(*number as f64),
            Self::Real(number) => Some(*number),
            Self::Decimal(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i128> {
        match self {
            Self::Integer(number) => Some(i128::from(*number)),
            Self::Decimal(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The memory that it takes, roughly.
    pub fn bytes(&self) -> usize {
        let content = match self {
            Self::Text(text) | Self::Decimal(text) => text.len(),
            Self::Binary(bytes) => bytes.len(),
            _ => 0,
        };
        size_of::<Self>() + content
    }
}

/// A real to 15 digits, all that a double guarantees, so that sums of money show no noise.
fn without_noise(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => formatter.write_str("NULL"),
            Self::Integer(number) => write!(formatter, "{number}"),
            Self::Boolean(truth) => write!(formatter, "{truth}"),
            Self::Real(f64::INFINITY) => formatter.write_str("Infinity"),
            Self::Real(f64::NEG_INFINITY) => formatter.write_str("-Infinity"),
            Self::Real(number) => write!(formatter, "{:?}", without_noise(*number)),
            Self::Text(text) | Self::Decimal(text) => formatter.write_str(text),
            Self::Binary(bytes) => {
                formatter.write_str("X'")?;
                bytes.iter().try_for_each(|byte| write!(formatter, "{byte:02X}"))?;
                formatter.write_str("'")
            }
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Boolean(truth) => serializer.serialize_bool(*truth),
            Self::Integer(number) if number.unsigned_abs() <= MAX_SAFE_INTEGER => {
                serializer.serialize_i64(*number)
            }
            Self::Real(number) if number.is_finite() => serializer.serialize_f64(*number),
            _ => serializer.collect_str(self),
        }
    }
}
