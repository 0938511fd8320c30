//! The rules for a member's URL. Judging one opens nothing, so no address here is ever dialled.

use std::sync::Arc;

use querent_sources::server::{Address, AllowedHosts, HostRule};

fn hosts(rules: &[&str]) -> AllowedHosts {
    AllowedHosts(rules.iter().map(|it| it.parse().unwrap()).collect())
}

fn refusal(rules: &[&str], url: &str) -> Option<String> {
    let confined = Address::parse(url).and_then(|it| it.confined(&Arc::new(hosts(rules))));
    confined.err().map(|it| it.to_string())
}

#[test]
fn a_rule_is_kept_in_one_form_or_refused_with_its_fix() {
    for (typed, kept) in [
        (" DB.Shop.test ", "db.shop.test"),
        ("*.shop.test:5432", "*.shop.test:5432"),
        ("192.0.2.7/24", "192.0.2.0/24"),
        ("[2001:DB8::1]:5432", "[2001:db8::1]:5432"),
        ("::ffff:192.0.2.7", "192.0.2.7"),
        ("*", "*"),
    ] {
        assert_eq!(typed.parse::<HostRule>().unwrap().to_string(), kept);
        assert_eq!(kept.parse::<HostRule>(), typed.parse());
    }
    for (typed, fix) in [
        ("postgres://ann:hunter2@db.test/shop", "not a URL"),
        ("db.test:0", "port"),
        ("db.test:many", "port"),
        ("*shop.test", "first dot"),
        ("db.*.test", "first dot"),
        ("192.0.2.*", "range"),
        ("/a/socket", "give a name"),
        ("", "give a name"),
    ] {
        assert!(typed.parse::<HostRule>().unwrap_err().contains(fix), "{typed}");
    }
}

#[test]
fn names_match_names_and_addresses_match_ranges() {
    let allowed = hosts(&["*.shop.test:5432", "db.test", "192.0.2.0/28"]);
    for (host, port, is_allowed) in [
        ("EU.shop.test", 5432, true),
        ("eu.shop.test", 5433, false),
        ("shop.test", 5432, false),
        ("badshop.test", 5432, false),
        ("eu.shop.test.other.test", 5432, false),
        ("/folder/x.shop.test", 5432, false),
        ("db.test", 1, true),
        ("192.0.2.15", 1, true),
        ("::ffff:192.0.2.15", 1, true),
        ("192.0.2.16", 1, false),
        ("192.0.513", 1, false),
    ] {
        assert_eq!(allowed.allow(host, port), is_allowed, "{host}:{port}");
    }
}

#[test]
fn a_confined_url_names_no_file_socket_or_other_host() {
    let rules = ["*.shop.test", "oracle.test:1521"];
    for url in [
        "postgres://ann:hunter2@a.shop.test,b.shop.test:6432/shop?sslmode=require",
        "postgres://ann@a.shop.test/shop?sslrootcert=system&options=-csearch_path%3Dsales",
        "mysql://ann:hunter2@a.shop.test/shop?charset=utf8",
        "mssql://ann:hunter2@a.shop.test?database=shop&encrypt=true",
        "oracle://ann:hunter2@oracle.test/shop",
    ] {
        assert_eq!(refusal(&rules, url), None, "{url}");
    }
    for (url, words) in [
        ("postgres://ann:hunter2@other.test/shop", "other.test:5432 is not an allowed host"),
        ("postgres://ann:hunter2@a.shop.test,other.test/shop", "other.test:5432"),
        ("postgres://ann:hunter2@a.shop.test/shop?host=other.test", "`host`"),
        ("postgres://ann:hunter2@a.shop.test/shop?port=1", "`port`"),
        ("postgres://ann:hunter2@%2Ffolder/shop", "socket"),
        ("postgres://ann:hunter2@/shop", "must name its host"),
        ("postgres://a.shop.test/shop", "needs a user"),
        ("postgres://ann@a.shop.test/shop?passfile=file", "`passfile`"),
        ("postgres://ann@a.shop.test/shop?sslrootcert=file", "`sslrootcert`"),
        ("postgres://ann@a.shop.test/shop?SSLCERT=file&sslkey=file", "`sslcert`"),
        ("postgres://ann@a.shop.test/shop?password=a&hunter2=b", "one of those parameters"),
        ("postgres://ann@a.shop.test/shop?connect_timeout=999", "30 or less"),
        ("mysql://ann:hunter2@a.shop.test/shop?socket=file", "`socket`"),
        ("mysql://ann:hunter2@a.shop.test/shop?ssl-ca=file", "`ssl_ca`"),
        ("mssql://ann:hunter2@a.shop.test\\named/shop", "instance"),
        ("mssql://ann:hunter2@a.shop.test/shop?instance=named", "`instance`"),
        ("oracle://ann:hunter2@a.shop.test/shop", "no wildcard or range"),
        ("oracle://ann:hunter2@oracle.test/shop?wallet_location=folder", "`wallet_location`"),
    ] {
        let refusal = refusal(&rules, url).unwrap_or_default();
        assert!(refusal.contains(words) && !refusal.contains("hunter2"), "{url}: {refusal}");
    }
}
