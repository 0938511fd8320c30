//! `sum`, `total` and `avg` that add decimals exactly, in place of SQLite's own.
//!
//! Money is stored as doubles, so that division and comparison work as everybody expects. Here each
//! double is taken back to the decimal that it stands for. If one stands for none, the sum is an
//! ordinary compensated one.

use rusqlite::Connection;
use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};

use super::values::Decimal;

/// Decimals are added as whole multiples of ten to the minus this.
const PLACES: u32 = 8;
/// The rounding error that is forgiven, in units of a double's lowest set bit. `price * quantity`
/// has one or two, and `(price - cost) * quantity` up to the quantity.
const NOISE: f64 = 256.0;

#[derive(Clone, Copy)]
enum Function {
    Sum,
    Total,
    Average,
}

#[derive(Default)]
struct Terms {
    count: i64,
    integers: i128,
    reals: i64,
    decimals: i128,
    /// Reals that stand for no decimal.
    inexact: i64,
    /// Neumaier's sum of all the finite reals, and its correction.
    float: (f64, f64),
    /// Counted apart, so that a window recovers when one leaves it: negative, then positive.
    infinities: [i64; 2],
}

pub(crate) fn register_functions(sqlite: &Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    [("sum", Function::Sum), ("total", Function::Total), ("avg", Function::Average)]
        .into_iter()
        .try_for_each(|(name, function)| sqlite.create_window_function(name, 1, flags, function))
}

impl Aggregate<Terms, Value> for Function {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Terms> {
        Ok(Terms::default())
    }

    fn step(&self, call: &mut Context<'_>, terms: &mut Terms) -> rusqlite::Result<()> {
        terms.add(call.get_raw(0), 1);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, mut terms: Option<Terms>) -> rusqlite::Result<Value> {
        self.value(terms.as_mut())
    }
}

impl WindowAggregate<Terms, Value> for Function {
    fn value(&self, terms: Option<&mut Terms>) -> rusqlite::Result<Value> {
        Ok(match (self, terms.filter(|it| it.count > 0)) {
            (Self::Total, None) => Value::Real(0.0),
            (_, None) => Value::Null,
            (Self::Sum, Some(terms)) if terms.reals == 0 => {
                let overflow = |_| rusqlite::Error::UserFunctionError("integer overflow".into());
                Value::Integer(terms.integers.try_into().map_err(overflow)?)
            }
            (Self::Average, Some(terms)) => Value::Real(terms.average()),
            (_, Some(terms)) => Value::Real(terms.sum()),
        })
    }

    fn inverse(&self, call: &mut Context<'_>, terms: &mut Terms) -> rusqlite::Result<()> {
        terms.add(call.get_raw(0), -1);
        Ok(())
    }
}

impl Terms {
    /// `sign` is -1 when the value leaves a window.
    fn add(&mut self, value: ValueRef<'_>, sign: i64) {
        match value {
            ValueRef::Null => return,
            ValueRef::Integer(whole) => self.integers += i128::from(whole) * i128::from(sign),
            ValueRef::Real(real) => self.add_real(real, sign),
            ValueRef::Text(text) | ValueRef::Blob(text) => {
                return self.add(leading_number(text), sign);
            }
        }
        self.count += sign;
    }

    fn add_real(&mut self, real: f64, sign: i64) {
        self.reals += sign;
        if real.is_infinite() {
            self.infinities[usize::from(real > 0.0)] += sign;
            return;
        }
        match as_decimal(real) {
            Some(decimal) => self.decimals += decimal * i128::from(sign),
            None => self.inexact += sign,
        }
        let (old, term) = (self.float.0, real * sign as f64);
        let new = old + term;
        let lost = if old.abs() > term.abs() { (old - new) + term } else { (term - new) + old };
        self.float = (new, self.float.1 + if lost.is_finite() { lost } else { 0.0 });
    }

    fn exact(&self) -> Option<i128> {
        (self.inexact == 0 && self.infinities == [0, 0])
            .then(|| self.integers * 10_i128.pow(PLACES) + self.decimals)
    }

    fn sum(&self) -> f64 {
        match (self.exact(), self.infinities) {
            (Some(digits), _) => Decimal { digits, exponent: -(PLACES as i32) }.real(),
            (_, [0, 0]) => self.float.0 + self.float.1 + self.integers as f64,
            (_, [0, _]) => f64::INFINITY,
            (_, [_, 0]) => f64::NEG_INFINITY,
            _ => f64::NAN,
        }
    }

    fn average(&self) -> f64 {
        let count = i128::from(self.count);
        match self.exact().filter(|digits| digits % count == 0) {
            Some(digits) => Decimal { digits: digits / count, exponent: -(PLACES as i32) }.real(),
            None => self.sum() / self.count as f64,
        }
    }
}

/// The shortest decimal that the double stands for, in the units of `Terms::decimals`.
fn as_decimal(real: f64) -> Option<i128> {
    // A difference of two close amounts is no finer than they were, and ends in zero bits.
    let zero_bits = real.to_bits().trailing_zeros().min(52);
    let lowest_bit = (real.abs().next_up() - real.abs()) * (1_u64 << zero_bits) as f64;
    let tolerance = (NOISE * lowest_bit).min(real.abs() * 1e-6);
    [2, 4, 6, PLACES].into_iter().find_map(|places| {
        let scale = 10_f64.powi(places as i32);
        let units = (real * scale).round();
        let is_near = (units / scale - real).abs() <= tolerance.min(1e-3 / scale);
        (is_near && units.abs() < 9e15)
            .then(|| i128::from(units as i64) * 10_i128.pow(PLACES - places))
    })
}

/// As SQLite reads text, except that text with no number is skipped and not counted as zero.
fn leading_number(text: &[u8]) -> ValueRef<'static> {
    let text = text.trim_ascii();
    let length = text.iter().take_while(|it| it.is_ascii_digit() || b"+-.eE".contains(it)).count();
    let start = str::from_utf8(&text[..length.min(400)]).unwrap_or_default();
    match start.parse() {
        Ok(whole) if length == text.len() => ValueRef::Integer(whole),
        _ => (1..=start.len())
            .rev()
            .find_map(|end| start[..end].parse().ok())
            .map_or(ValueRef::Null, ValueRef::Real),
    }
}
