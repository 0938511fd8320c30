//! The real driver against a scripted peer, which shows what is sent but runs no SQL.

mod connecting;
mod describing;
mod peer;
mod running;

use std::sync::Arc;

use querent_sources::{Source, SourceError};
use querent_sql::Dialect;
use querent_sql::guard::{Guard, ReadOnlyQuery};

use peer::{Peer, Reply};

const QUERY: &str = "SELECT a FROM t";
const ROLLBACK: &str = "IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION";

async fn open(url: &str) -> Result<Arc<dyn Source>, SourceError> {
    crate::open(url, tempfile::tempdir().unwrap().path()).await
}

/// The peer has already heard the login.
async fn start(script: impl Fn(&str) -> Reply + Send + Sync + 'static) -> (Peer, Arc<dyn Source>) {
    let mut peer = Peer::start(script);
    let source = open(&peer.url("sslmode=disable")).await.unwrap();
    peer.heard_until("SET").await;
    (peer, source)
}

async fn answering(tokens: Vec<u8>) -> (Peer, Arc<dyn Source>) {
    start(move |it| if it == QUERY { Reply::Tokens(tokens.clone()) } else { Reply::Usual }).await
}

fn admitted(sql: &str) -> ReadOnlyQuery {
    Guard::new(Dialect::Mssql).admit(sql).unwrap()
}
