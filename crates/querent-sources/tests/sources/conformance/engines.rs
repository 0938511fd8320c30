//! The same small database on each engine, made once.

use std::path::Path;
use std::sync::LazyLock;

use querent_sources::server::Address;
use querent_testing::{MARIADB, POSTGRES};
use secrecy::ExposeSecret;
use tokio_util::compat::TokioAsyncWriteCompatExt;

pub struct Engine {
    pub location: LazyLock<String>,
    /// Declares keys and views. Files of data do neither.
    pub has_keys: bool,
    pub has_comments: bool,
    /// Has exact decimals, and a plan that predicts.
    pub is_typed: bool,
}

/// `{q}` is the mark that quotes a name. `counter` has 3,000 rows.
const SCHEMA: &str = "
    CREATE TABLE shelf (region {text} NOT NULL, place INTEGER NOT NULL, code {text} NOT NULL UNIQUE, PRIMARY KEY (region, place));
    CREATE TABLE item (id INTEGER NOT NULL PRIMARY KEY, at_place INTEGER, at_region {text}, label {text}, big {bigint},
      price DECIMAL(38, 10), made DATE, seen {timestamp}, FOREIGN KEY (at_region, at_place) REFERENCES shelf (region, place));
    CREATE TABLE review (stars INTEGER, item_id INTEGER);
    CREATE TABLE {q}it's odd; --{q} ({q}select{q} INTEGER, {q}größe (cm){q} INTEGER);
    CREATE TABLE counter (n INTEGER NOT NULL PRIMARY KEY);
    CREATE VIEW labels AS SELECT label FROM item;
    INSERT INTO shelf VALUES ('eu', 1, 'A');
    INSERT INTO item VALUES (1, 1, 'eu', {n}'Юлия 🙂', 9223372036854775807, 1234567890123456789012345678.0123456789,
      {date}'2024-02-29', {time}'2024-02-29 23:59:59.5');
    INSERT INTO item (id, label, big) VALUES (2, '', -9007199254740993);
    INSERT INTO item (id) VALUES (3);
    INSERT INTO review VALUES (5, 1);
    INSERT INTO review VALUES (3, 1);
    INSERT INTO {q}it's odd; --{q} VALUES (1, 2);
    INSERT INTO counter SELECT a.d * 1000 + b.d * 100 + c.d * 10 + e.d FROM {digits} a, {digits} b, {digits} c, {digits} e WHERE a.d < 3;
";
const COMMENTS: &str = "
    COMMENT ON TABLE item IS 'Things to sell';
    COMMENT ON COLUMN item.price IS 'In euros';
";

fn schema(differences: &[(&str, &str)]) -> String {
    let usual = [
        ("{text}", "VARCHAR(40)"),
        ("{bigint}", "BIGINT"),
        ("{timestamp}", "TIMESTAMP"),
        ("{q}", "\""),
        ("{n}", ""),
        ("{date}", ""),
        ("{time}", ""),
        ("{dual}", ""),
    ];
    let digits: Vec<String> = (0..10).map(|it| format!("SELECT {it} AS d{{dual}}")).collect();
    let sql = SCHEMA.replace("{digits}", &format!("({})", digits.join(" UNION ALL ")));
    differences.iter().chain(&usual).fold(sql, |sql, (name, text)| sql.replace(name, text))
}

fn fresh_folder(name: &str) -> std::path::PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("conformance").join(name);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

const fn typed(location: fn() -> String) -> Engine {
    Engine { location: LazyLock::new(location), has_keys: true, has_comments: true, is_typed: true }
}

pub static SQLITE: Engine = Engine {
    location: LazyLock::new(|| {
        let path = fresh_folder("sqlite").join("shop.db");
        rusqlite::Connection::open(&path).unwrap().execute_batch(&schema(&[])).unwrap();
        path.display().to_string()
    }),
    has_keys: true,
    has_comments: false,
    is_typed: false,
};

pub static FILES: Engine = Engine {
    location: LazyLock::new(|| {
        let folder = fresh_folder("files");
        let counter: String = (0..3000).map(|it| format!("{it}\n")).collect();
        let item = r#"{"id": 1, "label": "Юлия 🙂", "big": 9223372036854775807, "made": "2024-02-29", "seen": "2024-02-29 23:59:59.5"}
            {"id": 2, "label": "", "big": -9007199254740993}
            {"id": 3}"#;
        for (name, text) in [
            ("item.jsonl", item),
            ("review.tsv", "stars\titem_id\n5\t1\n3\t1\n"),
            ("it's odd; --.csv", "select,größe (cm)\n1,2\n"),
            ("counter.csv", &format!("n\n{counter}")),
        ] {
            std::fs::write(folder.join(name), text).unwrap();
        }
        folder.display().to_string()
    }),
    has_keys: false,
    has_comments: false,
    is_typed: false,
};

pub static DUCKDB: Engine = typed(|| {
    let path = fresh_folder("duckdb").join("shop.db");
    querent_testing::duckdb_file(&path, &(schema(&[]) + COMMENTS));
    path.display().to_string()
});

pub static POSTGRESQL: Engine =
    typed(|| POSTGRES.database(&(schema(&[]) + COMMENTS + "ANALYZE")).url());

pub static MYSQL: Engine = typed(|| {
    let comments = "ALTER TABLE item COMMENT 'Things to sell', MODIFY price DECIMAL(38, 10) COMMENT 'In euros'; \
        ANALYZE TABLE counter";
    MARIADB
        .database(&(schema(&[("{q}", "`"), ("{timestamp}", "DATETIME(1)")]) + comments))
        .owner_url()
});

/// The statements that make the tables afresh, on a server that outlives the tests.
fn statements(differences: &[(&str, &str)], comments: &str) -> (Vec<String>, Vec<String>) {
    let tables = ["item", "shelf", "review", "\"it's odd; --\"", "counter"]
        .map(|it| format!("DROP TABLE {it}"));
    let drops = ["DROP VIEW labels".to_owned()].into_iter().chain(tables).collect();
    let sql = schema(differences) + comments;
    (drops, sql.split(";\n").map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()).collect())
}

fn given_url(variable: &str) -> (String, Address) {
    let url = std::env::var(variable).expect(variable);
    let address = Address::parse(&url).unwrap();
    (url, address)
}

pub static SQL_SERVER: Engine = typed(|| {
    let (url, Address { hosts, user, password, database, .. }) =
        given_url("QUERENT_TEST_MSSQL_URL");
    let mut config = tiberius::Config::new();
    config.host(&hosts[0].0);
    config.port(hosts[0].1.unwrap_or(1433));
    config.database(database.unwrap());
    config.trust_cert();
    config.authentication(tiberius::AuthMethod::sql_server(
        user.unwrap(),
        password.unwrap().expose_secret(),
    ));
    let comments = "
        EXEC sp_addextendedproperty 'MS_Description', 'Things to sell', 'SCHEMA', 'dbo', 'TABLE', 'item';
        EXEC sp_addextendedproperty 'MS_Description', 'In euros', 'SCHEMA', 'dbo', 'TABLE', 'item', 'COLUMN', 'price';
    ";
    let (drops, creates) = statements(
        &[("{text}", "NVARCHAR(40)"), ("{timestamp}", "DATETIME2(1)"), ("{n}", "N")],
        comments,
    );
    tokio::runtime::Handle::current().block_on(Box::pin(async {
        let socket = tokio::net::TcpStream::connect(config.get_addr()).await.unwrap();
        let mut client = tiberius::Client::connect(config, socket.compat_write()).await.unwrap();
        for sql in drops.iter().chain(&creates) {
            let outcome = async { client.simple_query(sql).await?.into_results().await }.await;
            assert!(outcome.is_ok() || drops.contains(sql), "{sql}: {outcome:?}");
        }
    }));
    url
});

pub static ORACLE: Engine = typed(|| {
    let (url, Address { hosts, user, password, database, .. }) =
        given_url("QUERENT_TEST_ORACLE_URL");
    let service = format!("{}:{}/{}", hosts[0].0, hosts[0].1.unwrap_or(1521), database.unwrap());
    let config = oracledb::Config::default()
        .set_credentials(&user.unwrap(), password.unwrap().expose_secret());
    let connection = oracledb::connect(config.set_connect_string(&service).unwrap()).unwrap();
    let differences = [
        ("{bigint}", "NUMBER(19)"),
        ("{date}", "DATE "),
        ("{time}", "TIMESTAMP "),
        ("{dual}", " FROM dual"),
    ];
    let (drops, creates) = statements(&differences, COMMENTS);
    for sql in drops.iter().chain(&creates) {
        let outcome = connection.execute(sql, &[]).map(drop);
        assert!(outcome.is_ok() || drops.contains(sql), "{sql}: {outcome:?}");
    }
    connection.commit().unwrap();
    // A read-only transaction cannot read a table that is only seconds old.
    std::thread::sleep(std::time::Duration::from_secs(6));
    url
});
