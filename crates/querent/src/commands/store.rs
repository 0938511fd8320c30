//! `querent store`.

use querent_agent::{Querent, words};

use crate::arguments::Store;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, one_line};

pub async fn run(command: Store, config: &Config) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    match command {
        Store::RotateKey => {
            let rotation = querent.sources().rotate_key().await?;
            let secrets = words::counted(rotation.secrets as u64, "secret");
            let place = rotation.key_place.to_string();
            match config.format {
                Format::Json => output::print_json(
                    &serde_json::json!({"secrets": rotation.secrets, "key": place}),
                )?,
                _ => output::print(&format!(
                    "Encrypted {secrets} under the key in {}.\n",
                    one_line(&place)
                ))?,
            }
        }
    }
    Ok(Exit::Done)
}
