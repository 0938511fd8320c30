use serde_json::{Value, json};

use crate::Home;
use crate::scripted_model::{CUT_OFF, ScriptedModel, WRONG_KEY};

const CUSTOMER: &str = "TABLE customer: People who buy.\nid: Their number.\nname: Their name.\ncountry: Such as Brazil.";

fn knowledge(home: &Home, arguments: &[&str]) -> Value {
    let ran = home.run(&[&["knowledge"], arguments, &["--format", "json"]].concat());
    assert_eq!(ran.status, 0, "{}\n{}", ran.stdout, ran.stderr);
    ran.json()
}

/// Each as `ID: TEXT`, in order.
fn drafts(home: &Home, arguments: &[&str]) -> Vec<String> {
    let listing = knowledge(home, &[&["list", "--drafts"], arguments].concat());
    let line =
        |it: &Value| format!("{}: {}", it["id"].as_str().unwrap(), it["text"].as_str().unwrap());
    let mut lines: Vec<String> = listing["entries"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

#[test]
fn entries_are_added_shown_exported_and_removed() {
    let home = Home::new();
    knowledge(
        &home,
        &["describe", "invoice.total", "In euros.\u{1b}[2J", "--synonym", "amount,sum"],
    );
    knowledge(&home, &["add", "term", "revenue", "All sales.", "--sql", "SUM(invoice.total)"]);
    knowledge(&home, &["add", "rule", "Weeks start on Monday."]);
    knowledge(&home, &["add", "relationship", "invoice.id", "customer.id"]);
    let piped = home.pipe("SELECT 1", &["knowledge", "add", "example", "One?", "-"]);
    assert!(piped.stdout.starts_with("Saved example:"), "{}", piped.stderr);
    let term = json!({
        "id": "term:revenue", "kind": "term", "name": "revenue", "definition": "All sales.",
        "sql": "SUM(invoice.total)", "draft": false, "place": "store", "file": null, "line": null,
    });
    assert_eq!(knowledge(&home, &["show", "Revenue"])["entries"], json!([term]));
    for command in [&["knowledge", "list"][..], &["knowledge", "show", "invoice.total"]] {
        let shown = home.run(command).stdout;
        assert!(shown.contains("amount or sum") && shown.contains("\\u{1b}"), "{shown}");
    }
    assert_eq!(knowledge(&home, &["export", "team"])["added"].as_array().unwrap().len(), 6);
    assert_eq!(
        knowledge(&home, &["remove", "invoice.total"])["entries"].as_array().unwrap().len(),
        2
    );
    assert_eq!(knowledge(&home, &["import", "team"])["unchanged"], 4);
    assert_eq!(knowledge(&home, &["check"]), json!({"entries": 6, "findings": []}));
}

#[test]
fn the_exit_status_says_what_went_wrong() {
    let home = Home::new();
    home.run(&["knowledge", "describe", "invoce", "Text."]).fails(1, &["did you mean invoice?"]);
    home.run(&["knowledge", "add", "rule", " "]).fails(2, &["needs some text"]);
    home.run(&["knowledge", "add", "example", "Q?", "DROP TABLE invoice"]).fails(3, &["guard"]);
    home.run(&["knowledge", "import", "absent"]).fails(1, &["absent", "Check the path"]);
    home.write("k/a.yaml", "terms:\n  - {name: revenue, sql: SUM(invoice.amount)}\n");
    let checked = home.run(&["knowledge", "check", "--knowledge", "k"]);
    assert_eq!(checked.status, 1);
    assert!(
        checked.stdout.contains("a.yaml:2: term:revenue: invoice has no column amount"),
        "{}",
        checked.stdout
    );
    home.run(&["knowledge", "export", "k/a.yaml"]).fails(2, &["Export to a folder"]);
    knowledge(&home, &["add", "term", "revenue", "Ours."]);
    let imported = home.run(&["knowledge", "import", "k"]);
    assert!(imported.status == 1 && imported.stdout.contains("--force"), "{}", imported.stdout);
}

#[test]
fn descriptions_reach_the_model_past_a_faulty_file() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["SELECT SUM(total) FROM invoice"]));
    home.write("k/a.yaml", "tables: {Invoice: {columns: {total: In euros., day: {description: Guessed., draft: true}}}}");
    home.write("k/c.yaml", "relationships: [{from: invoice.id, to: customer.country}]");
    home.write("k/b.yaml", "rules:\n  - [\n");
    let ask = ["ask", "What is the sum of the totals?", "--knowledge", "k"];
    home.run(&model.with(&ask)).fails(0, &["b.yaml:", "not valid YAML"]);
    let prompt = model.prompts()[0].concat();
    assert!(prompt.contains("In euros.") && prompt.contains("Guessed."), "{prompt}");
    assert!(prompt.contains("country TEXT REFERENCES invoice(id)"), "{prompt}");
    let before = model.prompts().len();
    home.run(&model.with(&[&ask[..], &["--share-values", "off"]].concat())).fails(0, &[]);
    let prompt = model.prompts()[before].concat();
    assert!(prompt.contains("In euros.") && !prompt.contains("Guessed."), "{prompt}");
}

#[test]
fn init_saves_as_it_goes_and_leaves_what_a_person_wrote() {
    let (home, folder) = (Home::new(), ["--knowledge", "k"]);
    let own = "tables:\n  customer:\n    columns:\n      name: As on the card. # ours\n";
    home.write("k/own.yaml", own);
    let failing = ScriptedModel::saying(&[CUSTOMER, WRONG_KEY]);
    let mut init = home.command(&failing.with(&["knowledge", "init", "--knowledge", "k"]));
    assert_eq!(
        init.env("OPENAI_API_KEY", "k").env("QUERENT_API_KEY", "k").output().unwrap().status.code(),
        Some(1)
    );
    assert!(failing.prompts()[0].concat().contains("'Brazil'"));
    let first = [
        "column:customer.country: Such as Brazil.",
        "column:customer.id: Their number.",
        "table:customer: People who buy.",
    ];
    assert_eq!(drafts(&home, &folder), first);

    let model = ScriptedModel::saying(&[
        "invoice: A sale.\nid: Its number.\ncustomer_id: Who bought.\nday: The day.\ntotal: The sum.",
    ]);
    for calls in [1, 0] {
        assert_eq!(
            knowledge(&home, &model.with(&["init", "--knowledge", "k"]))["model_calls"],
            calls
        );
    }
    assert_eq!(std::fs::read_to_string(home.path("k/own.yaml")).unwrap(), own);
    knowledge(&home, &["approve", "invoice", "--knowledge", "k"]);
    assert_eq!(drafts(&home, &folder), first);
    knowledge(&home, &["approve", "--all", "--knowledge", "k"]);
    assert_eq!(drafts(&home, &folder), [""; 0]);
}

#[test]
fn init_can_keep_every_stored_value_from_a_hosted_model() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&[CUSTOMER]));
    knowledge(&home, &model.with(&["init", "--share-values", "off"]));
    let prompts = model.prompts().concat().concat();
    assert!(prompts.contains("- total (REAL)"), "{prompts}");
    assert!(["Brazil", "Ana", "2025", "10.5"].iter().all(|it| !prompts.contains(it)), "{prompts}");
}

#[test]
fn init_reads_a_sloppy_reply() {
    let replies = [
        "Sure! Here you go:\n\n**Table: customer** - People who buy.\n1. **`name`** (TEXT): Their name.\n- age: Invented.\n* customer.name: Again.\ncountry: N/A",
        "<think>name: Not this.</think>\n| customer | People who buy. |\n|---|---|\n| Name | TEXT | Their name. |\n- country (TEXT; such as 'Brazil')",
        "```json\n{\"description\": \"People who buy.\", \"columns\": [{\"name\": \"name\", \"description\": \"Their name.\"}]}\n```",
        "{\n  \"customer\": \"People who buy.\",\n  \"name\": \"Their name.\",\n  \"id\": \"INTEGER\",",
        &format!("customer – People who buy.\nname: Their name.\ncountry: Where th{CUT_OFF}"),
    ];
    for reply in replies {
        let (home, model) = (Home::new(), ScriptedModel::saying(&[reply]));
        let done = knowledge(&home, &model.with(&["init", "--include-tables", "customer"]));
        assert_eq!(done["missed"], json!(["customer.id", "customer.country"]), "{reply}");
        assert_eq!(
            drafts(&home, &[]),
            ["column:customer.name: Their name.", "table:customer: People who buy."]
        );
    }
    let (home, model) = (Home::new(), ScriptedModel::saying(&["I cannot help with that."]));
    assert_eq!(home.run(&model.with(&["knowledge", "init"])).status, 1);
}

#[test]
fn an_import_loses_nothing_to_another_folder_or_to_a_broken_rename() {
    let home = Home::new();
    home.write("one/README.md", "Whales spend the most.");
    home.write("one/a.yaml", "rules: [Totals include tax.]");
    home.write("one/env/pyvenv.cfg", "");
    home.write("one/env/lib/README.md", "Somebody's library.");
    home.write("two/README.md", "Something else.");
    assert_eq!(home.run(&["knowledge", "import", "one"]).status, 0);
    assert_eq!(home.run(&["knowledge", "import", "two"]).status, 1);

    std::fs::remove_file(home.path("one/a.yaml")).unwrap();
    home.write("one/b.yaml", "rules: [Totals include tax.");
    assert_eq!(home.run(&["knowledge", "import", "one"]).status, 1);
    let kept = home.run(&["knowledge", "list", "--format", "json"]).stdout;
    assert!(
        kept.contains("Whales") && kept.contains("include tax") && !kept.contains("library"),
        "{kept}"
    );
}

#[test]
fn a_documents_comments_go_and_the_text_beside_them_stays() {
    let home = Home::new();
    let text = "Whales <!-- hush --> spend.\n\n<div>Whales sing.</div>\n<!-- hush\n\nhush -->\n\nWhales `<!-- code -->`.";
    home.write("k/a.md", text);
    let found = home
        .run(&[
            "search", "whales", "--knowledge", "k", "--embedding-model", "none", "--format", "json",
        ])
        .stdout;
    assert!(
        found.contains("Whales sing") && found.contains("<!-- code") && !found.contains("hush"),
        "{found}"
    );
}
