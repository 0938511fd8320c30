use std::sync::Arc;

use querent_sources::server::AllowedHosts;
use querent_sources::{Options, SourceError};
use tokio_util::sync::CancellationToken;

use super::open;
use super::peer::{self, Peer, Reply};

async fn failure(url: &str) -> SourceError {
    let error = open(url).await.err().unwrap();
    assert!(!format!("{error} {error:?}").contains("hunter2"));
    error
}

#[tokio::test]
async fn a_wrong_password_is_named_in_the_servers_words() {
    let peer = Peer::start(|request| match request {
        "login" => Reply::Tokens(peer::error(18456, 14, "Login failed for user 'ann'.")),
        _ => Reply::Usual,
    });
    assert_eq!(
        failure(&peer.url("")).await.to_string(),
        format!(
            "mssql://ann@127.0.0.1:{}/shop refused the login: Login failed for user 'ann'. Check \
             the user, the password and the database",
            peer.port
        )
    );
}

#[tokio::test]
async fn a_closed_port_is_unreachable() {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let error =
        failure(&format!("mssql://ann:hunter2@{}/shop", socket.local_addr().unwrap())).await;
    assert!(
        matches!(&error, SourceError::Unreachable { cause, .. } if cause == "Connection refused")
    );
}

#[tokio::test]
async fn a_peer_that_is_not_sql_server_is_unreachable() {
    let foreign = "did not answer as SQL Server does";
    for (answer, parameters, words) in [
        (None, "connect_timeout=1", "no answer in 1 s"),
        (Some(""), "", foreign),
        (Some("HTTP/1.1 400 Bad Request\r\n\r\n"), "", foreign),
    ] {
        let peer =
            Peer::start(move |_| answer.map_or(Reply::Silence, |it| Reply::HangUp(it.into())));
        let error = failure(&peer.url(parameters)).await;
        let is_named =
            matches!(&error, SourceError::Unreachable { cause, .. } if cause.contains(words));
        assert!(is_named, "{error}");
    }
}

#[tokio::test]
async fn the_password_is_not_sent_in_the_clear_when_tls_is_required() {
    for parameters in ["sslmode=require", "sslmode=verify-full", "encrypt=true"] {
        let mut peer = Peer::start(|_| Reply::Usual);
        let error = failure(&peer.url(parameters)).await;
        assert!(
            matches!(&error, SourceError::Tls { cause, .. } if cause.contains("does not offer"))
        );
        assert_eq!(peer.heard_until("closed").await, ["prelogin", "closed"]);
    }
}

#[tokio::test]
async fn tls_is_preferred_and_a_failed_handshake_does_not_fall_back() {
    let mut peer = Peer::start(|request| match request {
        "prelogin" => Reply::OfferTls,
        _ => Reply::HangUp(peer::packet(b"this is no handshake", true)),
    });
    let error = failure(&peer.url("")).await;
    assert!(matches!(error, SourceError::Tls { .. }), "{error}");
    assert_eq!(peer.heard_until("closed").await, ["prelogin", "tls", "closed"]);
}

#[tokio::test]
async fn a_gateway_is_followed_and_the_session_is_pinned() {
    let mut server = Peer::start(|_| Reply::Usual);
    let port = server.port;
    let gateway = Peer::start(move |request| match request {
        "login" => Reply::Tokens(peer::route_to(port)),
        _ => Reply::Usual,
    });
    open(&gateway.url("")).await.unwrap();
    let heard = server.heard_until("SET").await;
    assert_eq!(heard[..2], ["prelogin", "login"]);
    assert!(heard[2].starts_with("SET QUOTED_IDENTIFIER") && heard[2].contains("DATEFORMAT ymd"));
}

#[tokio::test]
async fn a_confined_login_follows_a_gateway_only_to_an_allowed_host() {
    let server = Peer::start(|_| Reply::Usual);
    let port = server.port;
    let gateway = Peer::start(move |request| match request {
        "login" => Reply::Tokens(peer::route_to(port)),
        _ => Reply::Usual,
    });
    let (url, cache) = (gateway.url(""), tempfile::tempdir().unwrap());
    let open_within = async |rule: &str| {
        let confined_to = Some(Arc::new(AllowedHosts(vec![rule.parse().unwrap()])));
        let options = Options { confined_to, ..Options::new(cache.path()) };
        querent_sources::open(&url, &options, &CancellationToken::new()).await.map(drop)
    };
    let refusal = open_within(&format!("*:{}", gateway.port)).await.unwrap_err().to_string();
    assert!(refusal.contains(&format!(":{port}, which no admin has allowed")), "{refusal}");
    open_within("*").await.unwrap();
}
