//! The values that the server's limits take.

use std::time::Duration;

/// No limit is 0.
pub fn rate(text: &str) -> Result<u32, String> {
    match text.trim() {
        "off" => Some(0),
        digits => digits.parse().ok().filter(|it| *it > 0),
    }
    .ok_or_else(|| "give a number of requests, such as 120, or off".to_owned())
}

pub fn amount(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|it| (0.0..=1e9).contains(it));
    number.ok_or_else(|| "give an amount with no currency sign, such as 2.50".to_owned())
}

/// A kB is 1024 bytes.
pub fn size(text: &str) -> Result<u64, String> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "" | "b" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        _ => 0,
    };
    let bytes = number.trim().parse::<f64>().ok().map(|it| it * f64::from(unit));
    let bytes = bytes.filter(|it| (1.0..=1e12).contains(it)).map(|it| it as u64);
    bytes.ok_or_else(|| "give a size, such as 65536, 512kB or 20MB".to_owned())
}

/// 0 is refused, since some programs take it for `forever`, and here it would delete everything.
pub fn days(text: &str) -> Result<Duration, String> {
    if matches!(text.trim(), "forever" | "off") {
        return Ok(Duration::MAX);
    }
    let number = text.trim().parse::<f64>().ok().filter(|it| *it > 0.0 && *it <= 1e5);
    number
        .map(|it| Duration::from_secs_f64(it * 24.0 * 60.0 * 60.0))
        .ok_or_else(|| "give more than 0 days, such as 30 or 0.5, or forever".to_owned())
}
