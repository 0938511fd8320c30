//! A scripted peer that speaks just enough of MS-TDS to drive the real driver, without TLS.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use tokio::sync::mpsc;

pub const BIGINT: &[u8] = &[0x26, 8];
pub const BIT: &[u8] = &[0x68, 1];
pub const FLOAT: &[u8] = &[0x6d, 8];
pub const MONEY: &[u8] = &[0x6e, 8];
/// `nvarchar(4000)`, with a Latin collation.
pub const TEXT: &[u8] = &[0xe7, 0x40, 0x1f, 0x09, 0x04, 0xd0, 0x00, 0x34];
pub const NULL_TEXT: [u8; 2] = [0xff, 0xff];

pub enum Reply {
    /// What a healthy server without TLS says, with no rows.
    Usual,
    /// Tokens, to which the closing DONE is added.
    Tokens(Vec<u8>),
    /// These bytes as they are, and then the connection ends.
    HangUp(Vec<u8>),
    Silence,
    /// To `prelogin`.
    OfferTls,
}

pub struct Peer {
    pub port: u16,
    heard: mpsc::UnboundedReceiver<String>,
}

impl Peer {
    /// The script is given `prelogin`, `tls`, `login`, `attention`, or a request's text.
    pub fn start(script: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (log, heard) = mpsc::unbounded_channel();
        let script = Arc::new(script);
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (script, log) = (script.clone(), log.clone());
                thread::spawn(move || {
                    let _ = serve(socket, &*script, &log);
                    let _ = log.send("closed".to_owned());
                });
            }
        });
        Self { port, heard }
    }

    pub fn url(&self, parameters: &str) -> String {
        format!("mssql://ann:hunter2@127.0.0.1:{}/shop?{parameters}", self.port)
    }

    /// What it has heard since the last call, up to the first request that starts with `last`.
    pub async fn heard_until(&mut self, last: &str) -> Vec<String> {
        let mut requests: Vec<String> = Vec::new();
        while !requests.last().is_some_and(|it| it.starts_with(last)) {
            let next = tokio::time::timeout(std::time::Duration::from_secs(60), self.heard.recv());
            let next = next.await.unwrap_or_else(|_| panic!("no {last} after {requests:?}"));
            requests.extend(next);
        }
        requests
    }
}

fn serve(
    mut socket: TcpStream,
    script: &dyn Fn(&str) -> Reply,
    log: &mpsc::UnboundedSender<String>,
) -> io::Result<()> {
    loop {
        let request = receive(&mut socket)?;
        let _ = log.send(request.clone());
        let prelogin = |encryption: u8| vec![1, 0, 6, 0, 1, 0xff, encryption];
        let answer = match (script(&request), request.as_str()) {
            (Reply::Silence, _) => continue,
            (Reply::HangUp(bytes), _) => return socket.write_all(&bytes),
            (Reply::OfferTls, _) => prelogin(1),
            (Reply::Usual, "prelogin") => prelogin(2),
            (Reply::Usual, "attention") => done(0x20),
            (Reply::Usual, _) => done(0),
            (Reply::Tokens(tokens), _) => [tokens, done(0)].concat(),
        };
        let mut parts = answer.chunks(4088).peekable();
        while let Some(part) = parts.next() {
            socket.write_all(&packet(part, parts.peek().is_none()))?;
        }
    }
}

fn receive(socket: &mut TcpStream) -> io::Result<String> {
    let (mut header, mut body) = ([0; 8], Vec::new());
    while header[1] & 1 == 0 {
        socket.read_exact(&mut header)?;
        let mut part = vec![0; usize::from(u16::from_be_bytes([header[2], header[3]])) - 8];
        socket.read_exact(&mut part)?;
        body.extend(part);
    }
    // A request starts with 22 bytes of headers. Its ASCII is all that the tests look for.
    let text = body.iter().skip(22).filter(|it| (b' '..=b'~').contains(it));
    Ok(match header[0] {
        0x12 if body[0] == 0x16 => "tls".to_owned(),
        0x12 => "prelogin".to_owned(),
        0x10 => "login".to_owned(),
        0x06 => "attention".to_owned(),
        _ => text.map(|it| char::from(*it)).collect(),
    })
}

pub fn packet(body: &[u8], is_last: bool) -> Vec<u8> {
    let [high, low] = (body.len() as u16 + 8).to_be_bytes();
    [&[4, is_last.into(), high, low, 0, 0, 0, 0], body].concat()
}

fn done(status: u8) -> Vec<u8> {
    [[0xfd, status].as_slice(), &[0; 11]].concat()
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn length(units: usize) -> Vec<u8> {
    (units as u16).to_le_bytes().to_vec()
}

fn counted(text: &str) -> Vec<u8> {
    [length(text.encode_utf16().count()), utf16(text)].concat()
}

pub fn error(number: u32, severity: u8, message: &str) -> Vec<u8> {
    let body = [number.to_le_bytes().to_vec(), vec![1, severity], counted(message), vec![0; 6]];
    [vec![0xaa], length(body.concat().len()), body.concat()].concat()
}

pub fn route_to(port: u16) -> Vec<u8> {
    let target = [vec![0], port.to_le_bytes().to_vec(), counted("127.0.0.1")].concat();
    let body = [vec![20], length(target.len()), target, vec![0, 0]].concat();
    [vec![0xe3], length(body.len()), body].concat()
}

/// Each column is its name and its TYPE_INFO.
pub fn result(columns: &[(&str, &[u8])], rows: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let mut tokens = [vec![0x81], length(columns.len())].concat();
    for (name, type_info) in columns {
        tokens
            .extend([&[0, 0, 0, 0, 1, 0], *type_info, &[name.len() as u8], &utf16(name)].concat());
    }
    for row in rows {
        tokens.extend([vec![0xd1], row.concat()].concat());
    }
    tokens
}

/// A cell of any type whose length takes one byte. It is NULL when empty.
pub fn cell(bytes: &[u8]) -> Vec<u8> {
    [&[bytes.len() as u8], bytes].concat()
}

pub fn text(text: &str) -> Vec<u8> {
    [length(utf16(text).len()), utf16(text)].concat()
}

pub fn money(ten_thousandths: i64) -> Vec<u8> {
    let bytes = ten_thousandths.to_le_bytes();
    cell(&[&bytes[4..], &bytes[..4]].concat())
}
