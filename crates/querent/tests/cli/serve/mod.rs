//! The real binary as a server, on a port of its own.

mod accounts;
mod answers;
mod every_route;
mod exports;
mod formats;
mod gate;
mod hosts;
mod http;
mod inference;
mod learning;
mod limits;
mod mcp;
mod observe;
mod oidc;
mod open_webui;
mod openai;
mod otlp;
mod policies;
mod removal;
mod replicas;
mod sessions;
mod sharing;
mod sources;
mod team;
mod uploads;
mod web;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};

pub use http::{Client, Reply};

use crate::{Home, Ran};

/// Killed when it is dropped.
pub struct Server {
    pub url: String,
    pub child: Child,
    log: tempfile::NamedTempFile,
}

impl Server {
    /// `querent serve`, offering `shop.sqlite` as `shop`.
    pub fn start(home: &Home, arguments: &[&str]) -> Self {
        Self::of(&mut home.command(&[&["serve"], arguments].concat()))
    }

    pub fn of(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        command.env("QUERENT_LISTEN", "127.0.0.1:0").stderr(log.reopen().unwrap());
        let mut server = Self { url: String::new(), child: command.spawn().unwrap(), log };
        let mut line = String::new();
        BufReader::new(server.child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.trim().strip_prefix("Listening on ");
        server.url = url.unwrap_or_else(|| panic!("{}", server.log())).to_owned();
        server
    }

    /// A client with no credentials.
    pub fn client(&self) -> Client {
        Client::new(&self.url)
    }

    pub fn with_key(&self, key: &str) -> Client {
        self.client().header("authorization", &format!("Bearer {key}"))
    }

    /// Its standard error so far.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.log.path()).unwrap()
    }

    /// Runs a script of tests/clients, with this server's URL first, and requires that it passes.
    #[track_caller]
    pub fn python(&self, script: &str, arguments: &[&str]) -> Ran {
        let ran = Ran::of(python(script).arg(&self.url).args(arguments));
        assert_eq!(ran.status, 0, "{}\n{}\n{}", ran.stdout, ran.stderr, self.log());
        ran
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Home {
    /// Adds a user with no password, and returns a key of theirs. The first is an admin.
    #[track_caller]
    pub fn user(&self, name: &str, more: &[&str]) -> String {
        self.run(&[&["user", "add", name, "--no-password"], more].concat()).fails(0, &[]);
        let created = self.run(&["key", "create", name]);
        created.fails(0, &[]);
        created.stdout.trim().to_owned()
    }
}

pub fn python(script: &str) -> Command {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let interpreter = root.join("../../target/clients/bin/python");
    assert!(interpreter.exists(), "run `make target/clients`");
    let mut command = Command::new(interpreter);
    command.arg(root.join("tests/clients").join(script)).env_clear();
    command
}
