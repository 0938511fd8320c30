//! Rates, budgets, and the queue before the embedded model.
//!
//! Budgets are in the store, and replicas share them. Every other limit is one process's own.

mod budget;
mod prices;
mod queue;
mod rates;
mod tickets;

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use querent_agent::{Prices, Settings};

pub(crate) use budget::{Allowance, DAY_SECONDS, today};
pub(crate) use prices::{charge, cost_of, in_units};
pub(crate) use rates::{Rates, network_of};
use tickets::Desk;
pub(crate) use tickets::Ticket;

use crate::error::ApiError;
use crate::identity::Identity;
use crate::{App, ServerSettings, StartError, observe, web};

/// A minute's requests. It only stops a program that has run away.
const MEMBER_RATE: u32 = 6000;

#[derive(Clone)]
pub struct LimitSettings {
    /// Of any body but an upload.
    pub body_bytes: usize,
    pub upload_bytes: u64,
    /// For all of one user's uploads together.
    pub upload_quota_bytes: u64,
    /// Of a result's cells, as text.
    pub export_bytes: u64,
    /// Each user's requests in a minute, with 0 for no limit. When absent, only members have one.
    pub rate: Option<u32>,
    /// The same for each address, of requests with no identity.
    pub anonymous_rate: u32,
    /// For a user who has no budget of their own.
    pub daily_tokens: Option<u64>,
    pub daily_cost: Option<f64>,
    /// Turns in flight.
    pub turns: usize,
    /// When absent, a share of all there may be. The operator then has no bound of their own.
    pub turns_per_user: Option<usize>,
    /// Turns that wait for the embedded model.
    pub queue: usize,
    /// For a million tokens.
    pub input_price: Option<f64>,
    pub cached_input_price: Option<f64>,
    pub output_price: Option<f64>,
}

impl Default for LimitSettings {
    fn default() -> Self {
        Self {
            body_bytes: 1 << 20,
            upload_bytes: 100 << 20,
            upload_quota_bytes: 1 << 30,
            export_bytes: 1 << 30,
            rate: None,
            anonymous_rate: 600,
            daily_tokens: None,
            daily_cost: None,
            turns: 2048,
            turns_per_user: None,
            queue: 100,
            input_price: None,
            cached_input_price: None,
            output_price: None,
        }
    }
}

pub(crate) struct Limits {
    pub prices: Option<Prices>,
    pub desk: Arc<Desk>,
    users: Rates,
    addresses: Rates,
}

impl Limits {
    pub fn new(server: &ServerSettings, agent: &Settings) -> Result<Self, StartError> {
        let settings = &server.limits;
        let prices =
            Prices::of(settings.input_price, settings.cached_input_price, settings.output_price)
                .map_err(|fix| StartError::Settings(fix.to_owned()))?;
        if settings.daily_cost.is_some() && prices.is_none() {
            return Err(StartError::Settings(
                "--daily-cost cannot be kept without the model's prices. Give --input-price and \
                 --output-price, or use --daily-tokens"
                    .to_owned(),
            ));
        }
        let desk = Arc::new(Desk::new(settings, !agent.model.choice.is_hosted()));
        Ok(Self { prices, desk, users: Rates::default(), addresses: Rates::default() })
    }

    /// For work that may call the model.
    pub async fn admit(&self, app: &App, who: &Identity) -> Result<Ticket, ApiError> {
        if app.draining.is_cancelled() {
            return Err(draining());
        }
        // The ticket comes first, so that a turn that ends meanwhile is counted at least once.
        let (ticket, others) = self.desk.issue(&who.caller)?;
        Allowance::of(&app.settings.limits, who).check(app, who, others).await?;
        Ok(ticket)
    }

    fn count_user(&self, settings: &LimitSettings, who: &Identity) -> Result<(), ApiError> {
        let rate = settings.rate.unwrap_or(if who.caller.is_admin() { 0 } else { MEMBER_RATE });
        self.users.take(&who.caller.name, rate).map_err(|wait| too_fast(rate, wait))
    }

    fn count_stranger(
        &self,
        settings: &LimitSettings,
        address: Option<IpAddr>,
    ) -> Result<(), ApiError> {
        let (network, rate) =
            (address.map(network_of).unwrap_or_default(), settings.anonymous_rate);
        self.addresses.take(&network, rate).map_err(|wait| too_fast(rate, wait))
    }
}

/// For the requests that the gate lets in.
pub(crate) async fn pace(State(app): State<App>, request: Request, next: Next) -> Response {
    let (settings, who) = (&app.settings.limits, request.extensions().get::<Identity>());
    who.into_iter().for_each(observe::identified);
    let admission = match who {
        _ if observe::is_health_check(request.uri().path()) => Ok(()),
        _ if web::is_asked_for(&request) => Ok(()),
        _ if app.draining.is_cancelled() => Err(draining()),
        Some(who) => app.limits.count_user(settings, who),
        None => app.limits.count_stranger(settings, address_of(&request)),
    };
    match admission {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    }
}

/// For those that it turns away. They are counted afterwards, or a stranger behind the same proxy
/// could lock users out.
pub(crate) async fn pace_refused(State(app): State<App>, request: Request, next: Next) -> Response {
    let address = address_of(&request);
    let response = next.run(request).await;
    if response.status() == StatusCode::UNAUTHORIZED
        && let Err(refusal) = app.limits.count_stranger(&app.settings.limits, address)
    {
        return refusal.into_response();
    }
    response
}

/// The connection's. A forwarding header could say anything.
pub(crate) fn address_of(request: &Request) -> Option<IpAddr> {
    request.extensions().get::<ConnectInfo<SocketAddr>>().map(|it| it.ip().to_canonical())
}

fn too_fast(rate: u32, wait: Duration) -> ApiError {
    let message = format!("the limit is {rate} requests a minute. Wait, then try again");
    ApiError::new(StatusCode::TOO_MANY_REQUESTS, "rate_limited", message).retry_after(wait)
}

/// Another replica can take the request at once.
pub(crate) fn draining() -> ApiError {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "draining", "this server is stopping. Try again")
        .retry_after(Duration::from_secs(1))
}
