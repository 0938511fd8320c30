//! Text for the types that have no value of their own: ISO 8601 for times, and JSON.

use oracledb::{
    JsonValue, OracleIntervalDS, OracleIntervalYM, OracleTimestamp, Vector, VectorData,
};

/// The driver turns a timestamp with a time zone into UTC, and drops the offset.
pub(super) fn timestamp(moment: &OracleTimestamp) -> String {
    // Oracle has no year 0, which in ISO 8601 is 1 BC.
    let year = match moment.year() {
        year @ ..-1 => format!("-{:06}", -(year + 1)),
        year => format!("{:04}", year.max(0)),
    };
    format!(
        "{year}-{:02}-{:02}T{:02}:{:02}:{:02}{}{}",
        moment.month(),
        moment.day(),
        moment.hour(),
        moment.minute(),
        moment.second(),
        fraction(moment.nanoseconds()),
        if moment.is_utc() { "+00:00" } else { "" }
    )
}

/// A region's offset depends on the day, and is left out.
pub(super) fn local_timestamp(moment: &OracleTimestamp, zone: &str) -> String {
    let offset = match zone {
        _ if moment.is_utc() => "",
        "UTC" | "GMT" => "+00:00",
        _ if zone.starts_with(['+', '-']) => zone,
        _ => "",
    };
    timestamp(moment) + offset
}

/// Each field of a negative interval is negative, and the driver's own text shows every sign.
pub(super) fn days(span: &OracleIntervalDS) -> String {
    let fields = [span.days(), span.hours().into(), span.minutes().into(), span.seconds().into()];
    let sign = if span.nanoseconds() < 0 || fields.iter().any(|it| *it < 0) { "-" } else { "" };
    let [days, hours, minutes, seconds] = fields.map(i32::unsigned_abs);
    let fraction = fraction(span.nanoseconds().unsigned_abs());
    format!("{sign}P{days}DT{hours}H{minutes}M{seconds}{fraction}S")
}

pub(super) fn months(span: &OracleIntervalYM) -> String {
    let sign = if span.years() < 0 || span.months() < 0 { "-" } else { "" };
    format!("{sign}P{}Y{}M", span.years().unsigned_abs(), span.months().unsigned_abs())
}

fn fraction(nanoseconds: u32) -> String {
    format!(".{nanoseconds:09}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Written here, since `serde_json` would round long numbers. The driver loses the keys' order.
pub(super) fn json(node: &JsonValue) -> String {
    match node {
        JsonValue::Null => "null".to_owned(),
        JsonValue::Boolean(truth) => truth.to_string(),
        JsonValue::Number(number) => number.to_string(),
        JsonValue::BinaryDouble(number) if number.is_finite() => format!("{number:?}"),
        JsonValue::BinaryFloat(number) if number.is_finite() => format!("{number:?}"),
        JsonValue::BinaryDouble(number) => quoted(&number.to_string()),
        JsonValue::BinaryFloat(number) => quoted(&number.to_string()),
        JsonValue::String(text) => quoted(text),
        JsonValue::Timestamp(moment) => quoted(&timestamp(moment)),
        JsonValue::IntervalDS(span) => quoted(&days(span)),
        JsonValue::IntervalYM(span) => quoted(&months(span)),
        JsonValue::Raw(bytes) | JsonValue::JsonId(bytes) => quoted(&hex::encode_upper(bytes)),
        JsonValue::Vector(numbers) => vector(numbers),
        JsonValue::JsonArray(items) => list(items.iter().map(json)),
        JsonValue::JsonObject(fields) => {
            let field = |(name, item): (&String, _)| format!("{}:{}", quoted(name), json(item));
            let mut fields: Vec<String> = fields.iter().map(field).collect();
            fields.sort();
            format!("{{{}}}", fields.join(","))
        }
    }
}

/// A sparse vector is its size, its places and their values, as Oracle writes it.
pub(super) fn vector(vector: &Vector) -> String {
    let numbers = |data: &VectorData| match data {
        VectorData::Float32(numbers) => list(numbers),
        VectorData::Float64(numbers) => list(numbers),
        VectorData::Int8(numbers) => list(numbers),
        VectorData::Binary(numbers) => list(numbers),
    };
    match vector {
        Vector::Dense(data) => numbers(data),
        Vector::Sparse(it) => {
            list([it.num_dimensions().to_string(), list(it.indices()), numbers(it.values())])
        }
    }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(","))
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_iso_8601() {
        let moment = OracleTimestamp::new_timestamp(2024, 2, 29, 23, 59, 50, 500_000_000);
        assert_eq!(timestamp(&moment), "2024-02-29T23:59:50.5");
        assert_eq!(local_timestamp(&moment, "+05:30"), "2024-02-29T23:59:50.5+05:30");
        assert_eq!(local_timestamp(&moment, "Europe/Oslo"), "2024-02-29T23:59:50.5");
        let zoned = OracleTimestamp::new_utc_timestamp(9999, 12, 31, 0, 0, 0, 1);
        assert_eq!(timestamp(&zoned), "9999-12-31T00:00:00.000000001+00:00");
        for (year, text) in [(1, "0001"), (-1, "0000"), (-4712, "-004711")] {
            let day = OracleTimestamp::new_date(year, 1, 1);
            assert_eq!(timestamp(&day), format!("{text}-01-01T00:00:00"));
        }
    }

    #[test]
    fn a_negative_interval_has_one_sign() {
        assert_eq!(days(&OracleIntervalDS::new(1, 2, 3, 40, 0)), "P1DT2H3M40S");
        assert_eq!(days(&OracleIntervalDS::new(0, 0, 0, 0, -250_000_000)), "-P0DT0H0M0.25S");
        assert_eq!(months(&OracleIntervalYM::new(-1, -6)), "-P1Y6M");
    }

    #[test]
    fn json_keeps_every_digit() {
        let long = JsonValue::Number("12345678901234567890.123456789".parse().unwrap());
        let sparse =
            oracledb::SparseVector::new(5, vec![1, 3], VectorData::Float32(vec![0.1, 2.0]));
        let fields = [
            ("b".to_owned(), JsonValue::JsonArray(vec![long, JsonValue::Null])),
            ("a\"".to_owned(), JsonValue::Vector(Vector::Sparse(sparse))),
        ];
        assert_eq!(
            json(&JsonValue::JsonObject(fields.into())),
            r#"{"a\"":[5,[1,3],[0.1,2]],"b":[12345678901234567890.123456789,null]}"#
        );
    }
}
