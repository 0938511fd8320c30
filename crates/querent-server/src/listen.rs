//! Accepts connections until told to stop, then drains them.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::extract::{ConnectInfo, Request};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use querent_agent::CancellationToken;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tower::ServiceExt;

use crate::stall::Impatient;
use crate::{App, StartError, router};

const BACKLOG: u32 = 4096;
/// Room for a large token. It also bounds what each connection buffers.
const HEADER_BYTES: usize = 64 << 10;
/// After a failure to accept, which is most often for want of file descriptors.
const RESPITE: Duration = Duration::from_millis(100);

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
        while let Some(accepted) = stop.run_until_cancelled(self.socket.accept()).await {
            match accepted {
                Ok((stream, peer)) => {
                    app.in_flight.spawn(converse(app.clone(), router.clone(), stream, peer));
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

async fn converse(app: App, router: Router, stream: TcpStream, peer: SocketAddr) {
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
