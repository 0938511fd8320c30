use querent_agent::Dialect;
use querent_agent::reply::extract;
use querent_sql::guard::Guard;

fn extracted(reply: &str) -> Option<String> {
    extract(reply, &Guard::new(Dialect::Sqlite))
}

#[test]
fn every_way_of_wrapping_sql_is_understood() {
    for line in include_str!("../cases/replies.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        assert_eq!(
            extracted(case["reply"].as_str().unwrap()).as_deref(),
            case["sql"].as_str(),
            "{}",
            case["kind"]
        );
    }
}

#[test]
fn the_answer_is_told_from_its_drafts_and_asides() {
    for (reply, sql) in [
        ("```sql\nSELECT 1\n```\nWait, that is wrong:\n```sql\nSELECT 2\n```", Some("SELECT 2")),
        ("```sql\nSELECT 1\n```\nAlternatively:\n```sql\nSELECT 2\n```", Some("SELECT 1")),
        ("```SELECT a FROM t```", Some("SELECT a FROM t")),
        ("```sql\nSELECT a FROM t WHERE b = '```'\n```", Some("SELECT a FROM t WHERE b = '```'")),
        ("Here's how: SELECT a FROM t;", Some("SELECT a FROM t")),
        (
            "WITH x AS (\nSELECT a FROM t\n)\nSELECT * FROM x\n\nThat's all.",
            Some("WITH x AS (\nSELECT a FROM t\n)\nSELECT * FROM x"),
        ),
        ("<think>SELECT a FROM t; or maybe", None),
        ("Update: I can't tell from these tables.", None),
    ] {
        assert_eq!(extracted(reply).as_deref(), sql, "{reply}");
    }
}

#[test]
fn a_faulty_or_writing_statement_comes_back_whole() {
    for sql in ["SELECT a FROM t\nWHERE b = = 1", "DELETE FROM t", "SELECT 1; DROP TABLE t"] {
        assert_eq!(extracted(sql).as_deref(), Some(sql));
        assert_eq!(extracted(&format!("```sql\n{sql}\n```")).as_deref(), Some(sql));
    }
}
