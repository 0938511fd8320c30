//! `querent model`.

use querent_agent::{CancellationToken, Installed, ModelChoice, Querent, format_size};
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
            let choice = name.as_ref().unwrap_or(&config.settings.model.choice);
            vec![
                Display::detailed()
                    .during(async |events| models.pull(choice, events, cancel).await)
                    .await?,
            ]
        }
    };

    let default = models.find(&ModelChoice::default()).map(|it| it.path);
    let is_default = |model: &Installed| default.as_ref() == Some(&model.path);
    if config.format == Format::Json {
        let described = |it: &Installed| {
            let path = it.path.display().to_string();
            json!({"name": it.name, "path": path, "bytes": it.bytes, "default": is_default(it)})
        };
        output::print_json(
            &json!({"models": installed.iter().map(described).collect::<Vec<_>>()}),
        )?;
    } else if installed.is_empty() {
        output::print(
            "No model is in the cache. `querent model pull` downloads the default one.\n",
        )?;
    } else {
        let line = |it: &Installed| {
            format!(
                "{}  {}{}\n",
                one_line(&it.name),
                format_size(it.bytes),
                if is_default(it) { "  (local)" } else { "" }
            )
        };
        output::print(&installed.iter().map(line).collect::<String>())?;
    }
    Ok(Exit::Done)
}
