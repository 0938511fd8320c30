//! Real database servers for the tests. Each starts on first use, and stops with the test process.
//!
//! This crate is internal to Querent, and only tests depend on it.

pub mod faults;
pub mod fuzz;
pub mod hub;

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use adbc_core::options::{AdbcVersion, OptionDatabase};
use adbc_core::{Connection, Database as _, Driver, Statement};
use adbc_driver_manager::ManagedDriver;

pub const PASSWORD: &str = "admin-secret";

pub static POSTGRES: LazyLock<Server> = LazyLock::new(|| Server::start("postgres"));
pub static MARIADB: LazyLock<Server> = LazyLock::new(|| Server::start("mariadb"));

/// See `scripts/test-server` for its users and certificates.
pub struct Server {
    engine: &'static str,
    pub port: u16,
    pub folder: PathBuf,
    /// The server runs until this process's standard input closes.
    _script: Child,
}

/// A database of one test's own.
pub struct Database {
    pub server: &'static Server,
    pub name: String,
}

impl Server {
    fn start(engine: &'static str) -> Self {
        let mut command = Command::new(repository().join("scripts/test-server"));
        let command = command.arg(engine).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut script = command.spawn().expect("scripts/test-server runs");
        let mut line = String::new();
        BufReader::new(script.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let Some((port, folder)) = line.trim().split_once(' ') else {
            panic!("{engine} did not start. `scripts/install-tools --test` installs it");
        };
        Self { engine, port: port.parse().unwrap(), folder: folder.into(), _script: script }
    }

    pub fn database(&'static self, setup: &str) -> Database {
        static CREATED: AtomicUsize = AtomicUsize::new(0);
        let name = format!("db{}", CREATED.fetch_add(1, Ordering::Relaxed));
        let first = if self.engine == "postgres" { "postgres" } else { "mysql" };
        Database { server: self, name: first.to_owned() }
            .execute(&format!("CREATE DATABASE {name}"));
        let database = Database { server: self, name };
        database.execute(setup);
        database
    }
}

impl Database {
    /// The superuser's.
    pub fn url(&self) -> String {
        self.url_as(&format!("admin:{PASSWORD}"))
    }

    /// MariaDB's superuser sees every test's database, so this user has this one alone.
    pub fn owner_url(&self) -> String {
        self.execute(&format!("GRANT ALL ON {0}.* TO {0} IDENTIFIED BY '{PASSWORD}'", self.name));
        self.url_as(&format!("{}:{PASSWORD}", self.name))
    }

    pub fn url_as(&self, login: &str) -> String {
        format!("{}://{login}@127.0.0.1:{}/{}", self.server.engine, self.server.port, self.name)
    }

    /// Runs statements as the superuser in the engine's own client, and returns what it printed.
    #[track_caller]
    pub fn execute(&self, sql: &str) -> String {
        let Server { engine, port, folder, .. } = self.server;
        let mut client;
        if *engine == "postgres" {
            client = Command::new("psql");
            client.args(["-XAtq", "-vON_ERROR_STOP=1", "-Uadmin", &format!("-p{port}"), "-h"]);
            client.arg(folder).env("PGCLIENTENCODING", "UTF8");
        } else {
            client = Command::new("mariadb");
            client.args(["--no-defaults", "-BN", "--default-character-set=utf8mb4", "-uadmin"]);
            client.args([&format!("-p{PASSWORD}"), "-S"]).arg(folder.join("socket"));
        }
        client.arg(&self.name).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut client = client.spawn().expect("the engine's client is installed");
        client.stdin.take().unwrap().write_all(sql.as_bytes()).unwrap();
        let output = client.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// The ids of the sessions that are running a query with `marker` in its text.
    pub fn running(&self, marker: &str) -> Vec<String> {
        let listing = match self.server.engine {
            "postgres" => {
                "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid() \
                 AND backend_type = 'client backend' AND datname = current_database() AND query"
            }
            _ => {
                "SELECT id FROM information_schema.processlist WHERE id <> CONNECTION_ID() \
                 AND db = DATABASE() AND info"
            }
        };
        self.execute(&format!("{listing} LIKE '%{marker}%'")).lines().map(Into::into).collect()
    }
}

/// Waits for something that must happen, with a deadline that only a fault reaches.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < Duration::from_secs(30), "it never happened: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Where `make test` puts DuckDB's library.
pub fn duckdb_library() -> PathBuf {
    let name = format!("libduckdb{}", std::env::consts::DLL_SUFFIX);
    let path = repository().join("target/duckdb").join(name);
    assert!(path.exists(), "{} is missing. `make test` fetches it", path.display());
    path
}

/// Runs statements on a DuckDB file, which is made if need be.
pub fn duckdb_file(path: &Path, sql: &str) {
    static DRIVER: LazyLock<ManagedDriver> = LazyLock::new(|| {
        let entry = Some(&b"duckdb_adbc_init"[..]);
        ManagedDriver::load_dynamic_from_filename(duckdb_library(), entry, AdbcVersion::V110)
            .unwrap()
    });
    let options = [(OptionDatabase::Other("path".into()), path.to_str().unwrap().into())];
    let database = DRIVER.clone().new_database_with_opts(options).unwrap();
    let mut statement = database.new_connection().unwrap().new_statement().unwrap();
    statement.set_sql_query(sql).unwrap();
    statement.execute_update().unwrap();
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}
