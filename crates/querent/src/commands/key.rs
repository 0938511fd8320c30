//! `querent key`.

use jiff::Timestamp;
use querent_agent::Querent;
use querent_server::auth::{Accounts, KeySummary, NewKey};
use serde_json::json;

use crate::account_arguments::Key;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, rows};

pub async fn run(command: Key, config: &Config) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let accounts = Accounts::of(&querent).await?;
    match command {
        Key::Create { user, name, expires, open_webui } => {
            let (user, name) = (Some(user), name.unwrap_or_default());
            let new = NewKey { user, name, expires_at: expires, open_webui };
            match (accounts.create_key(new).await?, config.format) {
                (created, Format::Json) => output::print_json(&created)?,
                (created, _) => {
                    output::print(&format!("{}\n", created.key))?;
                    let id = created.summary.id;
                    output::aside(&format!(
                        "It is shown only now. To end it: querent key revoke {id}"
                    ));
                }
            }
        }
        Key::List { user } => list(&accounts.keys(user.as_deref()).await?, config.format)?,
        Key::Revoke { id } => match (accounts.revoke_key(&id, None).await?, config.format) {
            (key, Format::Json) => output::print_json(&key)?,
            (key, _) => {
                let news = format!("Revoked the key {}… of {}.", key.prefix, key.user);
                output::print_line(&news)?;
            }
        },
    }
    Ok(Exit::Done)
}

fn list(keys: &[KeySummary], format: Format) -> Result<(), Failure> {
    if format == Format::Json {
        return output::print_json(&json!({"keys": keys}));
    }
    if keys.is_empty() {
        output::aside("There is no key. Make one with `querent key create USER`.");
        return Ok(());
    }
    let time = |it: Option<Timestamp>| it.map_or("never".to_owned(), |it| format!("{it:.0}"));
    let row = |key: &KeySummary| {
        let KeySummary { id, user, name, prefix, open_webui, expires_at, used_at, .. } =
            key.clone();
        let kind = if open_webui { "Open WebUI" } else { "personal" };
        [id, user, name, prefix + "…", kind.to_owned(), time(expires_at), time(used_at)]
    };
    let names = ["id", "user", "name", "key", "kind", "expires", "last used"];
    rows::print(&rows::of_texts(names, keys.iter().map(row)), format)
}
