//! A source as one caller may see it. Whatever reads through it obeys their policies.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use querent_sql::Dialect;
use querent_sql::catalog::Catalog;
use querent_sql::guard::{Guard, ReadOnlyQuery};
use querent_sql::policy::{Denial, Enforcer, Restrictions, Rewritten};
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Feed, Source, SourceError};

/// A server's catalog is trusted this long. A table that is new by then is unknown, and a stand-in
/// lists its columns, so an old catalog shows less and never more.
const SERVER_REST: Duration = Duration::from_secs(5);

/// In an identity, between the whole source's and the policies' digest. No path or URL holds it.
const UNDER: &str = "\0under ";

/// What to say of an error that a row caused, by a word in the engine's own.
const FAULTS: [(&[&str], &str); 5] = [
    (&["by zero", "divisor is equal to zero"], "it divides by zero"),
    (&["more than one row", "more than 1 "], "a subquery that must give one row gave several"),
    (&["out of range", "overflow"], "a value is out of range"),
    (&["conver", "invalid", "malformed", "parse"], "a value does not have the form that it needs"),
    (&["memory"], "it needs too much memory"),
];

/// `allowed_functions` are those that the filters may call besides the built-in ones. The result
/// remembers the catalog, so keep it for as long as the restrictions hold.
pub fn restricted(
    source: Arc<dyn Source>,
    restrictions: Restrictions,
    allowed_functions: Vec<String>,
) -> Arc<dyn Source> {
    let guard = Guard::new(source.dialect()).allowing(allowed_functions);
    Arc::new(Restricted { source, restrictions, guard, known: Mutex::new(None) })
}

/// Absent for the identity of a source that is not restricted.
pub(crate) fn whole_identity(identity: &str) -> Option<&str> {
    identity.split_once(UNDER).map(|it| it.0)
}

struct Restricted {
    source: Arc<dyn Source>,
    restrictions: Restrictions,
    guard: Guard,
    known: Mutex<Option<Known>>,
}

struct Known {
    enforcer: Arc<Enforcer>,
    version: String,
    confirmed: Instant,
}

impl Restricted {
    /// One that was confirmed within `rest` is taken on trust.
    async fn enforcer(
        &self,
        rest: Duration,
        cancel: &CancellationToken,
    ) -> Result<Arc<Enforcer>, SourceError> {
        let current = async {
            let mut known = self.known.lock().await;
            if let Some(known) = known.as_ref().filter(|it| it.confirmed.elapsed() < rest) {
                return Ok(Arc::clone(&known.enforcer));
            }
            let version = self.source.version().await;
            let enforcer = match known.take() {
                Some(known) if known.version == version => known.enforcer,
                _ => {
                    let catalog = self.source.introspect(cancel).await?;
                    let enforcer = self.restrictions.enforcer(catalog, self.guard.clone());
                    Arc::new(enforcer.map_err(|_| misfit())?)
                }
            };
            let confirmed = Instant::now();
            *known = Some(Known { enforcer: Arc::clone(&enforcer), version, confirmed });
            Ok(enforcer)
        };
        cancel.run_until_cancelled(current).await.ok_or(SourceError::Cancelled)?
    }

    async fn rewrite(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(Arc<Enforcer>, Rewritten), SourceError> {
        let rest = if self.dialect().runs_on_a_server() { SERVER_REST } else { Duration::ZERO };
        let enforcer = self.enforcer(rest, cancel).await?;
        let rewritten = enforcer.rewrite(query).map_err(|denial| match denial {
            Denial::NoColumn(_) => SourceError::Query(denial.to_string()),
            _ => SourceError::Forbidden(denial.to_string()),
        })?;
        Ok((enforcer, rewritten))
    }

    /// The engine's words are passed on only where they are about the caller's own text. An error
    /// that took rows to find may quote one, and a filter or a view reads rows that are hidden.
    async fn explain(
        &self,
        error: SourceError,
        (enforcer, rewritten): (&Enforcer, &Rewritten),
        cancel: &CancellationToken,
    ) -> SourceError {
        let SourceError::Query(message) = error else { return error };
        if !rewritten.has_stand_ins() {
            return in_own_words(rewritten, &message);
        }
        let fault = match self.source.compile(&rewritten.query, cancel).await {
            Ok(()) => return withheld(&message),
            Err(SourceError::Query(fault)) => fault,
            Err(other) => return other,
        };
        let Some(own_part) = enforcer.own_part(rewritten) else { return withheld("") };
        match self.source.compile(&own_part, cancel).await {
            Ok(()) => in_own_words(rewritten, &fault),
            Err(SourceError::Query(_)) => misfit(),
            Err(other) => other,
        }
    }
}

#[async_trait]
impl Source for Restricted {
    fn dialect(&self) -> Dialect {
        self.source.dialect()
    }

    fn identity(&self) -> String {
        let digest = Sha256::digest(self.restrictions.fingerprint());
        format!("{}{UNDER}{}", self.source.identity(), hex::encode(digest))
    }

    async fn version(&self) -> String {
        self.source.version().await
    }

    async fn introspect(&self, cancel: &CancellationToken) -> Result<Catalog, SourceError> {
        let catalog = self.enforcer(Duration::ZERO, cancel).await?.permitted().clone();
        if catalog.tables.is_empty() {
            let message = "your access policy shows no table of this source. Ask its owner";
            return Err(SourceError::Forbidden(message.to_owned()));
        }
        Ok(catalog)
    }

    async fn compile(
        &self,
        query: &ReadOnlyQuery,
        cancel: &CancellationToken,
    ) -> Result<(), SourceError> {
        let (enforcer, rewritten) = self.rewrite(query, cancel).await?;
        match self.source.compile(&rewritten.query, cancel).await {
            Err(error) => Err(self.explain(error, (&enforcer, &rewritten), cancel).await),
            compiled => compiled,
        }
    }

    async fn estimate(
        &self,
        query: &ReadOnlyQuery,
        wanted: Option<usize>,
        cancel: &CancellationToken,
    ) -> Result<Option<f64>, SourceError> {
        let (enforcer, rewritten) = self.rewrite(query, cancel).await?;
        // A plan's figures count the hidden rows too.
        if rewritten.hides_rows {
            return Ok(None);
        }
        match self.source.estimate(&rewritten.query, wanted, cancel).await {
            Err(error) => Err(self.explain(error, (&enforcer, &rewritten), cancel).await),
            estimate => estimate,
        }
    }

    async fn stream(
        &self,
        query: &ReadOnlyQuery,
        mut feed: Feed,
        cancel: &CancellationToken,
    ) -> Result<Feed, SourceError> {
        let (enforcer, rewritten) = self.rewrite(query, cancel).await?;
        // Some engines name a column after the text of its subquery.
        let naming = rewritten.clone();
        feed.rename_with(move |name| naming.restored(name).unwrap_or_else(|| "column".to_owned()));
        match self.source.stream(&rewritten.query, feed, cancel).await {
            Err(error) => Err(self.explain(error, (&enforcer, &rewritten), cancel).await),
            fed => fed,
        }
    }
}

/// The cause would name what is hidden. The owner sees it on saving the policy again.
fn misfit() -> SourceError {
    let message = "your access policy no longer fits this source's tables, so nothing can be \
        read. Ask the source's owner to update the policy";
    SourceError::Forbidden(message.to_owned())
}

fn in_own_words(rewritten: &Rewritten, message: &str) -> SourceError {
    rewritten.restored(message).map_or_else(|| withheld(""), SourceError::Query)
}

fn withheld(message: &str) -> SourceError {
    let message = message.to_lowercase();
    let fault = FAULTS.iter().find(|(words, _)| words.iter().any(|it| message.contains(it)));
    let fault = fault.map(|(_, fault)| format!(": {fault}")).unwrap_or_default();
    SourceError::Query(format!(
        "the query failed{fault}. Your access policy withholds the database's own message"
    ))
}
