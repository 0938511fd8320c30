use std::fs::File;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::DataType::{self, *};
use arrow_schema::TimeUnit::{Microsecond, Nanosecond};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use proptest::collection::vec;
use proptest::prelude::*;
use querent_sql::Value;
use querent_sql::catalog::Kind;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use super::{Exported, column, decimal, export, export_batches, seeded, table, text};

const AS_TEXT: &str =
    "In `c`, the values are text, because no other Parquet type holds them all exactly.";

fn reader(exported: &Exported) -> ParquetRecordBatchReaderBuilder<File> {
    ParquetRecordBatchReaderBuilder::try_new(File::open(&exported.path).unwrap()).unwrap()
}

fn batches(exported: &Exported) -> Vec<RecordBatch> {
    reader(exported).build().unwrap().map(Result::unwrap).collect()
}

/// The column's type, its values as Arrow prints them, and the notes.
fn read_back(
    kind: Kind,
    values: impl IntoIterator<Item = Value>,
) -> (DataType, Vec<String>, Vec<String>) {
    let exported = export("parquet", &column(kind, values));
    let mut shown = Vec::new();
    for batch in batches(&exported) {
        let array = match batch.column(0).data_type() {
            // Arrow prints a named zone only with a database of zones.
            Timestamp(unit, Some(_)) => {
                let in_utc = Timestamp(*unit, Some("+00:00".into()));
                arrow_cast::cast(batch.column(0), &in_utc).unwrap()
            }
            _ => batch.column(0).clone(),
        };
        let options = FormatOptions::new().with_null("NULL");
        let formatter = ArrayFormatter::try_new(&array, &options).unwrap();
        shown.extend((0..batch.num_rows()).map(|row| formatter.value(row).to_string()));
    }
    (reader(&exported).schema().field(0).data_type().clone(), shown, exported.notes)
}

#[track_caller]
fn assert_exact(kind: Kind, values: &[Value], data_type: DataType, shown: &str) {
    let (read_type, read, notes) = read_back(kind, values.to_vec());
    assert_eq!((read_type, read.join(" ").as_str(), notes), (data_type, shown, vec![]));
}

#[track_caller]
fn assert_falls_back(kind: Kind, values: &[Value], shown: &str) {
    let (read_type, read, notes) = read_back(kind, values.to_vec());
    assert_eq!((read_type, read.join(" ").as_str(), notes), (Utf8, shown, vec![AS_TEXT.into()]));
}

#[test]
fn a_type_suits_the_last_value_as_well_as_the_first() {
    let (null, least, two) = (Value::Null, Value::Integer(i64::MIN), Value::Integer(2));
    let unknown = Kind::Unknown;
    assert_exact(unknown, &[null.clone(), least.clone()], Int64, "NULL -9223372036854775808");
    assert_exact(
        unknown,
        &[two.clone(), Value::Real(0.1 + 0.2)],
        Float64,
        "2.0 0.30000000000000004",
    );
    assert_exact(unknown, &[Value::Real(f64::NAN), Value::Real(-0.0)], Float64, "NaN -0.0");
    assert_exact(unknown, &[Value::Boolean(true), null.clone()], Boolean, "true NULL");
    assert_exact(Kind::Integer, &[text("007"), text(""), null], Utf8, "007  NULL");
    assert_exact(Kind::Binary, &[text("\\x00ff"), Value::Binary(vec![1])], Binary, "00ff 01");
    assert_exact(Kind::Text, &[text("\\x00ff"), text("2024-01-31")], Utf8, "\\x00ff 2024-01-31");

    assert_falls_back(unknown, &[least, Value::Real(0.5)], "-9223372036854775808 0.5");
    let mixed = [two, Value::Real(0.1 + 0.2), text("n/a"), Value::Binary(vec![255])];
    assert_falls_back(Kind::Integer, &mixed, "2 0.30000000000000004 n/a X'FF'");
}

#[test]
fn decimals_keep_every_digit() {
    let values = [Value::Integer(7), decimal("-0.05"), decimal("18446744073709551615.5")];
    assert_exact(Kind::Decimal, &values, Decimal128(38, 2), "7.00 -0.05 18446744073709551615.50");
    for (digits, data_type) in
        [(38, Decimal128(38, 0)), (39, Decimal256(76, 0)), (76, Decimal256(76, 0))]
    {
        let nines = "9".repeat(digits);
        assert_exact(Kind::Decimal, &[decimal(&nines)], data_type, &nines);
    }
    let small = format!("0.{}", "9".repeat(38));
    assert_exact(Kind::Decimal, &[decimal(&small)], Decimal128(38, 38), &small);
    assert_falls_back(Kind::Decimal, &[decimal(&"9".repeat(77))], &"9".repeat(77));
    assert_falls_back(Kind::Decimal, &[decimal("1.50"), decimal("NaN")], "1.50 NaN");
}

#[test]
fn dates_and_times_keep_their_meaning() {
    let (date, time) = (Kind::Date, Kind::Timestamp);
    assert_exact(date, &["0001-01-01", "2024-02-29"].map(text), Date32, "0001-01-01 2024-02-29");
    let local = ["1969-12-31 23:59:59.999999", "9999-12-31"].map(text);
    let shown = "1969-12-31T23:59:59.999999 9999-12-31T00:00:00";
    assert_exact(time, &local, Timestamp(Microsecond, None), shown);
    let fine = "2024-02-29T01:02:03.123456700";
    assert_exact(time, &[text(fine)], Timestamp(Nanosecond, None), fine);

    let zoned = ["2024-03-10T01:00:00+05:30", "2024-03-10 01:00:00-08", "2024-03-10T01:00:00Z"];
    let (data_type, read, notes) = read_back(time, zoned.map(text));
    assert_eq!(data_type, Timestamp(Microsecond, Some("UTC".into())));
    assert_eq!(read, ["2024-03-09T19:30:00Z", "2024-03-10T09:00:00Z", "2024-03-10T01:00:00Z"]);
    let note = "In `c`, times are the same instants in UTC, because Parquet keeps no offsets.";
    assert_eq!(notes, [note]);

    for misfit in ["infinity", "0044-03-15 BC", "9999-12-31", zoned[0]] {
        assert_falls_back(time, &[text(fine), text(misfit)], &format!("{fine} {misfit}"));
    }
}

#[test]
fn a_column_without_values_has_its_declared_type() {
    assert_exact(Kind::Date, &[], Date32, "");
    assert_exact(Kind::Decimal, &[Value::Null], Decimal128(38, 0), "NULL");
    assert_exact(Kind::Unknown, &[Value::Null], Utf8, "NULL");
}

#[test]
fn repeated_names_are_numbered() {
    let exported = export("parquet", &table(&["a", "a"], vec![vec![text("x"), Value::Integer(1)]]));
    let batch = &batches(&exported)[0];
    assert_eq!(batch["a"].as_string::<i32>().value(0), "x");
    assert_eq!(batch["a_2"].as_primitive::<Int64Type>().value(0), 1);
    assert_eq!(exported.notes, ["The repeated column `a` is named `a_2`."]);
}

#[test]
fn a_large_result_is_cut_into_row_groups() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut noise = vec![0; 100_000];
    random.fill_bytes(&mut noise);
    let row = |number| vec![Value::Integer(number), Value::Binary(noise[number as usize..].into())];
    let exported = export_batches("parquet", (0..250).map(|it| table(&["n", "b"], vec![row(it)])));
    assert!(reader(&exported).metadata().num_row_groups() > 1);
    let mut expected = 0..250;
    for batch in batches(&exported) {
        for (row, number) in expected.by_ref().take(batch.num_rows()).enumerate() {
            assert_eq!(batch["n"].as_primitive::<Int64Type>().value(row), number);
            assert!(batch["b"].as_binary::<i32>().value(row) == &noise[number as usize..]);
        }
    }
    assert!(expected.is_empty());
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_decimals_come_back_equal(decimals in vec("-?[1-9][0-9]{0,42}\\.[0-9]{0,36}[1-9]", 1..4)) {
        let (_, read, _) = read_back(Kind::Decimal, decimals.iter().map(|it| decimal(it)));
        let trimmed: Vec<_> = read.iter().map(|it| it.trim_end_matches('0')).collect();
        prop_assert_eq!(trimmed, decimals);
    }
}
