//! What one column holds, gathered cell by cell in constant space.

use jiff::civil::Time;

use super::convention::Evidence;
use super::storage;
use crate::files::DateOrder;
use crate::files::draft::Seen;
use crate::files::row::{Cell, Origin};
use crate::files::values::{self, Day, Mark, Marks, Moment, Number, Reading};

/// So many labels, when they are most of a column so far, make it text. Text loses nothing.
const SETTLING_LABELS: u64 = 1000;
/// Beyond this, a double no longer holds every integer.
const LARGEST_EXACT_INTEGER: u64 = 1 << 53;

#[derive(Default)]
pub(in crate::files) struct Survey {
    pub(super) numbers: Numbers,
    pub(super) dates: Dates,
    pub(super) booleans: Seen,
    pub(super) labels: Seen,
    pub(super) markers: Seen,
    /// Written as `""` on purpose.
    pub(super) empty_texts: u64,
    /// The markers that would be missing among text too.
    pub(super) plain_markers: Seen,
    pub(super) has_na: bool,
    /// Labels such as `DE` or `EMEA`, beside which `NA` is one more.
    pub(super) has_abbreviations: bool,
    is_settled_as_text: bool,
}

#[derive(Default)]
pub(super) struct Numbers {
    pub seen: Seen,
    pub marks: Evidence<Mark>,
    pub unit: String,
    pub other_units: Seen,
    pub codes: Seen,
    /// The fewest and the most characters.
    pub lengths: (usize, usize),
    /// Beyond an integer and a double alike.
    pub too_long: Seen,
    /// Integers that a double would round.
    pub long_integers: Seen,
    pub has_magnitudes: bool,
    pub has_brackets: bool,
    /// With a decimal point, and with a decimal comma.
    readings: [Totals; 2],
    terms: u64,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub sum: f64,
    pub has_fractions: bool,
    /// Even if only `.0`.
    pub has_decimals: bool,
    /// How many could be each kind of `DayNumbers`.
    pub serial_days: u64,
    pub compact_dates: u64,
    pub midnights: u64,
}

#[derive(Default)]
pub(super) struct Dates {
    pub seen: Seen,
    pub orders: Evidence<DateOrder>,
    /// How many of the ambiguous ones are the first of a month, read day first and month first.
    pub month_starts: [u64; 2],
    pub has_times: bool,
    pub has_offsets: bool,
    pub has_short_years: bool,
    pub is_respelled: bool,
}

impl Survey {
    pub fn add(&mut self, cell: Cell<'_>, place: u64) {
        if cell.text.is_empty() {
            self.empty_texts += u64::from(cell.origin == Origin::Text);
            return;
        }
        if cell.origin == Origin::Loose {
            self.has_na |= cell.text == "NA";
            if values::is_marker_among_text(cell.text) {
                self.plain_markers.add(cell.text, place);
            }
        }
        let reading = if self.is_settled_as_text { Reading::Label } else { values::read(cell) };
        match reading {
            Reading::Missing => {}
            Reading::Marker => self.markers.add(cell.text, place),
            Reading::Boolean => self.booleans.add(cell.text, place),
            Reading::Number(number) => self.numbers.add(&number, cell.text, place),
            Reading::Date(moment) => self.dates.add(&moment, cell.text, place),
            Reading::Label => {
                self.labels.add(cell.text, place);
                self.has_abbreviations |= (2..=5).contains(&cell.text.len())
                    && cell.text.bytes().all(|it| it.is_ascii_uppercase())
                    && !values::is_marker(cell.text);
                self.is_settled_as_text |= self.labels.count >= SETTLING_LABELS && !self.is_typed();
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.value_count() + self.markers.count == 0
    }

    /// Whether it holds mostly numbers, dates or truth values.
    pub fn is_typed(&self) -> bool {
        self.value_count() > 2 * self.labels.count
    }

    /// With a decimal point, and with a decimal comma.
    pub fn sums(&self) -> [f64; 2] {
        self.numbers.readings.map(|it| it.sum)
    }

    /// How many of its numbers are not zero.
    pub fn terms(&self) -> u64 {
        self.numbers.terms
    }

    pub(super) fn value_count(&self) -> u64 {
        self.numbers.seen.count + self.dates.seen.count + self.booleans.count + self.labels.count
    }
}

impl Numbers {
    pub fn totals(&self, mark: Mark) -> Totals {
        self.readings[mark as usize]
    }

    fn add(&mut self, number: &Number<'_>, text: &str, place: u64) {
        let (fewest, most) = if self.seen.any() { self.lengths } else { (usize::MAX, 0) };
        self.lengths = (fewest.min(text.len()), most.max(text.len()));
        self.seen.add(text, place);
        match number.marks {
            Marks::Silent => {}
            Marks::Prove(mark) => self.marks.add_proof(mark, text, place),
            Marks::Ambiguous(_) => self.marks.ambiguous.add(text, place),
        }
        if !number.unit.is_empty() && number.unit != self.unit {
            match self.unit.is_empty() {
                true => number.unit.clone_into(&mut self.unit),
                false => self.other_units.add(text, place),
            }
        }
        if number.is_code {
            self.codes.add(text, place);
        }
        self.terms += u64::from(number.value(Mark::Point).digits != 0);
        self.has_magnitudes |= number.has_magnitude;
        self.has_brackets |= number.has_brackets;

        let decimal = number.value(Mark::Point);
        let (mut whole, mut real) = (decimal.whole(), decimal.real());
        let fits = whole.is_some() || number.is_infinite || decimal.fits_a_double();
        if number.has_too_many_digits || !fits {
            self.too_long.add(text, place);
        } else if whole.is_some_and(|it| it.unsigned_abs() > LARGEST_EXACT_INTEGER)
            && !self.long_integers.any()
            && !decimal.fits_a_double()
        {
            self.long_integers.add(text, place);
        }
        self.readings[0].add(whole, real, decimal.exponent);
        let other = number.value(Mark::Comma);
        if other != decimal {
            (whole, real) = (other.whole(), other.real());
        }
        self.readings[1].add(whole, real, other.exponent);
    }
}

impl Totals {
    fn add(&mut self, whole: Option<i64>, real: f64, exponent: i32) {
        self.sum += real;
        self.has_fractions |= whole.is_none();
        self.has_decimals |= exponent < 0;
        self.serial_days += u64::from(storage::SERIAL_DAYS.contains(&real));
        self.compact_dates += u64::from(whole.and_then(storage::compact_date).is_some());
        self.midnights += u64::from(whole.and_then(storage::midnight).is_some());
    }
}

impl Dates {
    fn add(&mut self, moment: &Moment, text: &str, place: u64) {
        self.seen.add(text, place);
        match moment.day {
            Day::Certain(_) => {}
            Day::Proves(order, _) => self.orders.add_proof(order, text, place),
            Day::Ambiguous { dmy, mdy } => {
                self.orders.ambiguous.add(text, place);
                self.month_starts[0] += u64::from(dmy.day() == 1);
                self.month_starts[1] += u64::from(mdy.day() == 1);
            }
        }
        self.has_times |= moment.time != Time::midnight() || moment.offset_minutes != 0;
        self.has_offsets |= moment.offset_minutes != 0;
        self.has_short_years |= moment.has_short_year;
        self.is_respelled |= !matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
    }
}
