//! `querent mcp`. Standard output belongs to the protocol.

use std::io::IsTerminal;

use querent_agent::CancellationToken;
use querent_server::mcp::{Front, Local};
use querent_server::observe;

use crate::config::{Config, variable};
use crate::exit::{Exit, Failure};
use crate::output;

pub async fn run(
    server: Option<&str>,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    observe::start_logging(&config.server.observe);
    if std::io::stdin().is_terminal() {
        output::aside("Waiting for an MCP client on standard input. Ctrl-C stops.");
    }
    match server {
        Some(url) => {
            let key = variable("QUERENT_SERVER_KEY");
            let front = Front::new(url, key.map(Into::into))?;
            if config.db.is_some() {
                output::aside("--db is not used with --server, which has its own sources.");
            }
            front.serve(cancel).await?;
        }
        None => {
            let Config { settings, server, caller, db, .. } = config;
            let local = Local::new(settings.clone(), server.clone(), caller.clone(), db.clone());
            local.serve(cancel).await?;
        }
    }
    Ok(Exit::Done)
}
