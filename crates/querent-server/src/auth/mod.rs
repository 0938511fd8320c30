//! Who a request is from, and whether it may come in.

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use querent_agent::Caller;
use querent_store::Store;

use crate::identity::{Identity, Protocol};
use crate::{App, ServerSettings, StartError};

#[derive(Clone, Default)]
pub struct AuthSettings {}

pub(crate) struct Auth {}

impl Auth {
    pub async fn new(settings: &ServerSettings, _: &Store) -> Result<Self, StartError> {
        match settings.listen.ip().is_loopback() {
            true => Ok(Self {}),
            false => Err(StartError::Settings("only a loopback address is served".to_owned())),
        }
    }
}

pub(crate) async fn gate(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let (caller, protocol) =
        (Caller::operator(app.tables.clone()), Protocol::of(request.uri().path()));
    request.extensions_mut().insert(Identity { caller, protocol });
    next.run(request).await
}
