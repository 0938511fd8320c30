//! Sends one request in a read-only transaction, and leaves its connection clean or closed.

use std::time::{Duration, Instant};

use deadpool::managed::{Object, Pool};
use oracledb::{Connection, Cursor, Statement};
use querent_sql::Value;
use querent_sql::catalog::Kind;
use tokio_util::sync::CancellationToken;

use super::connect::Session;
use super::errors::{self, Fault, contained};
use super::settings::Settings;
use super::values;
use crate::server::{GRACE, borrowed, within};
use crate::{Feed, Rows, SourceError};

/// Rows to a round trip. Before release 23 the driver reads a batch again for each of its packets,
/// so large ones are slow.
const BATCH_ROWS: usize = 200;

/// What to do with a query's text.
pub(super) enum Request {
    Run(String),
    Parse(String),
}

pub(super) async fn perform(
    pool: Pool<Settings>,
    request: Request,
    mut feed: Feed,
    stop: CancellationToken,
) -> Result<Feed, SourceError> {
    let worker = borrowed(&pool, &stop).await?;
    let time = feed.time();
    let job = move |session: &mut Session, stop| {
        let clock = Clock { started: Instant::now(), time, stop };
        let outcome = exchange(session, &request, &mut feed, &clock).map_err(|it| clock.blame(it));
        let is_idle = outcome.as_ref().err().is_none_or(Fault::is_refusal);
        let is_clean = is_idle && roll_back(&session.connection).is_ok();
        Ok((outcome.map(|()| feed), is_clean))
    };
    let finished = within(time, GRACE, &stop, worker.run(&stop, job)).await.flatten();
    // Its thread closes the connection, which rolls back, once the driver returns.
    if !matches!(finished, Ok((_, true))) {
        drop(Object::take(worker));
    }
    finished?.0.map_err(|fault| errors::in_query(&pool.manager().name, fault))
}

struct Clock {
    started: Instant,
    time: Duration,
    stop: CancellationToken,
}

impl Clock {
    /// Gives the next round trip the time that is left. After that the driver interrupts the server.
    fn wind(&self, connection: &Connection) -> Result<(), Fault> {
        let left = self.time.saturating_sub(self.started.elapsed());
        match left {
            _ if self.stop.is_cancelled() => Err(Fault::Source(SourceError::Cancelled)),
            Duration::ZERO => Err(Fault::Source(SourceError::Timeout(self.time))),
            _ => Ok(connection.set_call_timeout(Some(left))?),
        }
    }

    /// The driver names a timeout only if the server heeds the interruption.
    fn blame(&self, fault: Fault) -> Fault {
        let is_timeout = |it: &oracledb::Error| {
            *it.kind() == oracledb::ErrorKind::CallTimeoutExceeded
                || self.started.elapsed() >= self.time
        };
        match fault {
            Fault::Driver(error) if is_timeout(&error) => {
                Fault::Source(SourceError::Timeout(self.time))
            }
            other => other,
        }
    }
}

/// A panic poisons the driver's lock, and dropping a statement then panics again. Within one
/// unwinding that would abort the process. So no row is decoded in `query`, which owns its
/// statement, and each statement is dropped in a call of its own.
fn exchange(
    session: &Session,
    request: &Request,
    feed: &mut Feed,
    clock: &Clock,
) -> Result<(), Fault> {
    let connection = &session.connection;
    let batch = feed.most_rows().map_or(BATCH_ROWS, |it| it.min(BATCH_ROWS));
    let prepare = |sql: &str| -> Result<Statement, Fault> {
        let builder = connection.statement(sql)?.exclude_from_cache();
        contained(|| builder.prefetch_rows(0).fetch_array_size(batch as u32).build())
    };
    clock.wind(connection)?;
    connection.execute("SET TRANSACTION READ ONLY", &[])?;
    match request {
        Request::Parse(sql) => {
            let mut statement = prepare(sql)?;
            let outcome = contained(|| statement.ensure_fully_parsed());
            discard(statement);
            outcome
        }
        Request::Run(sql) => {
            let mut cursor = prepare(sql)?.query(&[])?;
            let outcome = read(session, &mut cursor, batch, feed, clock);
            discard(cursor);
            outcome
        }
    }
}

fn read(
    session: &Session,
    cursor: &mut Cursor,
    batch: usize,
    feed: &mut Feed,
    clock: &Clock,
) -> Result<(), Fault> {
    let columns = cursor.columns().to_vec();
    feed.start(columns.iter().map(values::column).collect());
    for count in 0.. {
        if count % batch == 0 {
            clock.wind(&session.connection)?;
        }
        let convert = |mut row| values::row(&mut row, &columns, &session.zone);
        let Some(row) = contained(|| cursor.next().map(|it| it.and_then(convert)).transpose())?
        else {
            break;
        };
        if feed.push_blocking(row).is_break() {
            break;
        }
    }
    // An export has already named its kinds.
    if feed.most_rows().is_some() {
        let is_open = |place: usize| columns[place].precision() == 0;
        narrow_to_integers(feed.kept_mut(), is_open);
    }
    Ok(())
}

/// A count is a `NUMBER` of no precision, as an average is. Only the values tell them apart.
fn narrow_to_integers(result: &mut Rows, is_open: impl Fn(usize) -> bool) {
    for (place, column) in result.columns.iter_mut().enumerate() {
        let mut held = result.rows.iter().map(|row| &row[place]).filter(|it| !it.is_null());
        let is_whole = |value: &Value| matches!(value, Value::Integer(_));
        if is_open(place) && held.next().is_some_and(is_whole) && held.all(is_whole) {
            column.kind = Kind::Integer;
        }
    }
}

fn discard<T>(statement: T) {
    let _ = contained(|| {
        drop(statement);
        Ok(())
    });
}

fn roll_back(connection: &Connection) -> Result<(), Fault> {
    contained(|| connection.set_call_timeout(Some(GRACE)).and_then(|()| connection.rollback()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ResultColumn;

    #[test]
    fn only_an_open_number_that_is_always_whole_is_an_integer() {
        use Value::{Integer, Null};
        let column = ResultColumn { name: "n".into(), kind: Kind::Decimal };
        let rows = vec![
            vec![Null, Integer(1), Null, Integer(1)],
            vec![Integer(2), Value::Decimal("2.5".into()), Null, Integer(2)],
        ];
        let mut result = Rows { columns: vec![column; 4], rows, truncated: false };
        narrow_to_integers(&mut result, |place| place < 3);
        let kinds: Vec<Kind> = result.columns.iter().map(|it| it.kind).collect();
        assert_eq!(kinds, [Kind::Integer, Kind::Decimal, Kind::Decimal, Kind::Decimal]);
    }
}
