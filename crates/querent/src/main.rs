//! The `querent` command line.

mod arguments;
mod commands;
mod config;
mod exit;
mod input;
mod options;
mod output;

use std::process::ExitCode;

use querent_agent::CancellationToken;

use arguments::Arguments;
use config::Config;
use exit::{Exit, Failure};

fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::from_command_line();
    let format = options.format.unwrap_or_default();
    let outcome =
        Config::resolve(options).map_err(|failure| (failure, format)).and_then(|config| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime
                .map_err(|error| (Failure::new(format!("cannot start: {error}")), config.format))?;
            let cancel = CancellationToken::new();
            runtime.spawn(cancel_on_interrupt(cancel.clone()));
            let outcome = runtime.block_on(commands::run(command, &config, &cancel));
            runtime.shutdown_background();
            outcome.map_err(|failure| (failure, config.format))
        });
    outcome.unwrap_or_else(|(failure, format)| failure.report(format)).into()
}

/// The first Ctrl-C stops the work and tidies up. The second does not wait for that.
async fn cancel_on_interrupt(cancel: CancellationToken) {
    if tokio::signal::ctrl_c().await.is_ok() {
        cancel.cancel();
        let _ = tokio::signal::ctrl_c().await;
        std::process::exit(Exit::Interrupted as i32);
    }
}
