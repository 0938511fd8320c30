//! History that a client keeps. It may hold turns that never happened here, and lack some that did.

use std::borrow::Cow;

use querent_sql::catalog::Catalog;
use querent_sql::{parts, words};

use super::follow_up::{self, Bond};
use super::{Exchange, Thread};
use crate::memory::statements;
use crate::view::View;
use crate::{Ask, reply};

const QUESTION_CHARACTERS: usize = 1000;
/// Each costs a few parses.
const REPLY_CHARACTERS: usize = 16_000;

#[derive(Clone, Debug)]
pub enum Earlier {
    /// One of the caller's own turns with this source.
    Saved(Exchange),
    /// Only the client's word: nothing in it is run or remembered.
    Told { question: String, reply: String },
}

/// What the question follows.
pub(crate) fn history<'a>(
    view: &View<'_>,
    ask: &Ask,
    saved: &'a [Exchange],
    catalog: &Catalog,
) -> Cow<'a, [Exchange]> {
    let Some(transcript) = &ask.transcript else { return saved.into() };
    // "Only 2024" opens no chat, so its client sends only the last message.
    if transcript.is_empty()
        && saved.first().is_some_and(|it| it.question != ask.question.trim())
        && follow_up::bond(&ask.question, catalog) >= Bond::Changes
    {
        return saved.into();
    }
    let mut history = Vec::new();
    for earlier in transcript {
        let exchange = match earlier {
            Earlier::Saved(exchange) => exchange.clone(),
            Earlier::Told { question, reply } => {
                let message = statements::read(&words::shortened(question, QUESTION_CHARACTERS));
                let thread = Thread::of(&message.question, &history, catalog);
                Exchange {
                    sql: query_in(reply, view, catalog).filter(|_| !thread.question.is_empty()),
                    standalone: thread.standalone(),
                    is_follow_up: thread.is_follow_up(),
                    question: thread.question,
                    ..Exchange::default()
                }
            }
        };
        history.push(exchange);
    }
    history.into()
}

/// Not a write, nor a query about another database.
fn query_in(reply: &str, view: &View<'_>, catalog: &Catalog) -> Option<String> {
    let (guard, reply) = (view.guard(), reply::without_reasoning(reply));
    let sql = reply::extract(&words::shortened(reply, REPLY_CHARACTERS), &guard)?;
    let query = guard.admit(&sql).ok()?;
    (!parts::of(&query, catalog).tables.is_empty()).then(|| query.statement().to_owned())
}
