//! A number with all its digits, and whether SQLite's integers and doubles can hold it.

use std::io::Write;

/// The powers of ten that a double holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// `digits` times ten to the `exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::files) struct Decimal {
    pub digits: i128,
    pub exponent: i32,
}

impl Decimal {
    pub fn whole(self) -> Option<i64> {
        let digits = i64::try_from(self.digits).ok()?;
        let power = 10_i64.checked_pow(self.exponent.unsigned_abs())?;
        match self.exponent {
            0.. => digits.checked_mul(power),
            _ => (digits % power == 0).then(|| digits / power),
        }
    }

    /// The nearest double.
    pub fn real(self) -> f64 {
        match POWERS.get(self.exponent.unsigned_abs() as usize) {
            // Both operands are exact, so the result is rounded once.
            Some(power) if self.digits.unsigned_abs() < 1 << 53 => match self.exponent {
                0.. => self.digits as i64 as f64 * power,
                _ => self.digits as i64 as f64 / power,
            },
            _ => {
                let mut buffer = [b' '; 64];
                let _ = write!(&mut buffer[..], "{}e{}", self.digits, self.exponent);
                let text = str::from_utf8(buffer.trim_ascii_end()).unwrap_or_default();
                text.parse().unwrap_or(f64::NAN)
            }
        }
    }

    /// Whether its double gives its digits back.
    pub fn fits_a_double(self) -> bool {
        let size = self.digits.unsigned_abs();
        // Up to 17 digits, most of them decimals, are how programs print a double.
        let is_printed = size < 10_u128.pow(17) && self.exponent <= -8;
        if (size < 10_u128.pow(15) || is_printed) && self.exponent.abs() < 290 {
            return true;
        }
        let (real, digits) = (self.real().abs(), size.to_string());
        let digits = digits.trim_end_matches('0');
        let has_digits = |printed: String| {
            printed.split('e').next().is_some_and(|it| it.replace('.', "") == digits)
        };
        // Some print more digits than the shortest form has, as `%.18e` does.
        let places = digits.len().saturating_sub(1);
        has_digits(format!("{real:e}"))
            || self.exponent <= -3 && has_digits(format!("{real:.places$e}"))
    }
}
