use querent_testing::fuzz;
use serde_json::json;

use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

const EACH: usize = 3;

#[test]
fn many_commands_at_once_on_a_new_home_all_take_effect() {
    let model = ScriptedModel::saying(&["SELECT COUNT(*) FROM customer"]);
    for _ in 0..fuzz::scaled(1) {
        let home = Home::new();
        home.write("numbers.csv", "n\n1\n2\n");
        home.write("k/shop.yaml", "rules: [Round up.]\n");
        let mut children = Vec::new();
        for number in 0..EACH {
            let (name, rule) = (format!("n{number}"), format!("Rule number {number}."));
            let commands = [
                model.with(&["ask", "How many customers are there?", "--conversation", &name]),
                vec!["source", "add", &name, "numbers.csv"],
                vec!["memory", "add", &rule],
                vec!["knowledge", "add", "rule", &rule],
                vec!["knowledge", "add", "rule", &rule, "--knowledge", "k"],
                vec!["user", "add", &name, "--no-password"],
                vec!["sql", "--db", "demo", "SELECT COUNT(*) FROM customer"],
            ];
            children.extend(commands.map(|it| home.command(&it).spawn().unwrap()));
        }
        for child in children {
            Ran::from(child.wait_with_output().unwrap()).fails(0, &[]);
        }
        let count = |kind: &str, field: &str| {
            home.run(&[kind, "list", "--format", "json"]).json()[field].as_array().unwrap().len()
        };
        let counts = [
            count("conversation", "conversations"),
            count("source", "sources"),
            count("memory", "memories"),
            count("knowledge", "entries"),
            count("user", "users"),
        ];
        assert_eq!(counts, [EACH; 5]);
        let file = std::fs::read_to_string(home.path("k/shop.yaml")).unwrap();
        assert_eq!(file.matches("Rule number").count(), EACH, "{file}");
        let summed =
            home.run(&["sql", "--db", "n0", "SELECT SUM(n) FROM numbers", "--format=json"]);
        assert_eq!(summed.json()["rows"], json!([[3]]));
    }
}

#[test]
fn additions_at_once_to_one_file_of_knowledge_are_all_kept() {
    let home = Home::new();
    // A long file keeps each command between reading and saving for long enough to meet another.
    let old_rules: String = (0..300).map(|it| format!("  - Old rule {it}.\n")).collect();
    home.write("k/shop.yaml", format!("rules:\n{old_rules}"));
    let add = |number| {
        let rule = format!("New rule {number}.");
        home.command(&["knowledge", "add", "rule", &rule, "--knowledge", "k"]).spawn().unwrap()
    };
    for child in (0..8).map(add).collect::<Vec<_>>() {
        Ran::from(child.wait_with_output().unwrap()).fails(0, &[]);
    }
    let file = std::fs::read_to_string(home.path("k/shop.yaml")).unwrap();
    assert_eq!([file.matches("Old rule").count(), file.matches("New rule").count()], [300, 8]);
}
