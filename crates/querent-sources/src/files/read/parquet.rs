//! Parquet. Its values become text like any other's, which loses nothing, and keep their kinds.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use arrow_array::{Array, ArrayRef, StructArray};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{ArrowError, DataType, Field, Fields, Schema, TimeUnit};
use jiff::SignedDuration;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;

use super::Contents;
use crate::files::draft::{Draft, Job, Unit};
use crate::files::error::{Fault, Outcome};
use crate::files::row::{Origin, Row};
use crate::files::values::UNIX_EPOCH;

const BATCH_ROWS: usize = 2048;

/// Writes the values of one array as text.
struct Writer<'a> {
    array: &'a dyn Array,
    kind: Kind<'a>,
}

enum Kind<'a> {
    Plain(ArrayFormatter<'a>, Origin),
    /// Arrow's own formatter needs a database of time zones.
    Timestamp {
        ticks: ArrayRef,
        nanoseconds_each: i128,
    },
    Binary,
    Struct(&'a Fields, Vec<Writer<'a>>),
    List(&'a [i32], Box<Writer<'a>>),
    Map(&'a [i32], Box<[Writer<'a>; 2]>),
}

pub(super) fn read(job: &mut Job, path: &Path) -> Outcome<Contents> {
    let file = File::open(path).map_err(Fault::unreadable)?;
    let metadata = metadata(&file).map_err(Fault::damaged)?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata)
        .with_batch_size(BATCH_ROWS);
    let mut draft = Draft::new(job, Unit::Row, headings(builder.schema().fields()));
    let (mut row, mut text) = (Row::default(), String::new());
    for batch in builder.build().map_err(Fault::damaged)? {
        let batch = StructArray::from(batch.map_err(Fault::damaged)?);
        let writer = Writer::new(&batch).map_err(Fault::damaged)?;
        for at in 0..batch.len() {
            row.clear();
            row.place += 1;
            writer.flatten(Some(at), &mut row, &mut text).map_err(Fault::damaged)?;
            draft.add(job, &row)?;
        }
    }
    Ok(Contents { drafts: vec![draft], ..Contents::default() })
}

fn metadata(file: &File) -> parquet::errors::Result<ArrowReaderMetadata> {
    // Parquet's own types are few. Arrow's would add dictionaries, views and wide offsets.
    let options = || ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let found = ArrowReaderMetadata::load(file, options())?;
    // Spark's timestamps would be read as nanoseconds, in which the year 9999 wraps around.
    let stored = found.parquet_schema().root_schema().get_fields();
    let is_spark =
        stored.iter().map(|it| it.is_primitive() && it.get_physical_type() == Type::INT96);
    let fields =
        found.schema().fields().iter().zip(is_spark).map(|(field, is_spark)| match is_spark {
            true => {
                Field::clone(field).with_data_type(DataType::Timestamp(TimeUnit::Microsecond, None))
            }
            false => Field::clone(field),
        });
    let schema = Arc::new(Schema::new(fields.collect::<Fields>()));
    if schema.fields() == found.schema().fields() {
        return Ok(found);
    }
    ArrowReaderMetadata::try_new(found.metadata().clone(), options().with_schema(schema))
}

fn headings(fields: &Fields) -> Vec<String> {
    let mut names = Vec::new();
    for field in fields {
        match field.data_type() {
            DataType::Struct(inner) => {
                names.extend(headings(inner).iter().map(|it| format!("{}_{it}", field.name())));
            }
            _ => names.push(field.name().clone()),
        }
    }
    names
}

impl<'a> Writer<'a> {
    fn new(array: &'a dyn Array) -> Result<Self, ArrowError> {
        const FORMAT: FormatOptions<'static> = FormatOptions::new();
        let kind = match array.data_type() {
            DataType::Struct(fields) => {
                let columns = array.as_struct().columns().iter().map(|it| Self::new(it.as_ref()));
                Kind::Struct(fields, columns.collect::<Result<_, _>>()?)
            }
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Kind::List(list.value_offsets(), Box::new(Self::new(list.values().as_ref())?))
            }
            DataType::Map(..) => {
                let map = array.as_map();
                let pair = [Self::new(map.keys().as_ref())?, Self::new(map.values().as_ref())?];
                Kind::Map(map.value_offsets(), Box::new(pair))
            }
            DataType::Timestamp(unit, _) => Kind::Timestamp {
                ticks: arrow_cast::cast(array, &DataType::Int64)?,
                nanoseconds_each: match unit {
                    TimeUnit::Second => 1_000_000_000,
                    TimeUnit::Millisecond => 1_000_000,
                    TimeUnit::Microsecond => 1000,
                    TimeUnit::Nanosecond => 1,
                },
            },
            DataType::Binary => Kind::Binary,
            other => {
                let origin = match other {
                    DataType::Boolean => Origin::Exact,
                    _ if other.is_numeric() => Origin::Number,
                    _ => Origin::Text,
                };
                Kind::Plain(ArrayFormatter::try_new(array, &FORMAT)?, origin)
            }
        };
        Ok(Self { array, kind })
    }

    fn is_null(&self, at: usize) -> bool {
        self.array.is_null(at) || self.array.data_type().is_null()
    }

    /// One cell for each leaf of a struct. `at` is absent beneath a null.
    fn flatten(
        &self,
        at: Option<usize>,
        row: &mut Row,
        text: &mut String,
    ) -> Result<(), ArrowError> {
        let at = at.filter(|at| !self.is_null(*at));
        text.clear();
        match (&self.kind, at) {
            (Kind::Struct(_, columns), _) => {
                return columns.iter().try_for_each(|it| it.flatten(at, row, text));
            }
            (_, None) => row.push("", Origin::Loose),
            (_, Some(at)) => {
                let origin = self.write(at, text)?;
                row.push(text, origin);
            }
        }
        Ok(())
    }

    fn write(&self, at: usize, text: &mut String) -> Result<Origin, ArrowError> {
        match &self.kind {
            Kind::Plain(formatter, origin) => {
                return formatter.value(at).write(text).map(|()| *origin);
            }
            Kind::Timestamp { ticks, nanoseconds_each } => {
                let ticks = ticks.as_primitive::<Int64Type>().value(at);
                let since =
                    SignedDuration::try_from_nanos_i128(i128::from(ticks) * nanoseconds_each);
                let moment = since.and_then(|it| UNIX_EPOCH.checked_add(it).ok());
                text.push_str(
                    &moment.map_or_else(|| format!("{ticks} ticks"), |it| it.to_string()),
                );
            }
            // Older writers do not mark their strings.
            Kind::Binary => {
                let bytes = self.array.as_binary::<i32>().value(at);
                text.push_str(
                    &str::from_utf8(bytes).map_or_else(|_| hex::encode(bytes), Into::into),
                );
            }
            Kind::Struct(..) | Kind::List(..) | Kind::Map(..) => text.push_str(&self.json(at)?),
        }
        Ok(Origin::Text)
    }

    fn json(&self, at: usize) -> Result<String, ArrowError> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let within = |offsets: &[i32]| offsets[at] as usize..offsets[at + 1] as usize;
        let mut text = String::new();
        let (brackets, items): (_, Result<Vec<String>, ArrowError>) = match &self.kind {
            _ if self.is_null(at) => return Ok("null".into()),
            Kind::List(offsets, items) => {
                (['[', ']'], within(offsets).map(|it| items.json(it)).collect())
            }
            Kind::Struct(fields, columns) => {
                let member = |(name, column): (&String, &Writer)| {
                    Ok(format!("{}:{}", quoted(name), column.json(at)?))
                };
                (['{', '}'], fields.iter().map(|it| it.name()).zip(columns).map(member).collect())
            }
            Kind::Map(offsets, pair) => {
                let member = |entry: usize| {
                    text.clear();
                    pair[0].write(entry, &mut text)?;
                    Ok(format!("{}:{}", quoted(&text), pair[1].json(entry)?))
                };
                (['{', '}'], within(offsets).map(member).collect())
            }
            _ => {
                let is_bare = self.write(at, &mut text)? != Origin::Text
                    && !matches!(text.as_str(), "NaN" | "inf" | "-inf");
                return Ok(if is_bare { text } else { quoted(&text) });
            }
        };
        Ok(format!("{}{}{}", brackets[0], items?.join(","), brackets[1]))
    }
}
