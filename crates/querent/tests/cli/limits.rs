//! Input just past each of the main limits, held against the figures in the manual.

use crate::Home;
use crate::scripted_model::ScriptedModel;

const MANUAL: &str = include_str!("../../../../docs/limits.md");

struct Case<'a> {
    /// The first two cells of its row in the manual.
    row: &'a str,
    arguments: &'a [&'a str],
    input: &'a str,
    status: i32,
    message: &'a str,
}

#[test]
fn input_past_a_limit_is_refused_as_the_manual_says_and_reaches_no_model() {
    let past = |limit: usize| "x".repeat(limit + 1);
    let long_sql = format!("SELECT '{}'", past(100_000 - "SELECT ''".len()));
    let nested_sql = format!("SELECT {}1{}", "(".repeat(33), ")".repeat(33));
    let headings = Vec::from_iter((0..=2000).map(|it| format!("c{it}"))).join(",");
    let (model, home) = (ScriptedModel::saying(&["SELECT 1"]), Home::new());
    home.write("wide.csv", format!("{headings}\n{}\n", ["1"; 2001].join(",")));
    home.write("many/a.sql", "SELECT 1;".repeat(100_000));
    home.write("many/b.sql", "SELECT 1");
    std::fs::File::create(home.path("replies.jsonl")).unwrap().set_len((1 << 30) + 1).unwrap();

    let cases = [
        Case {
            row: "A question or a search | 4,000 characters",
            arguments: &["ask", &past(4000)],
            input: "",
            status: 2,
            message: "the limit is 4000",
        },
        Case {
            row: "A question or a search | 4,000 characters",
            arguments: &["search", &past(4000)],
            input: "",
            status: 2,
            message: "the limit is 4000",
        },
        Case {
            row: "A conversation's id | 128 characters",
            arguments: &["ask", "How many customers?", "--conversation", &past(128)],
            input: "",
            status: 2,
            message: "1 to 128 characters",
        },
        Case {
            row: "A preference or a fact | 1,000 characters",
            arguments: &["memory", "add", &past(1000)],
            input: "",
            status: 2,
            message: "1 to 1000 characters",
        },
        Case {
            row: "Standard input | 64 MB",
            arguments: &["ask", "-"],
            input: &past(64 << 20),
            status: 2,
            message: "larger than 64 MB",
        },
        Case {
            row: "The file of `eval --replies` | 1 GB",
            arguments: &["eval", "demo", "--replies", "replies.jsonl"],
            input: "",
            status: 1,
            message: "larger than 1 GB",
        },
        Case {
            row: "Queries in the files of one `check`, counted by semicolons | 100,000",
            arguments: &["check", "many"],
            input: "",
            status: 2,
            message: "more than 100,000 queries",
        },
        Case {
            row: "A query | 100,000 bytes",
            arguments: &["sql", "-"],
            input: &long_sql,
            status: 3,
            message: "the limit is 100000",
        },
        Case {
            row: "Nested parentheses, brackets and `CASE` | 32",
            arguments: &["sql", &nested_sql],
            input: "",
            status: 3,
            message: "the limit is 32 levels",
        },
        Case {
            row: "Columns of a file | 2,000",
            arguments: &["ask", "How many rows?", "--db", "wide.csv"],
            input: "",
            status: 1,
            message: "more than 2,000 columns",
        },
        Case {
            row: "A name in knowledge | 300 characters",
            arguments: &["knowledge", "add", "term", &past(300), "Sales less refunds."],
            input: "",
            status: 2,
            message: "300 characters at most",
        },
        Case {
            row: "A source's name | 64 characters",
            arguments: &["source", "add", &past(64), "shop.sqlite"],
            input: "",
            status: 2,
            message: "up to 64 letters",
        },
        Case {
            row: "A password | 8 to 1,024 characters",
            arguments: &["user", "add", "ann"],
            input: &past(1024),
            status: 2,
            message: "8 to 1024 characters",
        },
    ];
    for Case { row, arguments, input, status, message } in cases {
        assert!(MANUAL.contains(&format!("\n| {row} |")), "docs/limits.md lacks the row {row}");
        home.pipe(input, &model.with(arguments)).fails(status, &[message]);
        assert!(model.requests().is_empty(), "{row}");
    }
}

#[test]
fn the_end_of_an_overlong_line_in_a_chat_is_no_question() {
    let model = ScriptedModel::saying(&["SELECT 1"]);
    let line = format!("{} How many customers are there?\n", "x".repeat(1 << 20));
    let ran = Home::new().pipe(&line, &model.with(&["chat"]));
    assert!(
        ran.stderr.contains("the limit is 4000") && model.requests().is_empty(),
        "{}",
        ran.stderr
    );
}
