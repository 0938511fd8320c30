use std::sync::Arc;

use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, Date32Array, Decimal128Array, DictionaryArray,
    Float32Array, Float64Array, Int64Array, ListArray, RecordBatch, StringArray, StructArray,
    TimestampMillisecondArray, UInt64Array,
};
use parquet::arrow::ArrowWriter;

use parquet::data_type::{Int96, Int96Type};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::import;

pub(super) fn sample() -> Vec<u8> {
    let inner: ArrayRef = Arc::new(Int64Array::from(vec![Some(7), None]));
    let prices = Decimal128Array::from(vec![1999, -5]).with_precision_and_scale(9, 2).unwrap();
    let times = TimestampMillisecondArray::from(vec![Some(1_706_704_200_500), None]);
    let lists = [Some(vec![Some(1), None]), None];
    let columns: [(&str, ArrayRef); 12] = [
        ("big", Arc::new(UInt64Array::from(vec![u64::MAX, 1]))),
        ("digits", Arc::new(StringArray::from(vec!["12", ""]))),
        ("kind", Arc::new(DictionaryArray::<Int32Type>::from_iter([Some("NA"), None]))),
        ("price", Arc::new(prices)),
        ("ratio", Arc::new(Float64Array::from(vec![1.234, f64::NAN]))),
        ("small", Arc::new(Float32Array::from(vec![0.1, 2.0]))),
        ("paid", Arc::new(BooleanArray::from(vec![true, false]))),
        ("day", Arc::new(Date32Array::from(vec![19_753, 0]))),
        ("at", Arc::new(times.with_timezone("UTC"))),
        ("bytes", Arc::new(BinaryArray::from(vec![&b"abc"[..], b"\xff\x00"]))),
        ("list", Arc::new(ListArray::from_iter_primitive::<Int32Type, _, _>(lists))),
        ("box", Arc::new(StructArray::try_from(vec![("size", inner)]).unwrap())),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[tokio::test]
async fn columns_keep_their_types_and_values() {
    let import = import("t.parquet", sample()).await;
    let schema = "t(big TEXT, digits TEXT, kind TEXT, price REAL, ratio REAL, small REAL, \
        paid BOOLEAN, day DATE, at DATETIME, bytes TEXT, list TEXT, box_size INTEGER)";
    assert_eq!(import.schema().await, schema);
    let first = r#"["18446744073709551615","12","NA",19.99,1.234,0.1,1,"2024-01-31","2024-01-31 12:30:00.5","abc","[1,null]",7]"#;
    let second = r#"["1","",null,-0.05,null,2.0,0,"1970-01-01",null,"ff00",null,null]"#;
    assert_eq!(import.rows().await, format!("[{first},{second}]"));
    import.has_no_doubts();
}

#[tokio::test]
async fn a_spark_timestamp_may_be_at_the_end_of_time() {
    const LAST_JULIAN_DAY: u32 = 5_373_484;
    let schema = parse_message_type("message m { required int96 until; }").unwrap();
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), Default::default()).unwrap();
    let mut group = file.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    let value = Int96::from(vec![0, 0, LAST_JULIAN_DAY]);
    column.typed::<Int96Type>().write_batch(&[value], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let import = import("t.parquet", file.into_inner().unwrap()).await;
    assert_eq!(import.rows().await, r#"[["9999-12-31"]]"#);
}
