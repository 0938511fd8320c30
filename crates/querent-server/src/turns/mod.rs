//! Runs a turn apart from the request that started it, so that a client can leave and come back.

mod elsewhere;
mod event;
mod log;
mod registry;

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use futures_util::FutureExt;
use querent_agent::{Answer, Ask, Database, Event, new_conversation_id};

pub use elsewhere::{Sent, announce};
pub use event::{Step, TurnEvent};
use log::Log;
pub use log::Turn;
pub use registry::Turns;

use crate::App;
use crate::error::ApiError;
use crate::identity::Identity;
use crate::limits::Ticket;
use crate::work::Work;

#[derive(Default)]
pub struct Question {
    /// May be absent where there is one.
    pub source: Option<String>,
    pub ask: Ask,
    /// Says yes to a query that the cost gate holds back.
    pub allow_costly: bool,
}

impl App {
    /// Whatever can be refused is refused here, before a stream has begun.
    pub(crate) async fn start_turn(
        &self,
        who: &Identity,
        question: Question,
    ) -> Result<Arc<Turn>, ApiError> {
        let Question { source, mut ask, allow_costly } = question;
        ask.validate()?;
        let id = ask.id.insert(uuid::Uuid::now_v7().to_string()).clone();
        let conversation = ask.conversation.get_or_insert_with(new_conversation_id).clone();

        let (log, is_admin) = (Log::default(), who.caller.is_admin());
        let heard = log.clone();
        let work = Work::listening(self, who, "ask", move |event| match event {
            Event::Costly(approval) if allow_costly => approval.grant(),
            // `started` comes first.
            _ if heard.is_empty() => {}
            other => heard.extend(TurnEvent::of(other, is_admin)),
        });
        work.activity().begin_turn(&id, &ask);
        let database = work.open(source.as_deref()).await?;
        let ticket = work.admit().await?;

        let source = work.activity().source.clone().unwrap_or_default();
        log.extend([TurnEvent::Started { id: id.clone(), conversation, source: source.clone() }]);
        let (owner, cancel) = (who.caller.name.clone(), work.cancel.clone());
        let turn = Arc::new(Turn { id, source, cancel, owner, log });
        self.turns.add(&turn, &database);
        self.in_flight.spawn(take(Arc::clone(&turn), work, ticket, database, ask));
        Ok(turn)
    }
}

async fn take(turn: Arc<Turn>, work: Work, mut ticket: Ticket, database: Arc<Database>, ask: Ask) {
    let app = work.app.clone();
    let answering = work.run(async {
        let queued = |ahead: u64| turn.log.extend([Step::Queued.event(None, Some(ahead))]);
        work.wait_for_model(&mut ticket, queued).await?;
        app.querent.ask(&work.who.caller, &database, &ask, &work.events, &work.cancel).await
    });
    let outcome = AssertUnwindSafe(answering).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err(ApiError::internal("a turn panicked")));
    let outcome = outcome.map_err(|error| match error.code {
        "cancelled" if app.stopping.is_cancelled() => interrupted(),
        _ => error,
    });
    match &outcome {
        Ok(answer) => {
            work.ended(answer.status);
            work.activity().end_turn(answer);
        }
        Err(error) => work.activity().outcome = error.code,
    }
    // The budget is charged before the client can ask again.
    drop((work, ticket));
    turn.log.extend(match outcome {
        Ok(answer) => closing(answer, &turn.log.explained()),
        Err(error) => vec![TurnEvent::Error { error }],
    });
    app.turns.retire(&turn);
}

fn closing(answer: Answer, explained: &str) -> Vec<TurnEvent> {
    let mut events = match answer.summary.strip_prefix(explained) {
        Some(rest) => TurnEvent::words(rest, false),
        None => TurnEvent::words(&answer.summary, true),
    };
    events.push(TurnEvent::Answer { answer: Arc::new(answer) });
    events
}

fn interrupted() -> ApiError {
    let message = "the server stopped before it had answered. Ask the same question in the same \
        conversation, and it goes on from there";
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "interrupted", message)
        .retry_after(Duration::from_secs(1))
}
