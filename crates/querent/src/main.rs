//! The `querent` command line.

mod access_arguments;
mod account_arguments;
mod arguments;
mod commands;
mod config;
mod eval_arguments;
mod exit;
mod input;
mod knowledge_arguments;
mod limit_values;
mod options;
mod output;
mod serve_options;

use std::process::ExitCode;

use querent_agent::CancellationToken;
use tokio::runtime::Builder;

use arguments::{Arguments, Command};
use config::Config;
use exit::{Exit, Failure};

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_one_heap_a_core();
    let Arguments { mut command, options } = Arguments::from_command_line();
    let format = options.format.unwrap_or_default();
    let serving = match &mut command {
        Command::Serve(serving) => std::mem::take(&mut **serving),
        _ => Default::default(),
    };
    let config = Config::resolve(options, serving).map_err(|failure| (failure, format));
    let outcome = config.and_then(|it| run(command, &it).map_err(|failure| (failure, it.format)));
    outcome.unwrap_or_else(|(failure, format)| failure.report(format)).into()
}

/// glibc would keep eight, and what is freed in one is of no use to the threads of another.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_one_heap_a_core() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: it takes two integers, and no other thread has started.
    #[allow(unsafe_code)]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, cores as libc::c_int)
    };
}

fn run(command: Command, config: &Config) -> Result<Exit, Failure> {
    let mut runtime = match command {
        Command::Serve(_) | Command::Mcp { .. } => Builder::new_multi_thread(),
        _ => Builder::new_current_thread(),
    };
    // As much as the main thread has, for which the guard's limits on depth are made.
    let runtime = runtime.enable_all().thread_stack_size(8 << 20).build();
    let runtime = runtime.map_err(|error| Failure::new(format!("cannot start: {error}")))?;
    let cancel = CancellationToken::new();
    let is_chat = matches!(command, Command::Chat { .. }) && commands::chat::is_interactive();
    runtime.spawn(cancel_on_interrupt(cancel.clone(), !is_chat));
    let outcome = runtime.block_on(commands::run(command, config, &cancel));
    runtime.shutdown_background();
    outcome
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
