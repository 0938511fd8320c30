//! `querent serve`.

use querent_agent::{CancellationToken, Querent, Settings};
use querent_server::{App, Listener, observe};

use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, progress::Display};

pub async fn run(config: &Config, cancel: &CancellationToken) -> Result<Exit, Failure> {
    let mut settings = config.server.clone();
    observe::start_logging(&settings.observe);
    let listener = Listener::bind(settings.listen)?;
    settings.listen = listener.address;
    let querent = Querent::new(Settings { rests_catalogs: true, ..config.settings.clone() });
    let app = App::new(querent, settings, config.caller.tables.clone()).await?;
    app.require_key().await?;
    if let Some(location) = &config.db {
        let sources = app.querent.sources();
        let offer =
            async |events: &_| sources.offer(&config.caller, location, events, cancel).await;
        Display::brief().during(offer).await?;
    }
    output::print(&format!("Listening on http://{}\n", listener.address))?;
    listener.serve(app, cancel).await;
    Ok(Exit::Done)
}
