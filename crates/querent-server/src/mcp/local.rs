//! `querent mcp` on its own: the tools run in this process, as the operator.
//!
//! The client is answered at once. The store and the database open meanwhile, a call waits for
//! them, and what failed to open is tried again by the next call.

use std::sync::Arc;

use querent_agent::{Caller, CancellationToken, Querent, Settings};
use rmcp::model::{CallToolResult, JsonObject, Tool};
use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::calls::{Call, Only};
use super::handler::{Handler, Progress, failure};
use crate::identity::{Budget, Credential, Identity, Protocol};
use crate::observe::logged_notices;
use crate::{App, ServerSettings, StartError};

pub struct Local {
    settings: Settings,
    server: ServerSettings,
    who: Identity,
    location: Option<String>,
    /// With the folder that stands in for a home which cannot be written.
    app: OnceCell<(App, Option<TempDir>)>,
    only: OnceCell<Only>,
}

impl Local {
    /// With no `location`, it offers the operator's registered sources.
    pub fn new(
        settings: Settings,
        server: ServerSettings,
        operator: Caller,
        location: Option<String>,
    ) -> Self {
        // Nothing listens, so what a config file says of addresses and sign-in does not apply.
        let ServerSettings { listen, auth, .. } = ServerSettings::default();
        Self {
            settings,
            server: ServerSettings { listen, auth, ..server },
            who: Identity {
                caller: operator,
                protocol: Protocol::Mcp,
                budget: Budget::default(),
                credential: Credential::None,
            },
            location,
            app: OnceCell::new(),
            only: OnceCell::new(),
        }
    }

    pub async fn serve(self, stop: &CancellationToken) -> Result<(), StartError> {
        let local = Arc::new(self);
        let early = Arc::clone(&local);
        let opening = tokio::spawn(async move {
            if let Err(error) = early.opened().await {
                tracing::warn!("{error}");
            }
        });
        let outcome = Handler::Local(Arc::clone(&local)).serve_stdio(stop).await;
        opening.abort();
        if let Some((app, stand_in)) = local.app.get() {
            app.shut_down().await;
            // The process ends without waiting for the tasks that still hold it.
            stand_in.iter().for_each(|it| drop(std::fs::remove_dir_all(it)));
        }
        outcome
    }

    pub(super) async fn call(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        progress: Progress,
    ) -> CallToolResult {
        match self.opened().await {
            Ok((app, only)) => {
                let call = Call { app, who: &self.who, only, is_local: true, progress };
                call.run(tool, arguments).await
            }
            Err(error) => failure(format!("not_open: {error}.")),
        }
    }

    async fn opened(&self) -> Result<(&App, Option<&Only>), StartError> {
        let (app, _) = self.app.get_or_try_init(|| self.start()).await?;
        let Some(location) = &self.location else { return Ok((app, None)) };
        Ok((app, Some(self.only.get_or_try_init(|| self.offer(app, location)).await?)))
    }

    async fn start(&self) -> Result<(App, Option<TempDir>), StartError> {
        let (mut querent, mut stand_in) = (Querent::new(self.settings.clone()), None);
        if let Err(error) = querent.store().await {
            // A store that is there may hold knowledge, without which answers would differ.
            let is_absent = matches!(querent.sources().describe_store().await, Ok(None));
            let Some(folder) = is_absent.then(tempfile::tempdir).and_then(Result::ok) else {
                return Err(error.into());
            };
            tracing::warn!("conversations last only until this process ends: {error}");
            let mut settings = self.settings.clone();
            settings.store.home = folder.path().to_owned();
            (querent, stand_in) = (Querent::new(settings), Some(folder));
        }
        let app = App::new(querent, self.server.clone(), self.who.caller.tables.clone()).await?;
        app.start_chores();
        Ok((app, stand_in))
    }

    async fn offer(&self, app: &App, location: &str) -> Result<Only, StartError> {
        let events = logged_notices();
        let (sources, operator, cancel) = (app.querent.sources(), &self.who.caller, &app.draining);
        let name = sources.offer(operator, location, &events, cancel).await?;
        let (_, database) = sources.served(operator, Some(&name), &events, cancel).await?;
        let registered = sources.scope(operator, &database).await?.map(|it| it.record.name);
        let aliases = registered.into_iter().chain([database.location().to_owned()]).collect();
        Ok(Only { name, aliases })
    }
}
