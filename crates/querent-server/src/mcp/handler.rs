//! What a client speaks to, whatever the transport and wherever the tools run.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use querent_agent::{CancellationToken, words};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::mpsc;

use super::http::Served;
use super::tools::{self, INSTRUCTIONS, TOOLS};
use super::{Front, Local};
use crate::StartError;

/// The longest silence during a call. Clients and proxies take a longer one for a failure.
const BEAT: Duration = Duration::from_secs(10);
/// Of a line of standard input. A longer one is skipped, and refused if its id comes early in it.
const MESSAGE_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub enum Handler {
    Served(Arc<Served>),
    Local(Arc<Local>),
    Front(Arc<Front>),
}

/// Tells the client what a call is doing, if it asked to be told.
pub struct Progress(mpsc::UnboundedSender<String>);

impl Progress {
    pub fn tell(&self, message: String) {
        let _ = self.0.send(message);
    }
}

/// It has no structured content, which some clients would check against the output schema.
pub fn failure(message: impl Into<String>) -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text(message)])
}

impl Handler {
    /// Until standard input ends, or `stop`.
    pub async fn serve_stdio(self, stop: &CancellationToken) -> Result<(), StartError> {
        let (input, output) = rmcp::transport::stdio();
        let transport = AsyncRwTransport::<RoleServer, _, _>::new(input, output)
            .with_max_line_length(MESSAGE_BYTES);
        match self.serve_with_ct(transport, stop.child_token()).await {
            Ok(service) => drop(service.waiting().await),
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {}
            Err(error) => {
                return Err(StartError::Settings(format!(
                    "no MCP session began: {}. Let an MCP client start this command",
                    words::shortened(&error.to_string(), 200)
                )));
            }
        }
        Ok(())
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let name = Implementation::new("querent", env!("CARGO_PKG_VERSION")).with_title("Querent");
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(name)
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(TOOLS.to_vec()))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        tools::named(name).cloned()
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::named(&request.name) else {
            let names = words::listed(&TOOLS.each_ref().map(|it| it.name.to_string()), "or");
            let name = words::shortened(&request.name, 60);
            let message = format!("there is no tool `{name}`. Call {names}");
            return Err(ErrorData::invalid_params(message, None));
        };
        let (sender, messages) = mpsc::unbounded_channel();
        let (arguments, progress) = (request.arguments.unwrap_or_default(), Progress(sender));
        let call = match self {
            Self::Served(served) => served.call(tool, arguments, progress, &context).boxed(),
            Self::Local(local) => local.call(tool, arguments, progress).boxed(),
            Self::Front(front) => front.call(tool, arguments, progress).boxed(),
        };
        // Dropping the call stops the model and the query.
        let call = AssertUnwindSafe(reported(call, messages, &context)).catch_unwind();
        let result = match context.ct.run_until_cancelled(call).await {
            Some(Ok(result)) => result,
            Some(Err(_)) => failure("internal_error: the tool failed. The log has the cause."),
            None => failure("cancelled: the call was stopped before it had a result."),
        };
        Ok(result.into())
    }
}

/// Sends on each message, and all of them before the result.
async fn reported(
    call: impl Future<Output = CallToolResult>,
    mut messages: mpsc::UnboundedReceiver<String>,
    context: &RequestContext<RoleServer>,
) -> CallToolResult {
    let Some(token) = context.meta.get_progress_token() else { return call.await };
    let (mut call, mut result) = (pin!(call), None);
    let (mut message, mut sent) = ("Working".to_owned(), 0_u32);
    loop {
        if messages.is_empty()
            && let Some(result) = result.take()
        {
            return result;
        }
        tokio::select! {
            biased;
            Some(next) = messages.recv() => message = next,
            ended = &mut call, if result.is_none() => {
                result = Some(ended);
                continue;
            }
            () = tokio::time::sleep(BEAT) => {}
        }
        // Steps come in no known number, so this only counts them.
        sent += 1;
        let step = ProgressNotificationParam::new(token.clone(), sent.into());
        let _ = context.peer.notify_progress(step.with_message(&message)).await;
    }
}
