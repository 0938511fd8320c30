//! Sends one request in a transaction, and leaves its connection clean or closed.

use std::ops::ControlFlow;
use std::time::Duration;

use deadpool::managed::{Object, Pool};
use futures_util::TryStreamExt;
use tiberius::error::Error;
use tiberius::{QueryItem, QueryStream};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::connect::{Client, execute};
use super::settings::Settings;
use super::{errors, values};
use crate::server::{GRACE, borrowed, within};
use crate::{Feed, SourceError};

/// What to do with a query's text. Only `Run` runs it.
pub(super) enum Request {
    Run(String),
    Describe(String),
    Plan(String),
}

enum Ending {
    /// The server has sent its whole answer.
    Complete,
    /// The feed has enough.
    Early,
    /// The rest of the answer is of no use, for this reason.
    Rejected(String),
}

pub(super) async fn perform(
    pool: Pool<Settings>,
    request: Request,
    mut feed: Feed,
    stop: CancellationToken,
) -> Result<Feed, SourceError> {
    let mut client = borrowed(&pool, &stop).await?;
    // SQL Server has no time limit of its own to wait for.
    let (time, patience) = (feed.time(), Duration::ZERO);
    let outcome = within(time, patience, &stop, exchange(&mut client, &request, &mut feed)).await;

    let is_idle = match &outcome {
        Ok(Ok(ending)) => matches!(ending, Ending::Complete),
        Ok(Err(error)) => errors::is_refusal(error),
        Err(_) => false,
    };
    if !is_idle || !matches!(timeout(GRACE, restore(&mut client, &request)).await, Ok(Ok(()))) {
        tokio::spawn(abandon(Object::take(client)));
    }
    match outcome?.map_err(|error| errors::in_query(&pool.manager().name, error))? {
        Ending::Complete | Ending::Early => Ok(feed),
        Ending::Rejected(reason) => Err(SourceError::Query(reason)),
    }
}

/// `SET ROWCOUNT` is not used to limit rows: it also limits the statements inside functions.
async fn exchange(
    client: &mut Client,
    request: &Request,
    feed: &mut Feed,
) -> Result<Ending, Error> {
    execute(client, "BEGIN TRANSACTION").await?;
    match request {
        Request::Run(sql) => read(client.simple_query(sql).await?, feed).await,
        Request::Describe(sql) => {
            let call = "EXEC sys.sp_describe_first_result_set @tsql = @P1";
            read(client.query(call, &[sql]).await?, feed).await
        }
        Request::Plan(sql) => {
            execute(client, "SET SHOWPLAN_ALL ON").await?;
            read(client.simple_query(sql).await?, feed).await
        }
    }
}

async fn read(mut answer: QueryStream<'_>, feed: &mut Feed) -> Result<Ending, Error> {
    while let Some(item) = answer.try_next().await? {
        match item {
            QueryItem::Metadata(result) if result.result_index() == 0 => {
                feed.start(result.columns().iter().enumerate().map(values::column).collect());
            }
            QueryItem::Metadata(_) => {
                let reason = "SQL Server read this as two queries. Send one SELECT at a time";
                return Ok(Ending::Rejected(reason.to_owned()));
            }
            QueryItem::Row(row) => match values::row(&row) {
                Ok(cells) => {
                    if let ControlFlow::Break(()) = feed.push(cells).await {
                        return Ok(Ending::Early);
                    }
                }
                Err(reason) => return Ok(Ending::Rejected(reason)),
            },
        }
    }
    Ok(Ending::Complete)
}

async fn restore(client: &mut Client, request: &Request) -> Result<(), Error> {
    // Until then the server would only plan the rollback.
    if let Request::Plan(_) = request {
        execute(client, "SET SHOWPLAN_ALL OFF").await?;
    }
    execute(client, "IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION").await
}

/// Tells the server to stop, then closes, which rolls back. The connection is not used again,
/// since the driver loses its place in the answer when a read is given up.
async fn abandon(mut client: Client) {
    let _ = timeout(GRACE, client.cancel_query()).await;
}
