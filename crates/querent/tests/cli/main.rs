mod ask;
mod backups;
mod check;
mod conversations;
mod crowding;
mod databases;
mod durability;
mod embeddings;
mod eval;
mod eval_modes;
mod examples;
mod faults;
mod investigation;
mod jobs;
mod knowledge;
mod learning;
mod limits;
mod manual;
mod output;
mod real_model;
mod scripted_model;
mod search;
mod serve;
mod settings;
mod sources;
mod sql;

use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use scripted_model::ScriptedModel;
use serde_json::Value;

const SHOP: &str = "
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
    INSERT INTO customer VALUES (1, 'Ana', 'Brazil'), (2, 'Rui', 'Brazil'), (3, 'Zoë', 'France');
    CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer (id), day DATE, total REAL);
    INSERT INTO invoice VALUES (1, 1, '2025-01-20', 10.5), (2, 1, '2025-02-28', 4), (3, 3, '2025-03-01', 7);";

/// A home of its own, with `shop.sqlite` in it.
struct Home(tempfile::TempDir);

struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        rusqlite::Connection::open(home.path("shop.sqlite")).unwrap().execute_batch(SHOP).unwrap();
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    /// The names in it, hidden ones included, in order.
    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names =
            Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_querent"));
        command.args(arguments).current_dir(self.0.path()).env_clear();
        command
            .env("HOME", self.0.path())
            .env("HF_HUB_OFFLINE", "1")
            .env("QUERENT_MODEL_SUMMARY", "off")
            .env("QUERENT_DB", "shop.sqlite");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    fn ask(&self, model: &ScriptedModel, question: &str, more: &[&str]) -> Value {
        self.run(&model.with(&[&["ask", question, "--format", "json"], more].concat())).json()
    }

    fn pipe(&self, input: &str, arguments: &[&str]) -> Ran {
        let mut child = self.command(arguments).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("{}\n{}", self.stdout, self.stderr))
    }

    #[track_caller]
    fn fails(&self, status: i32, words: &[&str]) {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        assert!(words.iter().all(|it| self.stderr.contains(it)), "{}", self.stderr);
    }
}

/// Twice, as `timeout` does.
fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {0}; sleep 0.002; kill -{name} {0}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}
