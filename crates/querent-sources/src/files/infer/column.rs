//! The rules that choose one column's type.

use super::convention::Convention;
use super::storage::DayNumbers;
use super::{Conventions, Remarks, Storage, Survey};
use crate::files::draft::Seen;
use crate::files::names;
use crate::files::values::Mark;

/// One value in so many may be of another kind, and a lone one beside `FEW_VALUES` others.
const VALUES_PER_STRAY: u64 = 10;
const FEW_VALUES: u64 = 4;

struct Decision<'a> {
    name: &'a str,
    survey: &'a Survey,
    conventions: &'a Conventions,
    remarks: &'a mut Remarks,
}

pub(super) fn decide(
    name: &str,
    survey: &Survey,
    conventions: &Conventions,
    remarks: &mut Remarks,
) -> Storage {
    let mut decision = Decision { name, survey, conventions, remarks };
    let Some(storage) = decision.typed() else { return decision.text() };
    if survey.markers.any() {
        decision.say(&format!("read markers such as {:?} as NULL", survey.markers.text));
    }
    storage
}

impl Decision<'_> {
    fn say(&mut self, text: &str) {
        self.remarks.say(self.name, text);
    }

    fn text(&mut self) -> Storage {
        let survey = self.survey;
        let is_na_missing = !survey.has_abbreviations && !names::is_place(self.name);
        if survey.plain_markers.any() {
            self.say(&format!("read markers such as {:?} as NULL", survey.plain_markers.text));
        }
        match (survey.has_na, is_na_missing) {
            (true, true) => self.say("read markers such as \"NA\" as NULL"),
            (true, false) => self.say("kept \"NA\" as a value"),
            (false, _) => {}
        }
        Storage::Text { is_na_missing }
    }

    /// Absent when the column is text.
    fn typed(&mut self) -> Option<Storage> {
        let Survey { numbers, dates, booleans, labels, empty_texts, .. } = self.survey;
        let all = self.survey.value_count();
        if !self.survey.is_typed() || *empty_texts >= all {
            return None;
        }
        if booleans.count == all {
            return Some(Storage::Boolean);
        }
        // A column of any other type would turn these back into numbers.
        if numbers.codes.any() {
            self.say("kept as text for a leading zero or plus");
            return None;
        }
        if numbers.too_long.any() {
            self.say("kept as text, since a number could not hold every digit");
            return None;
        }
        let holds_dates = dates.seen.count > numbers.seen.count;
        let other = if holds_dates { &numbers.seen } else { &dates.seen };
        let strays = merged([labels, booleans, other]);
        if names::is_dialled_or_posted(self.name) || strays.any() && names::is_identifier(self.name)
        {
            return None;
        }
        let kind = if holds_dates { "dates" } else { "numbers" };
        if strays.count * VALUES_PER_STRAY > all && (strays.count > 1 || all <= FEW_VALUES) {
            if strays.count * 2 < all {
                let text = format!("kept as text, since not all values are {kind}. Correct those");
                self.remarks.doubt(self.name, &strays, &format!("{text} if it should hold {kind}"));
            }
            return None;
        }
        let storage = if holds_dates { self.dates() } else { self.numbers()? };
        if strays.any() {
            let text = format!(
                "kept as it is among {kind}, where it can upset a comparison or a maximum. Correct \
                 or empty it in the file"
            );
            self.remarks.doubt(self.name, &strays, &text);
        }
        Some(storage)
    }

    fn dates(&mut self) -> Storage {
        let dates = &self.survey.dates;
        let order = self.conventions.order(self.name, dates, self.remarks);
        if !dates.orders.is_empty() {
            self.say(&format!("read dates {}", order.name()));
        } else if dates.is_respelled {
            self.say("stored dates as YYYY-MM-DD");
        }
        if dates.has_short_years {
            self.say("read years of two digits as 1950 to 2049");
        }
        if dates.has_offsets {
            self.say("converted times to UTC");
        }
        Storage::Date { order, with_time: dates.has_times }
    }

    fn numbers(&mut self) -> Option<Storage> {
        let numbers = &self.survey.numbers;
        if numbers.other_units.any() {
            let text = "kept as text, since its units differ. Give the unit a column of its own";
            self.remarks.doubt(self.name, &numbers.other_units, text);
            return None;
        }
        let is_identifier = names::is_identifier(self.name);
        let can_be_whole = [Mark::Point, Mark::Comma].map(|it| !numbers.totals(it).has_fractions);
        // Version 1.10 is not version 1.1.
        if is_identifier && can_be_whole == [false, false] && !numbers.marks.is_empty() {
            return None;
        }
        if can_be_whole != [true, true] && numbers.long_integers.any() {
            self.say("kept as text, since a number could not hold every digit");
            return None;
        }
        let mark = self.conventions.mark(self.name, &numbers.marks, self.remarks);
        if let Some(storage) = self.day_numbers(mark) {
            return Some(storage);
        }
        if mark == Mark::Comma && !numbers.marks.is_empty() {
            self.say("read numbers with a decimal comma");
        }
        match numbers.unit.as_str() {
            "" => {}
            "%" => self.say("dropped the percent sign, so 12% is stored as 12"),
            unit => self.say(&format!("dropped the currency sign {unit}")),
        }
        if numbers.has_magnitudes {
            self.say("multiplied out K, M and B");
        }
        if numbers.has_brackets {
            self.say("read numbers in brackets as negative");
        }
        // Amounts that all end in `.00` stay real, or dividing them would drop the remainder.
        let totals = numbers.totals(mark);
        let stays_whole = is_identifier || numbers.long_integers.any();
        let is_real = totals.has_fractions || totals.has_decimals && !stays_whole;
        Some(if is_real { Storage::Real(mark) } else { Storage::Integer(mark) })
    }

    /// Mostly it takes the column's name to tell these from other numbers.
    fn day_numbers(&mut self, mark: Mark) -> Option<Storage> {
        let numbers = &self.survey.numbers;
        let totals = numbers.totals(mark);
        if !numbers.unit.is_empty() {
            None
        } else if totals.midnights == numbers.seen.count
            && (totals.midnights >= FEW_VALUES
                || names::is_date(self.name)
                || names::may_be_date(self.name))
        {
            self.say("read milliseconds since 1970 as dates");
            Some(Storage::DayNumbers(DayNumbers::Milliseconds, mark))
        } else if !names::is_date(self.name) {
            if names::may_be_date(self.name) && totals.serial_days == numbers.seen.count {
                let text =
                    "kept as numbers. If they are a spreadsheet's dates, put `date` in the heading";
                self.remarks.doubt(self.name, &Seen { count: 1, ..numbers.seen.clone() }, text);
            }
            None
        } else if totals.compact_dates == numbers.seen.count {
            self.say("read numbers such as 20240131 as dates");
            Some(Storage::DayNumbers(DayNumbers::Compact, mark))
        } else if totals.serial_days == numbers.seen.count {
            self.say("read a spreadsheet's day numbers as dates");
            Some(Storage::DayNumbers(DayNumbers::Serial { with_time: totals.has_fractions }, mark))
        } else {
            None
        }
    }
}

fn merged(kinds: [&Seen; 3]) -> Seen {
    let first = kinds.into_iter().filter(|it| it.any()).min_by_key(|it| it.place);
    Seen { count: kinds.iter().map(|it| it.count).sum(), ..first.cloned().unwrap_or_default() }
}
