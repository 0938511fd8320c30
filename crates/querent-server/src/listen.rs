//! Accepts connections until told to stop, then drains them.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use querent_agent::CancellationToken;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tower::ServiceExt;

use crate::stall::Impatient;
use crate::{App, StartError, router};

const BACKLOG: u32 = 4096;
/// Room for a large token. It also bounds what each connection buffers.
const HEADER_BYTES: usize = 64 << 10;
/// After a failure to accept, which is most often for want of file descriptors.
const RESPITE: Duration = Duration::from_millis(100);
/// Open at once, unless `--max-turns` calls for more.
const CONNECTIONS: usize = 8192;
const CONNECTIONS_PER_TURN: usize = 4;
const WARN_EVERY: Duration = Duration::from_secs(60);

pub struct Listener {
    socket: TcpListener,
    pub address: SocketAddr,
}

impl Listener {
    pub fn bind(address: SocketAddr) -> Result<Self, StartError> {
        let bound = || -> io::Result<Self> {
            let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
            socket.set_reuseaddr(true)?;
            socket.bind(address)?;
            Ok(Self { address: socket.local_addr()?, socket: socket.listen(BACKLOG)? })
        };
        bound().map_err(|error| StartError::Listen { address, cause: error.kind().to_string() })
    }

    pub async fn serve(self, app: App, stop: &CancellationToken) {
        let router = router::of(&app);
        app.start_chores();
        let mut places = Places::new(app.settings.limits.turns);
        while let Some(place) = stop.run_until_cancelled(places.take()).await.flatten()
            && let Some(accepted) = stop.run_until_cancelled(self.socket.accept()).await
        {
            match accepted {
                Ok((stream, peer)) => {
                    app.in_flight.spawn(converse(app.clone(), router.clone(), stream, peer, place));
                }
                Err(error) => {
                    tracing::warn!(%error, "a connection was not accepted");
                    tokio::time::sleep(RESPITE).await;
                }
            }
        }
        drop(self.socket);
        tracing::info!("stopping once the turns in flight have ended");
        app.shut_down().await;
    }
}

/// One for each open connection. With none free, a new one waits in the system's backlog.
struct Places {
    free: Arc<Semaphore>,
    most: usize,
    warned_at: Option<Instant>,
}

impl Places {
    fn new(turns: usize) -> Self {
        let wanted = turns.saturating_mul(CONNECTIONS_PER_TURN).max(CONNECTIONS);
        // The other half is for the store, the sources and the model.
        let most = open_file_limit().map_or(wanted, |files| wanted.min(files / 2));
        Self { free: Arc::new(Semaphore::new(most)), most, warned_at: None }
    }

    async fn take(&mut self) -> Option<OwnedSemaphorePermit> {
        let is_full = self.free.available_permits() == 0;
        if is_full && self.warned_at.is_none_or(|it| it.elapsed() > WARN_EVERY) {
            self.warned_at = Some(Instant::now());
            tracing::warn!(
                "{} connections are open, and new ones wait. For more, raise the limit on open \
                 files (ulimit -n) or --max-turns",
                self.most
            );
        }
        Arc::clone(&self.free).acquire_owned().await.ok()
    }
}

/// Known only on Linux.
fn open_file_limit() -> Option<usize> {
    let limits = std::fs::read_to_string("/proc/self/limits").ok()?;
    let figures = limits.lines().find_map(|it| it.strip_prefix("Max open files"))?;
    figures.split_whitespace().next()?.parse().ok()
}

async fn converse(
    app: App,
    router: Router,
    stream: TcpStream,
    peer: SocketAddr,
    _place: OwnedSemaphorePermit,
) {
    let _ = stream.set_nodelay(true);
    let service = hyper::service::service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        router.clone().oneshot(request)
    });
    let patience = app.settings.client_timeout;
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(patience)
            .max_buf_size(HEADER_BYTES)
            .serve_connection(TokioIo::new(Impatient::new(stream, patience)), service)
    );
    if app.draining.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
