//! Logins, TLS and lost connections, on PostgreSQL and MariaDB alike.

use std::net::TcpListener;
use std::time::Duration;

use querent_sources::server::{with_absolute_paths, without_password};
use querent_sources::{Limits, SourceError};
use querent_testing::{Database, MARIADB, PASSWORD, POSTGRES, eventually};
use tokio_util::sync::CancellationToken;

use crate::{connect, json, run_within};

const ENDLESS: &str =
    "SELECT MAX(a.n + b.n + c.n + d.n + e.n) AS endless FROM t a, t b, t c, t d, t e";

fn both() -> [Database; 2] {
    [
        POSTGRES.database(
            "CREATE TABLE t AS SELECT generate_series(1, 1000) AS n; CREATE TABLE hidden (n int)",
        ),
        MARIADB.database(
            "CREATE TABLE t AS SELECT seq AS n FROM seq_1_to_1000; CREATE TABLE hidden (n int)",
        ),
    ]
}

/// Makes a user who may read `t` and nothing else.
fn reader(database: &Database, password: &str) -> String {
    let (user, password) = (format!("reader_{}", database.name), password.replace('\'', "''"));
    database.execute(&match database.url().starts_with("postgres") {
        true => format!("CREATE USER {user} PASSWORD '{password}'; GRANT SELECT ON t TO {user}"),
        false => {
            format!("CREATE USER {user} IDENTIFIED BY '{password}'; GRANT SELECT ON t TO {user}")
        }
    });
    user
}

async fn refusal(url: &str) -> String {
    connect(url).await.err().expect(url).to_string()
}

#[tokio::test]
async fn a_password_may_hold_anything_escaped_or_not() {
    let password = "p@ss/w?rd#:%é '&x=1";
    for database in both() {
        let user = reader(&database, password);
        let escaped: String = password.bytes().map(|it| format!("%{it:02X}")).collect();
        let as_parameter = format!("{}?password={escaped}", database.url_as(&user));
        let in_login = [password, &escaped].map(|it| database.url_as(&format!("{user}:{it}")));
        for url in in_login.iter().chain([&as_parameter]) {
            let source = connect(url).await.unwrap();
            assert_eq!(json(&*source, "SELECT COUNT(*) FROM t").await, "[[1000]]");
            assert!(!source.identity().contains("rd#"), "{}", source.identity());
            assert!(without_password(url).contains(&format!("://{user}@127.0.0.1:")));
        }
    }
}

#[tokio::test]
async fn a_login_needs_no_password_and_may_use_a_socket() {
    let [postgres, mariadb] = both();
    postgres.execute("CREATE USER trusted");
    let user = reader(&mariadb, "");
    let (folder, socket) = (POSTGRES.folder.display().to_string(), MARIADB.folder.join("socket"));
    for url in [
        postgres.url_as("trusted"),
        mariadb.url_as(&user),
        format!(
            "postgresql://admin@/{}?host={folder}&port={}&sslmode=require",
            postgres.name, POSTGRES.port
        ),
        format!(
            "postgres://admin@{}:{}/{}",
            folder.replace('/', "%2F"),
            POSTGRES.port,
            postgres.name
        ),
        format!("mysql://admin:{PASSWORD}@/{}?socket={}", mariadb.name, socket.display()),
    ] {
        assert_eq!(json(&*connect(&url).await.unwrap(), "SELECT 1").await, "[[1]]", "{url}");
    }
}

#[tokio::test]
async fn a_refused_login_names_its_cause_and_never_the_password() {
    for database in both() {
        let message = refusal(&database.url_as("admin:wr@ng/s3cret")).await;
        assert!(message.contains("refused the login") && !message.contains("s3cret"), "{message}");
        assert!(refusal(&database.url_as("admin")).await.contains("password"));
        let message = refusal(&format!("{}_gone", database.url())).await;
        assert!(
            message.contains("does not exist") || message.contains("Unknown database"),
            "{message}"
        );
        assert!(refusal(&format!("{}?sslmod=require", database.url())).await.contains("`sslmod`"));
    }
    for url in [
        "postgres://admin:s3cret/shop",
        "mysql://a:b@[::1:s3cret/x",
        "snowflake://a:s3cret@x/y",
        "sqlserver://db;password=s3cret@1",
        "admin:s3cret@db/shop",
        "host=db password = s3cret",
        "postgres://db/shop&password=s3cret",
        "postgres://db/shop?user=a;password=s3cret",
        "mysql://db/shop?password=my&s3cret=1",
    ] {
        assert!(!(refusal(url).await + &without_password(url)).contains("s3cret"), "{url}");
    }
}

#[tokio::test]
async fn a_host_that_refuses_or_is_silent_is_reported() {
    let bound = tokio::net::TcpSocket::new_v4().unwrap();
    bound.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    for scheme in ["postgres", "mysql"] {
        for (address, cause) in
            [(bound.local_addr(), "refused"), (silent.local_addr(), "no answer in 1 s")]
        {
            let message =
                refusal(&format!("{scheme}://u:p@{}/d?connect_timeout=1", address.unwrap())).await;
            assert!(message.starts_with("cannot reach") && message.contains(cause), "{message}");
        }
    }
}

#[tokio::test]
async fn sslmode_has_its_usual_meanings() {
    let is_encrypted = [
        "SELECT COUNT(*) FROM pg_stat_ssl WHERE ssl AND pid IN \
         (SELECT pid FROM pg_stat_activity WHERE state = 'active' AND datname = current_database())",
        "SELECT COUNT(*) FROM information_schema.session_status \
         WHERE variable_name = 'SSL_VERSION' AND variable_value <> ''",
    ];
    for (database, is_encrypted) in both().iter().zip(is_encrypted) {
        // The certificate names localhost alone.
        for (host, mode, authority, expected) in [
            ("127.0.0.1", "disable", "", Some("[[0]]")),
            ("127.0.0.1", "prefer", "", Some("[[1]]")),
            ("127.0.0.1", "require", "", Some("[[1]]")),
            ("127.0.0.1", "require", "other-ca.crt", None),
            ("127.0.0.1", "verify-ca", "ca.crt", Some("[[1]]")),
            ("127.0.0.1", "verify-ca", "other-ca.crt", None),
            ("127.0.0.1", "verify-full", "ca.crt", None),
            ("localhost", "verify-full", "ca.crt", Some("[[1]]")),
            ("localhost", "verify-full", "", None),
        ] {
            let mut url = format!("{}?sslmode={mode}", database.url().replace("127.0.0.1", host));
            if !authority.is_empty() {
                url +=
                    &format!("&sslrootcert={}", database.server.folder.join(authority).display());
            }
            match (connect(&url).await, expected) {
                (Ok(source), Some(rows)) => {
                    assert_eq!(json(&*source, is_encrypted).await, rows, "{url}")
                }
                (Err(SourceError::Tls { .. }), None) => {}
                (outcome, _) => panic!("{url}: {:?}", outcome.err()),
            }
        }
    }
}

#[tokio::test]
async fn a_client_certificate_logs_in() {
    let users = [
        "CREATE USER certified",
        "CREATE USER certified REQUIRE X509; GRANT SELECT ON t TO certified",
    ];
    for (database, user) in both().iter().zip(users) {
        database.execute(user);
        let (url, folder) = (database.url_as("certified"), database.server.folder.display());
        assert!(refusal(&url).await.contains("refused the login"));
        connect(&format!("{url}?sslcert={folder}/client.crt&sslkey={folder}/client.key"))
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn a_role_sees_what_it_may_read_and_is_told_of_what_it_may_write() {
    let never = CancellationToken::new();
    for database in both() {
        let user = reader(&database, "x");
        let source = connect(&database.url_as(&format!("{user}:x"))).await.unwrap();
        let catalog = source.introspect(&never).await.unwrap();
        assert_eq!(catalog.tables.iter().map(|it| it.full_name()).collect::<Vec<_>>(), ["t"]);
        let limits = Limits::new(1, Duration::from_secs(60));
        let error = run_within(&*source, "SELECT n FROM hidden", limits, &never).await.unwrap_err();
        assert!(
            error.is_about_the_query() && error.to_string().contains("Grant SELECT"),
            "{error}"
        );

        assert_eq!(source.write_powers(&never).await.unwrap(), [""; 0]);
        database.execute(&format!("GRANT UPDATE (n) ON t TO {user}"));
        let powers = source.write_powers(&never).await.unwrap();
        assert!(
            powers == ["may write to 1 table"]
                || powers == [format!("has UPDATE on `{}`.`t`", database.name)],
            "{powers:?}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_query_is_gone_from_the_server_however_it_is_stopped() {
    for database in both() {
        let source = connect(&database.url()).await.unwrap();
        let start = |seconds: f64, cancel: &CancellationToken| {
            let (source, cancel) = (source.clone(), cancel.clone());
            let limits = Limits::new(1, Duration::from_secs_f64(seconds));
            tokio::spawn(async move { run_within(&*source, ENDLESS, limits, &cancel).await })
        };
        let until_running = || eventually("it runs", || database.running("endless").len() == 1);
        let until_gone = || eventually("it is gone", || database.running("endless").is_empty());

        let cancel = CancellationToken::new();
        assert!(matches!(start(0.2, &cancel).await.unwrap(), Err(SourceError::Timeout(_))));
        until_gone();

        let dropped = start(600.0, &cancel);
        until_running();
        dropped.abort();
        until_gone();

        let killed = start(600.0, &cancel);
        until_running();
        let session = database.running("endless").remove(0);
        database.execute(&match database.url().starts_with("postgres") {
            true => format!("SELECT pg_terminate_backend({session})"),
            false => format!("KILL {session}"),
        });
        let outcome = killed.await.unwrap();
        assert!(matches!(outcome, Err(SourceError::Lost { .. })), "{outcome:?}");
        until_gone();

        let cancelled = start(600.0, &cancel);
        until_running();
        cancel.cancel();
        assert!(matches!(cancelled.await.unwrap(), Err(SourceError::Cancelled)));
        until_gone();
        assert_eq!(json(&*source, "SELECT COUNT(*) FROM t").await, "[[1000]]");
    }
}

#[tokio::test]
async fn powers_that_lie_in_another_role_or_outside_tables_count() {
    let grants = [
        [
            "CREATE ROLE editor; GRANT DELETE ON t TO editor; ALTER USER {} NOINHERIT; GRANT editor TO {}",
            "ALTER USER {} CREATEROLE",
        ],
        [
            "CREATE ROLE editor; GRANT DELETE ON t TO editor; GRANT editor TO {}",
            "GRANT TRIGGER ON t TO {}",
        ],
    ];
    for (database, grants) in both().iter().zip(grants) {
        let user = reader(database, "x");
        for (grant, expected) in grants.iter().zip(1..) {
            database.execute(&grant.replace("{}", &user));
            let source = connect(&database.url_as(&format!("{user}:x"))).await.unwrap();
            let powers = source.write_powers(&CancellationToken::new()).await.unwrap();
            assert_eq!(powers.len(), expected, "{powers:?}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_locked_table_is_named_as_the_cause() {
    let holders = [
        "BEGIN; LOCK TABLE t; SELECT pg_sleep(600) AS holder",
        "LOCK TABLES t WRITE; SELECT SLEEP(600) AS holder",
    ];
    for (database, holder) in both().into_iter().zip(holders) {
        let source = connect(&database.url()).await.unwrap();
        let same = Database { server: database.server, name: database.name.clone() };
        // It ends with the server.
        std::thread::spawn(move || same.execute(holder));
        eventually("the lock is held", || !database.running("holder").is_empty());
        let limits = Limits::new(1, Duration::from_secs(4));
        let outcome =
            run_within(&*source, "SELECT n FROM t", limits, &CancellationToken::new()).await;
        assert!(matches!(outcome, Err(SourceError::Blocked)), "{outcome:?}");
    }
}

#[test]
fn a_urls_files_are_made_absolute_and_its_password_is_left_alone() {
    let settled =
        with_absolute_paths("postgres://u:p?sslkey@h/d?sslmode=require&sslrootcert=Cargo.toml");
    assert!(
        settled.starts_with("postgres://u:p?sslkey@h/d?sslmode=require&sslrootcert=%2F"),
        "{settled}"
    );
}
