//! The ways in which dates are written as text.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub(crate) const WEEKDAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
pub(crate) const MONTH_NAMES: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DateFormat {
    pub order: Order,
    pub separator: char,
    /// What stands between the date and its time, when there is one.
    pub time_mark: Option<char>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    YearFirst,
    MonthFirst,
    DayFirst,
}

impl DateFormat {
    /// Whether it is ISO 8601, which sorts as text and which date functions read.
    pub fn is_iso(self) -> bool {
        self.order == Order::YearFirst && self.separator == '-'
    }

    pub fn pattern(self) -> String {
        let date = self.arrange("YYYY", "MM", "DD");
        self.time_mark.map_or(date.clone(), |mark| format!("{date}{mark}HH:MM:SS"))
    }

    /// The date alone, in this order.
    pub fn write(self, date: Date) -> String {
        let (month, day) = (format!("{:02}", date.month()), format!("{:02}", date.day()));
        self.arrange(&format!("{:04}", date.year()), &month, &day)
    }

    fn arrange(self, year: &str, month: &str, day: &str) -> String {
        let parts = match self.order {
            Order::YearFirst => [year, month, day],
            Order::MonthFirst => [month, day, year],
            Order::DayFirst => [day, month, year],
        };
        parts.join(&self.separator.to_string())
    }
}

/// Each way to read a text as a date: two where day and month could be swapped.
pub fn readings(text: &str) -> Vec<(Date, DateFormat)> {
    let end = text.find([' ', 'T']).unwrap_or(text.len());
    let (date, time) = text.split_at(end);
    let is_time = |time: &str| time.starts_with(|c: char| c.is_ascii_digit()) && time.contains(':');
    let separator = date.chars().find(|c| matches!(c, '-' | '/' | '.'));
    let Some(separator) = separator.filter(|_| date.len() <= 10) else { return Vec::new() };
    let [first, second, third] = date.split(separator).collect::<Vec<_>>()[..] else {
        return Vec::new();
    };
    if !time.is_empty() && !is_time(&time[1..]) {
        return Vec::new();
    }
    let read = |order, year: &str, month: &str, day: &str| {
        let date = Date::new(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?).ok()?;
        let format = DateFormat { order, separator, time_mark: time.chars().next() };
        (year.len() == 4).then_some((date, format))
    };
    let readings = [
        read(Order::YearFirst, first, second, third),
        read(Order::MonthFirst, third, first, second),
        read(Order::DayFirst, third, second, first),
    ];
    readings.into_iter().flatten().collect()
}
