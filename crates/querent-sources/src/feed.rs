//! Where an engine puts its rows: the first ones are kept, and an export gets them all.

use std::mem;
use std::ops::ControlFlow;
use std::time::Duration;

use querent_sql::Value;
use querent_sql::catalog::Kind;
use serde::Serialize;
use tokio::sync::mpsc;
use utoipa::ToSchema;

/// An export's rows travel in batches of about this size, and the engine waits for the writer.
const BATCH_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub rows: usize,
    pub bytes: usize,
    pub time: Duration,
}

impl Limits {
    /// Keeps a few huge cells from filling memory before the row limit is reached.
    const DEFAULT_BYTES: usize = 256 << 20;

    pub fn new(rows: usize, time: Duration) -> Self {
        Self { rows, bytes: Self::DEFAULT_BYTES, time }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Rows {
    pub columns: Vec<ResultColumn>,
    #[schema(value_type = Vec<Vec<Value>>)]
    pub rows: Vec<Vec<Value>>,
    /// The query had more rows than the limits let through.
    pub truncated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ResultColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: Kind,
}

type Rename = Box<dyn Fn(&str) -> String + Send + Sync>;

pub struct Feed {
    limits: Limits,
    kept: Rows,
    kept_bytes: usize,
    export: Option<mpsc::Sender<Rows>>,
    batch: Vec<Vec<Value>>,
    batch_bytes: usize,
    rename: Option<Rename>,
}

impl Feed {
    pub(crate) fn new(limits: Limits) -> Self {
        let (kept, batch) = (Rows::default(), Vec::new());
        Self { limits, kept, kept_bytes: 0, export: None, batch, batch_bytes: 0, rename: None }
    }

    /// A feed that also sends on every row, in at least one batch.
    pub(crate) fn exporting(limits: Limits) -> (Self, mpsc::Receiver<Rows>) {
        let (sender, receiver) = mpsc::channel(2);
        (Self { export: Some(sender), ..Self::new(limits) }, receiver)
    }

    pub(crate) fn time(&self) -> Duration {
        self.limits.time
    }

    /// The most rows that it will take, which is one more than it keeps. Absent for an export.
    pub(crate) fn most_rows(&self) -> Option<usize> {
        self.export.is_none().then(|| self.limits.rows.saturating_add(1))
    }

    /// Has each column called something else than the engine calls it.
    pub(crate) fn rename_with(&mut self, rename: impl Fn(&str) -> String + Send + Sync + 'static) {
        self.rename = Some(Box::new(rename));
    }

    pub(crate) fn start(&mut self, mut columns: Vec<ResultColumn>) {
        if let Some(rename) = &self.rename {
            columns.iter_mut().for_each(|it| it.name = rename(&it.name));
        }
        self.kept.columns = columns;
    }

    /// Breaks when no more rows are wanted.
    pub(crate) async fn push(&mut self, row: Vec<Value>) -> ControlFlow<()> {
        match (self.take(row)?, &self.export) {
            (Some(batch), Some(export)) => goes_on(export.send(batch).await.is_ok()),
            _ => ControlFlow::Continue(()),
        }
    }

    /// The same, from a thread of the engine's own.
    pub(crate) fn push_blocking(&mut self, row: Vec<Value>) -> ControlFlow<()> {
        match (self.take(row)?, &self.export) {
            (Some(batch), Some(export)) => goes_on(export.blocking_send(batch).is_ok()),
            _ => ControlFlow::Continue(()),
        }
    }

    pub(crate) fn kept_mut(&mut self) -> &mut Rows {
        &mut self.kept
    }

    pub(crate) async fn finish(mut self) -> Rows {
        if let Some(export) = self.export.take() {
            let _ = export.send(self.take_batch()).await;
        }
        self.kept
    }

    /// Returns a batch when one is full.
    fn take(&mut self, row: Vec<Value>) -> ControlFlow<(), Option<Rows>> {
        let bytes = size_of_val(&row) + row.iter().map(Value::bytes).sum::<usize>();
        self.kept.truncated |=
            self.kept.rows.len() >= self.limits.rows || self.kept_bytes >= self.limits.bytes;
        self.kept_bytes = self.kept_bytes.saturating_add(bytes);
        if self.export.is_none() {
            goes_on(!self.kept.truncated)?;
            self.kept.rows.push(row);
            return ControlFlow::Continue(None);
        }
        if !self.kept.truncated {
            self.kept.rows.push(row.clone());
        }
        self.batch.push(row);
        self.batch_bytes += bytes;
        ControlFlow::Continue((self.batch_bytes >= BATCH_BYTES).then(|| self.take_batch()))
    }

    fn take_batch(&mut self) -> Rows {
        self.batch_bytes = 0;
        let (columns, rows) = (self.kept.columns.clone(), mem::take(&mut self.batch));
        Rows { columns, rows, truncated: false }
    }
}

fn goes_on(wants_more: bool) -> ControlFlow<()> {
    if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
