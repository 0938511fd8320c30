//! `querent host`.

use querent_agent::{Querent, host_rule};
use serde_json::json;

use crate::arguments::Host;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, rows};

pub async fn run(command: Host, config: &Config) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (sources, caller) = (querent.sources(), &config.caller);
    let mut allowed = sources.allowed_hosts().await?;
    match command {
        Host::List => {}
        Host::Allow { hosts } => {
            allowed = sources.set_allowed_hosts(caller, &[allowed, hosts].concat()).await?;
        }
        Host::Remove { hosts } => {
            for host in hosts {
                let rule = host_rule(&host)?;
                let place = allowed.iter().position(|it| *it == rule).ok_or_else(|| {
                    Failure::new(format!("{rule} is not on the list. `querent host list` shows it"))
                })?;
                allowed.remove(place);
            }
            allowed = sources.set_allowed_hosts(caller, &allowed).await?;
        }
    }
    match config.format {
        Format::Json => output::print_json(&json!({"hosts": allowed}))?,
        _ if allowed.is_empty() => output::aside(
            "No host is allowed, so members can only upload. Add one with `querent host allow HOST`.",
        ),
        format => {
            rows::print(&rows::of_texts(["host"], allowed.into_iter().map(|it| [it])), format)?;
        }
    }
    Ok(Exit::Done)
}
