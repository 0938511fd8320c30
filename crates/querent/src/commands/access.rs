//! `querent share` and `querent policy`.

use querent_agent::{CancellationToken, Error, GroupPolicy, Querent, Sources, parse_policy};
use serde_json::json;

use crate::access_arguments::{Policy, Share};
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, progress::Display, rows};

pub async fn share(
    command: Share,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (sources, caller) = (querent.sources(), &config.caller);
    let name = source_name(sources, config, cancel).await?;
    let shares = match command {
        Share::List => sources.shares(caller, &name).await?,
        Share::Add { with } => sources.share(caller, &name, &with).await?,
        Share::Remove { with } => sources.unshare(caller, &name, &with).await?,
    };
    match config.format {
        Format::Json => output::print_json(&json!({"shares": shares}))?,
        _ if shares.is_empty() => {
            let line = format!("{name} is shared with nobody. `querent share add` shares it.");
            output::aside(&output::one_line(&line));
        }
        format => {
            let rows = shares.iter().map(|it| [it.with.clone(), format!("{:.0}", it.created_at)]);
            rows::print(&rows::of_texts(["shared with", "since"], rows), format)?;
        }
    }
    Ok(Exit::Done)
}

pub async fn policy(
    command: Policy,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let (sources, caller) = (querent.sources(), &config.caller);
    let name = source_name(sources, config, cancel).await?;
    let (outcome, line) = match command {
        Policy::List => return list(&sources.policies(caller, &name).await?, config.format),
        Policy::Set { group, file } => {
            let policy = parse_policy(&match file.to_str() {
                Some("-") => super::text_of("-".to_owned(), cancel).await?,
                _ => crate::input::read(&file)?.text,
            })?;
            let save = async |events: &_| {
                sources.set_policy(caller, &name, &group, &policy, events, cancel).await
            };
            let saved = Display::brief().during(save).await?;
            (json!(saved), format!("The policy for {group} is in force on {name}."))
        }
        Policy::Remove { group } => {
            sources.remove_policy(caller, &name, &group).await?;
            (json!({"group": group}), format!("Removed the policy for {group} from {name}."))
        }
    };
    match config.format {
        Format::Json => output::print_json(&outcome)?,
        _ => output::print_line(&line)?,
    }
    Ok(Exit::Done)
}

fn list(policies: &[GroupPolicy], format: Format) -> Result<Exit, Failure> {
    match format {
        Format::Json => output::print_json(&json!({"policies": policies}))?,
        _ if policies.is_empty() => {
            output::aside("It has no policy. Set one with `querent policy set GROUP FILE`.");
        }
        _ => {
            let block = |it: &GroupPolicy| format!("# {}\n{:#}\n", it.group, it.policy);
            output::print(&output::harmless(&policies.iter().map(block).collect::<String>()))?;
        }
    }
    Ok(Exit::Done)
}

/// A registered source is not opened. A path or a URL gets the entry that `serve --db` gives it.
async fn source_name(
    sources: &Sources,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<String, Failure> {
    let (caller, given) = (&config.caller, config.source()?);
    match sources.managed(caller, given).await {
        Ok(registration) => Ok(registration.record.name),
        Err(Error::UnknownSource(_)) => {
            let offer = async |events: &_| sources.offer(caller, given, events, cancel).await;
            Ok(Display::brief().during(offer).await?)
        }
        Err(error) => Err(error.into()),
    }
}
