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
    let allowed = match command {
        Host::List => sources.allowed_hosts().await?,
        Host::Allow { hosts } => {
            sources.change_allowed_hosts(caller, |all| all.extend(hosts)).await?
        }
        Host::Remove { hosts } => {
            let rules = hosts.iter().map(|it| host_rule(it)).collect::<Result<Vec<_>, _>>()?;
            let listed = sources.allowed_hosts().await?;
            if let Some(rule) = rules.iter().find(|it| !listed.contains(it)) {
                let message = format!("{rule} is not on the list. `querent host list` shows it");
                return Err(Failure::new(message));
            }
            sources.change_allowed_hosts(caller, |all| all.retain(|it| !rules.contains(it))).await?
        }
    };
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
