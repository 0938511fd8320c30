use super::{SAMPLE, assert_lines, call};
use crate::Shop;

#[tokio::test]
async fn every_kind_of_entry_is_read_with_its_line() {
    let shop = Shop::knowing(SAMPLE).await;
    let expected = [
        "invoice: One row for each purchase.",
        "invoice = order|sale",
        "invoice.total: In euros, tax included.",
        "invoice.total = amount",
        "invoice.status: Paid or void – never “open”.",
        "Customer.points: Loyalty points. (draft)",
        "review.product_id -> product.id",
        "net revenue: Paid sales.",
        "The fiscal year starts on 1 April.",
        "How many customers have we in Brazil?",
    ];
    assert_eq!(shop.said().await, expected);
    let lines: Vec<_> = shop.listing().await.entries.iter().filter_map(|it| it.line).collect();
    assert_eq!(lines, [3, 3, 7, 7, 8, 13, 17, 19, 24, 26]);
    assert_lines(&shop.faults().await, &[]);
}

#[tokio::test]
async fn a_file_means_the_same_however_it_was_saved() {
    let shop = Shop::knowing(SAMPLE).await;
    let clean = shop.entries().await;
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 7] = [
        format!("\u{feff}{SAMPLE}").into(),
        SAMPLE.replace('\n', "\r\n").into(),
        utf16(&format!("\u{feff}{SAMPLE}"), u16::to_le_bytes),
        utf16(SAMPLE, u16::to_be_bytes),
        encoding_rs::WINDOWS_1252.encode(SAMPLE).0.into(),
        format!("---\n{}...\n", SAMPLE.replace("\nterms:", "\n---\n---\nMetrics:")).into(),
        format!("{}{SAMPLE}", "# commented out\n".repeat(2000)).into(),
    ];
    for (number, form) in forms.iter().enumerate() {
        shop.save("k/shop.yaml", form);
        assert_eq!(
            (shop.entries().await, shop.faults().await),
            (clean.clone(), vec![]),
            "{number}"
        );
    }
}

#[tokio::test]
async fn what_yaml_would_take_for_something_else_stays_text() {
    let text = "x-shared: &shared {description: Shared.}\n\
        tables:\n  invoice: {synonyms: [no, 2024, 007, 1.10, null, true]}\n  \
        staff: {<<: *shared, synonyms: 'crew, team'}\n  duty: Who works when.\n\
        terms:\n  2024: The year.\n\
        rules:\n  - Fiscal year: starts in April\n  - {text: Doubtful., draft: yes}\n";
    let shop = Shop::knowing(text).await;
    let expected = [
        "invoice = no|2024|007|1.10|null|true",
        "staff: Shared.",
        "staff = crew|team",
        "duty: Who works when.",
        "2024: The year.",
        "Fiscal year: starts in April",
        "Doubtful. (draft)",
    ];
    assert_eq!(shop.said().await, expected);
    assert_lines(&shop.faults().await, &[]);
}

#[tokio::test]
async fn a_fault_names_its_line_and_stops_nothing_else() {
    let text = "tabels: {}\n\
        tables:\n  invoice:\n    descripton: Lost.\n    columns:\n      total: {description: In euros, taxed}\n\
        terms:\n  - definition: No name.\n  - {name: good, definition: Kept.}\n  - {name: good, definition: Other.}\n\
        examples:\n  - {question: No query?}\n  - {question: Sure?, sql: SELECT 1, drat: true}\n\
        relationships:\n  - {from: [a.b, a.c], to: d.e}\n";
    let shop = Shop::knowing(text).await;
    shop.save(
        "k/colon.yml",
        "rules: [First.]\n---\ntables:\n  staff:\n    description: Note: all\n",
    );
    shop.save("k/tabs.yaml", "rules:\n\t- Tabbed.\n");
    shop.save("k/pasted.yaml", "rules:\u{a0}Pasted.\nterms: []");
    shop.save("k/list.yaml", "- Bare.\n");
    shop.save("k/binary.yaml", b"PK\x03\x04\x00\x00");
    shop.save("k/empty.yaml", "");
    shop.save("k/.hidden/skipped.yaml", "{");
    shop.save("k/deep/er/more.YAML", "rules: [Deep.]");
    let expected = ["First.", "Deep.", "invoice.total: In euros", "good: Kept.", "Sure? (draft)"];
    assert_eq!(shop.said().await, expected);
    let expected = [
        ("binary.yaml: ", "not plain text"),
        ("colon.yml:5: ", "colon in quotes"),
        ("list.yaml:1: ", "starts with a key"),
        ("pasted.yaml:2: ", "no-break spaces"),
        ("shop.yaml:1: ", "Did you mean `tables`?"),
        ("shop.yaml:4: ", "Did you mean `description`?"),
        ("shop.yaml:6: ", "comma in quotes"),
        ("shop.yaml:8: ", "needs a name"),
        ("shop.yaml:12: ", "needs its `sql`"),
        ("shop.yaml:13: ", "Did you mean `draft`?"),
        ("shop.yaml:15: ", "same number of columns"),
        ("tabs.yaml:2: ", "spaces, not tabs"),
        ("shop.yaml:10: ", "defined differently at shop.yaml:9"),
    ];
    assert_lines(&shop.faults().await, &expected);
}

#[tokio::test]
async fn aliases_nesting_and_links_are_bounded() {
    let level = |it: usize| format!("x-{it}: &a{it} [{}]\n", format!("*a{},", it - 1).repeat(9));
    let shop = Shop::knowing("rules: [Kept.]").await;
    shop.save("k/bomb.yaml", format!("x-0: &a0 [lol]\n{}", (1..12).map(level).collect::<String>()));
    shop.save("k/cycle.yaml", "rules: &own [*own]");
    shop.save("k/nest.yaml", format!("rules: {}{}", "[".repeat(100), "]".repeat(100)));
    shop.save(&format!("k/{}far.yaml", "d/".repeat(14)), "rules: [Too far.]");
    #[cfg(unix)]
    std::os::unix::fs::symlink(shop.within("k"), shop.within("k/loop")).unwrap();
    assert_eq!(shop.said().await, ["Kept."]);
    let expected = [
        ("d/d/", "folders deep"),
        ("bomb.yaml:", "aliases expand"),
        ("cycle.yaml:1", "own anchor"),
        ("nest.yaml:1", "nested"),
    ];
    assert_lines(&shop.faults().await, &expected);
}

#[tokio::test]
async fn a_folder_that_is_not_there_is_an_error() {
    let mut shop = Shop::open().await;
    shop.database.use_knowledge(Some(shop.within("typo")));
    let error = call!(shop, knowledge()).err().unwrap().to_string();
    assert!(error.contains("typo") && error.contains("Check the path"), "{error}");
}

const DBT: &str = r#"version: 2
sources:
  - name: raw
    schema: main
    tables:
      - {name: people, identifier: customer, description: Buyers.}
models:
  - name: reviews
    config: {alias: review, materialized: table}
    description: '{{ doc("reviews") }} Loaded nightly.'
    columns:
      - name: product_id
        tests:
          - not_null
          - relationships: {to: "ref('product')", field: id}
      - name: id
        description: "{{ doc('absent') }}"
        data_tests:
          - relationships:
              arguments: {to: "source('raw', 'people')", field: id}
seeds:
  - {name: category, description: Kinds of product., meta: {synonyms: [range]}}
snapshots:
  - name: depot
    description: Depots over time.
    data_tests:
      - relationships: {column_name: id, to: "ref('shop', 'reviews', v=2)", field: id}
metrics:
  - {name: gmv, label: Gross value, type: simple, type_params: {measure: m}, description: All sales.}
"#;

#[tokio::test]
async fn a_dbt_project_gives_its_descriptions_and_relationships() {
    let mut shop = Shop::knowing("tables: {category: Our own words.}").await;
    shop.save("k/dbt/dbt_project.yml", "name: shop\nmodels: {shop: {}}\n");
    shop.save("k/dbt/profiles.yml", "shop: {password: secret}\n");
    shop.save("k/dbt/target/stale.yml", "models: [{name: stale, description: Stale.}]");
    shop.save("k/dbt/docs/all.md", "{% docs reviews -%}\nStars from buyers.\n{%- enddocs %}\n");
    shop.save("k/dbt/models/schema.yml", DBT);
    let expected = [
        "main.customer: Buyers.",
        "review: Stars from buyers. Loaded nightly.",
        "review.product_id -> product.id",
        "review.id -> main.customer.id",
        "category: Our own words.",
        "category = range",
        "depot: Depots over time.",
        "depot.id -> review.id",
        "Gross value: All sales.",
    ];
    assert_eq!(shop.said().await, expected);
    assert_lines(&shop.faults().await, &[("dbt/models/schema.yml:17", "{% docs absent %}")]);
    let error = call!(shop, remove_knowledge("depot")).unwrap_err().to_string();
    assert!(error.contains("comes from dbt") && error.contains("schema.yml:24"), "{error}");

    shop.database.use_knowledge(Some(shop.within("k/dbt/models/schema.yml")));
    assert_eq!(shop.said().await[1], expected[1]);
}

#[tokio::test]
async fn a_document_is_split_at_its_headings_and_paragraphs() {
    let long = "A refund takes ten days. ".repeat(50);
    let text = format!(
        "---\nowner: me\n---\nIntro.\n\n# Policy\n\n## Refunds\n\nOne.\n\n<!-- no -->\n\nTwo.\n\n\
         ```\n# not a heading\n```\n\n## `Late` fees\n\n{long}\n\nOther\n=====\n{}",
        "語".repeat(700)
    );
    let shop = Shop::knowing("").await;
    shop.save("k/docs/terms of sale.md", text.replace('\n', "\r\n"));
    let (knowledge, _) = shop.knowledge().await;
    let notes = knowledge.notes();
    let late = "Policy > Late fees";
    let names: Vec<&str> = notes.iter().map(|it| it.name.as_str()).collect();
    assert_eq!(names, ["terms of sale", "Policy > Refunds", late, late, "Other", "Other"]);
    assert_eq!(notes[1].text, "One.\n\nTwo.\n\n```\n# not a heading\n```");
    assert_eq!(notes[1].origin.as_deref(), Some("docs/terms of sale.md:10"));
    assert!(
        notes[2].text.ends_with("days.") && notes.iter().all(|it| it.text.chars().count() <= 600)
    );

    shop.save("k/docs/terms of sale.md", text.replace("Intro.", "A longer\nintroduction."));
    assert_eq!(shop.knowledge().await.0.notes()[1].id, notes[1].id);
}
