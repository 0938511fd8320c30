//! Opens connections for the pool, and checks them before each use.

use deadpool::managed::{Manager, Metrics, RecycleError, RecycleResult};
use oracledb::Connection;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::errors::{self, Fault, contained};
use super::settings::Settings;
use crate::SourceError;
use crate::server::GRACE;
use crate::worker::Worker;

/// Text such as `'2024-02-29'` and `'1.5'` then converts the same way on every server. The driver
/// does not say in which zone a local timestamp comes, so the two candidates are made one.
const SESSION: [&str; 2] = [
    "ALTER SESSION SET NLS_CALENDAR = 'GREGORIAN' NLS_DATE_LANGUAGE = 'AMERICAN' \
     NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF' \
     NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZH:TZM' NLS_NUMERIC_CHARACTERS = '.,'",
    "ALTER SESSION SET TIME_ZONE = DBTIMEZONE",
];

pub(super) struct Session {
    pub connection: Connection,
    /// The database's time zone: an offset such as `+00:00`, or a region's name.
    pub zone: String,
}

impl Manager for Settings {
    type Type = Worker<Session>;
    type Error = SourceError;

    /// The driver's own timeout covers only the TCP handshake.
    async fn create(&self) -> Result<Worker<Session>, SourceError> {
        let settings = self.clone();
        let start = move || start_session(&settings);
        timeout(self.connect_timeout, Worker::start("oracle", start))
            .await
            .unwrap_or_else(|_| Err(SourceError::silent(&self.name, self.connect_timeout)))
    }

    async fn recycle(
        &self,
        worker: &mut Worker<Session>,
        _: &Metrics,
    ) -> RecycleResult<SourceError> {
        let ping = |session: &mut Session, _| {
            let connection = &session.connection;
            Ok(connection.set_call_timeout(Some(GRACE)).and_then(|()| connection.ping()).is_ok())
        };
        match timeout(GRACE, worker.run(&CancellationToken::new(), ping)).await {
            Ok(Ok(true)) => Ok(()),
            _ => Err(RecycleError::message("the connection has ended")),
        }
    }
}

fn start_session(settings: &Settings) -> Result<Session, SourceError> {
    let explain = |fault: Fault| errors::at_login(&settings.name, fault);
    let connection = contained(|| oracledb::connect(settings.config.clone())).map_err(explain)?;
    let zone = contained(|| {
        connection.set_call_timeout(Some(settings.connect_timeout))?;
        for statement in SESSION {
            connection.execute(statement, &[])?;
        }
        if let Some(schema) = &settings.schema {
            connection.execute(&format!("ALTER SESSION SET CURRENT_SCHEMA = \"{schema}\""), &[])?;
        }
        connection.query_row("SELECT DBTIMEZONE FROM sys.dual", &[])?.take(0)
    });
    Ok(Session { zone: zone.map_err(explain)?, connection })
}
