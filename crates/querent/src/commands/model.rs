//! `querent model`.

use querent_agent::{
    CancellationToken, Error, Events, Installed, ModelChoice, Querent, format_size,
};
use serde_json::json;

use crate::arguments::Model;
use crate::config::Config;
use crate::exit::{Exit, Failure};
use crate::output::{self, Format, one_line, progress::Display};

pub async fn run(
    command: Model,
    config: &Config,
    cancel: &CancellationToken,
) -> Result<Exit, Failure> {
    let querent = Querent::new(config.settings.clone());
    let models = querent.models();
    let installed = match command {
        Model::List => models.installed()?,
        Model::Pull { name } => {
            let work = async |events: &_| pull(&querent, name.as_ref(), events, cancel).await;
            Display::detailed().during(work).await?
        }
    };

    let default = models.find(&ModelChoice::default()).map(|it| it.path);
    let is_default = |model: &Installed| default.as_ref() == Some(&model.path);
    let embedder = querent.embeddings().find().map(|it| it.path);
    let is_embedder = |model: &Installed| embedder.as_ref() == Some(&model.path);
    if config.format == Format::Json {
        let described = |it: &Installed| {
            let path = it.path.display().to_string();
            json!({
                "name": it.name, "path": path, "bytes": it.bytes, "default": is_default(it),
                "embedding": is_embedder(it),
            })
        };
        output::print_json(
            &json!({"models": installed.iter().map(described).collect::<Vec<_>>()}),
        )?;
    } else if installed.is_empty() {
        output::print(
            "No model is in the cache. `querent model pull` downloads the default ones.\n",
        )?;
    } else {
        let line = |it: &Installed| {
            format!(
                "{}  {}{}\n",
                one_line(&it.name),
                format_size(it.bytes),
                match (is_default(it), is_embedder(it)) {
                    (true, _) => "  (local)",
                    (_, true) => "  (embedding)",
                    _ => "",
                }
            )
        };
        output::print(&installed.iter().map(line).collect::<String>())?;
    }
    Ok(Exit::Done)
}

/// With no name, whichever of the two chosen models run in this process.
async fn pull(
    querent: &Querent,
    name: Option<&ModelChoice>,
    events: &Events,
    cancel: &CancellationToken,
) -> Result<Vec<Installed>, Error> {
    let choice = name.unwrap_or(&querent.settings().model.choice);
    let embedder = match name {
        Some(_) => None,
        None => querent.embeddings().pull(events, cancel).await?,
    };
    let chat = match choice.is_hosted() && embedder.is_some() {
        true => None,
        false => Some(querent.models().pull(choice, events, cancel).await?),
    };
    Ok(chat.into_iter().chain(embedder).collect())
}
