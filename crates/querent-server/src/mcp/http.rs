//! Streamable HTTP at `/mcp`. There is no session, so any replica can take any request.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use axum::Router;
use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::response::Response;
use axum::routing::post;
use querent_agent::CancellationToken;
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, CancelledNotification, JsonObject, RequestId, Tool};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::calls::Call;
use super::handler::{Handler, Progress, failure};
use crate::error::ApiError;
use crate::identity::Identity;
use crate::{App, extract};

pub struct Served {
    app: App,
    running: Mutex<Vec<Weak<Running>>>,
}

struct Running {
    caller: String,
    id: RequestId,
    cancel: CancellationToken,
}

pub fn routes(app: &App) -> Router<App> {
    // The gate has checked Host and Origin, and knows the server's public names.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(app.settings.limits.body_bytes);
    let served = Arc::new(Served { app: app.clone(), running: Mutex::default() });
    let (handler, sessions) =
        (Handler::Served(Arc::clone(&served)), NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions.into(), config);
    let receive = async move |who: Identity, request: Request| -> Result<Response, ApiError> {
        let (parts, body) = request.into_parts();
        let body = extract::body(Request::from_parts(parts.clone(), body), &served.app).await?;
        if let Ok(notification) = serde_json::from_slice::<CancelledNotification>(&body) {
            served.cancel(&who, notification.params.request_id.as_ref());
        }
        Ok(service.handle(Request::from_parts(parts, Body::from(body))).await.map(Body::new))
    };
    Router::new().route("/mcp", post(receive))
}

impl Served {
    pub async fn call(
        &self,
        tool: &Tool,
        arguments: JsonObject,
        progress: Progress,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResult {
        let who = context.extensions.get::<Parts>().and_then(|it| it.extensions.get::<Identity>());
        let Some(who) = who else { return failure("unauthenticated: send a key.") };
        let (caller, id) = (who.caller.name.clone(), context.id.clone());
        let running = Arc::new(Running { caller, id, cancel: context.ct.clone() });
        self.running().push(Arc::downgrade(&running));
        let call = Call { app: &self.app, who, only: None, is_local: false, progress };
        call.run(tool, arguments).await
    }

    /// A newer client cancels by hanging up, and an older one by a request of its own. Two clients
    /// of one person may use the same id at once, and then neither is stopped.
    fn cancel(&self, who: &Identity, id: Option<&RequestId>) {
        let is_meant = |it: &Arc<Running>| it.caller == who.caller.name && Some(&it.id) == id;
        let meant =
            Vec::from_iter(self.running().iter().filter_map(Weak::upgrade).filter(is_meant));
        if let [only] = &meant[..] {
            only.cancel.cancel();
        }
    }

    fn running(&self) -> MutexGuard<'_, Vec<Weak<Running>>> {
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        running.retain(|it| it.strong_count() > 0);
        running
    }
}
