//! The `querent` command line.

mod arguments;
mod commands;
mod config;
mod exit;
mod input;
mod knowledge_arguments;
mod options;
mod output;

use std::process::ExitCode;

use querent_agent::CancellationToken;

use arguments::{Arguments, Command};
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
            let is_chat =
                matches!(command, Command::Chat { .. }) && commands::chat::is_interactive();
            runtime.spawn(cancel_on_interrupt(cancel.clone(), !is_chat));
            let outcome = runtime.block_on(commands::run(command, &config, &cancel));
            runtime.shutdown_background();
            outcome.map_err(|failure| (failure, config.format))
        });
    outcome.unwrap_or_else(|(failure, format)| failure.report(format)).into()
}

/// The first signal stops the work and tidies up. A second Ctrl-C does not wait for that.
async fn cancel_on_interrupt(cancel: CancellationToken, minds_ctrl_c: bool) {
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c(), if minds_ctrl_c => {}
        Ok(()) = told_to_end() => {}
        else => return,
    }
    cancel.cancel();
    // Wrappers such as `timeout` send one signal twice.
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    let _ = tokio::signal::ctrl_c().await;
    std::process::exit(Exit::Interrupted as i32);
}

/// By `kill`, or by a terminal that closes. Under `nohup` no output goes to one, and the work goes on.
#[cfg(unix)]
async fn told_to_end() -> std::io::Result<()> {
    use std::io::IsTerminal;
    use tokio::signal::unix::{SignalKind, signal};
    let hang_up = async { signal(SignalKind::hangup()).ok()?.recv().await };
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        _ = terminate.recv() => Ok(()),
        Some(()) = hang_up, if std::io::stderr().is_terminal() => Ok(()),
    }
}

#[cfg(not(unix))]
async fn told_to_end() -> std::io::Result<()> {
    std::future::pending().await
}
