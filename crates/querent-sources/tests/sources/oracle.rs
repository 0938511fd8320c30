//! The real driver against listeners that never let it log in.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener};
use std::thread;

use querent_sources::SourceError;

/// Sends `answer` after the client's first bytes and hangs up, or else stays silent.
fn listener(answer: Option<Vec<u8>>) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    thread::spawn(move || -> io::Result<u64> {
        let (mut socket, _) = listener.accept()?;
        socket.read_exact(&mut [0; 8])?;
        if let Some(answer) = answer {
            socket.write_all(&answer)?;
            socket.shutdown(Shutdown::Write)?;
        }
        // Closing with bytes unread would reset the connection.
        io::copy(&mut socket, &mut io::sink())
    });
    address
}

fn packet(kind: u8, body: &[u8]) -> Vec<u8> {
    let [high, low] = (body.len() as u16 + 8).to_be_bytes();
    [&[high, low, 0, 0, kind, 0, 0, 0], body].concat()
}

fn refusal(code: u16) -> Vec<u8> {
    let reason = format!("(DESCRIPTION=(ERR={code}))");
    packet(4, &[&[0x22, 0, 0, reason.len() as u8], reason.as_bytes()].concat())
}

async fn failure(address: SocketAddr, rest: &str) -> SourceError {
    let url = format!("oracle://ann:hunter2@{address}{rest}");
    let error = crate::open(&url, tempfile::tempdir().unwrap().path()).await.err().unwrap();
    assert!(!format!("{error} {error:?}").contains("hunter2"));
    error
}

async fn why_unreachable(address: SocketAddr, rest: &str) -> String {
    match failure(address, rest).await {
        SourceError::Unreachable { cause, .. } => cause,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    assert_eq!(why_unreachable(socket.local_addr().unwrap(), "/shop").await, "Connection refused");
}

#[tokio::test]
async fn a_silent_listener_is_given_up_on() {
    assert_eq!(
        why_unreachable(listener(None), "/shop?connect_timeout=1").await,
        "no answer in 1 s"
    );
}

#[tokio::test]
async fn a_peer_that_hangs_up_or_speaks_http_is_unreachable() {
    for answer in ["", "HTTP/1.1 400 Bad Request\r\n\r\n"] {
        let cause = why_unreachable(listener(Some(answer.into())), "/shop").await;
        assert_eq!(cause, "the database or network closed the connection");
    }
}

#[tokio::test]
async fn answers_on_which_the_driver_panics_become_errors() {
    let demands_encryption = packet(2, &[&[0x01, 0x3b], &[0; 12][..], &[0x10], &[0; 32]].concat());
    for answer in [demands_encryption, packet(99, b"?")] {
        let cause = why_unreachable(listener(Some(answer)), "/shop").await;
        assert!(cause.contains("Native Network Encryption"), "{cause}");
    }
}

#[tokio::test]
async fn an_unknown_service_or_sid_is_named() {
    for (code, rest, words) in [
        (12514, "/shop", "service \"shop\" is not registered"),
        (12505, "?sid=XE", "SID \"XE\" is not registered"),
    ] {
        let error = failure(listener(Some(refusal(code))), rest).await;
        let SourceError::Denied { cause, .. } = error else { panic!("{error:?}") };
        assert!(cause.starts_with(words) && cause.ends_with(&format!("ORA-{code})")), "{cause}");
    }
}

#[tokio::test]
async fn a_port_without_tls_is_refused_when_tls_is_required() {
    let error = failure(listener(Some(refusal(12514))), "/shop?sslmode=require").await;
    assert!(matches!(error, SourceError::Tls { .. }), "{error:?}");
}
