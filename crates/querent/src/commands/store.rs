//! `querent store`.

use querent_agent::{CancellationToken, Copied, Querent, words};
use serde_json::json;

use crate::arguments::Store;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, one_line};

pub async fn run(
    command: Store,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let sources = querent.sources();
    match command {
        Store::RotateKey => {
            let rotation = sources.rotate_key().await?;
            let secrets = words::counted(rotation.secrets as u64, "secret");
            let place = rotation.key_place.to_string();
            match config.format {
                Format::Json => {
                    output::print_json(&json!({"secrets": rotation.secrets, "key": place}))?;
                }
                _ => output::print(&format!(
                    "Encrypted {secrets} under the key in {}.\n",
                    one_line(&place)
                ))?,
            }
        }
        Store::Backup { file } => {
            let copied = sources.back_up(&file).await?;
            let advice = format!(
                "The key is not in the backup. Keep {} too, in another place: without it, no \
                 source's location can be read.",
                copied.key_place
            );
            report("Backed up", &copied, Some(advice), config.format)?;
        }
        Store::Restore { file, replace } => {
            report("Restored", &sources.restore(&file, replace).await?, None, config.format)?;
        }
        Store::Move { url, replace } => {
            let url = super::text_of(url, cancel).await?;
            let copied = sources.move_store(url.trim().into(), replace).await?;
            let advice = format!(
                "The old file is as it was. From now on, give that URL as --store or QUERENT_STORE, \
                 and give every machine the key in {}.",
                copied.key_place
            );
            report("Moved", &copied, Some(advice), config.format)?;
        }
    }
    Ok(Exit::Done)
}

fn report(
    verb: &str,
    copied: &Copied,
    advice: Option<String>,
    format: Format,
) -> Result<(), Failure> {
    let Copied { from, to, rows, key_place, locked_secrets } = copied;
    match format {
        Format::Json => output::print_json(&json!({
            "from": from, "to": to, "rows": rows,
            "key": key_place.to_string(), "locked_secrets": locked_secrets,
        }))?,
        _ => {
            let headline = format!("{verb} {} from {from} to {to}.", words::counted(*rows, "row"));
            output::print_line(&headline)?;
        }
    }
    let warning = (*locked_secrets > 0).then(|| {
        let secrets = words::counted(*locked_secrets as u64, "secret");
        format!(
            "{key_place} lacks the key to {secrets}. Copy it there from where they were written."
        )
    });
    advice.into_iter().chain(warning).for_each(|line| output::aside(&one_line(&line)));
    Ok(())
}
