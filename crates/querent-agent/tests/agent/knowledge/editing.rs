use querent_agent::knowledge::Content;

use super::{SAMPLE, call, rule, term};
use crate::Shop;

#[tokio::test]
async fn an_edit_changes_its_own_lines_and_no_others() {
    for line_end in ["\n", "\r\n"] {
        let shop = Shop::knowing(&SAMPLE.replace('\n', line_end)).await;
        shop.describe("INVOICE", Some("A purchase: paid or not."), &["bill"]).await.unwrap();
        shop.describe("invoice.total", Some("In euros."), &[]).await.unwrap();
        shop.describe("invoice.status", None, &["state"]).await.unwrap();
        shop.describe("customer.city", Some("Where they live."), &[]).await.unwrap();
        call!(shop, approve_knowledge(Some(&["customer".to_owned()]))).unwrap();
        shop.add_entry(term("net revenue", "All sales.", Some("SUM(total)"))).await.unwrap();
        shop.add_entry(rule("Weeks start on Monday.")).await.unwrap();
        call!(shop, remove_knowledge("how many customers have we in brazil")).unwrap();

        let changes = [
            ("One row for each purchase.", "\"A purchase: paid or not.\""),
            ("[order, sale]", "[order, sale, bill]"),
            ("\"In euros, tax included.\"", "In euros."),
            (
                " Paid or void – never “open”.",
                "\n        description: Paid or void – never “open”.\n        synonyms: [state]",
            ),
            ("        draft: true\n", "      city:\n        description: Where they live.\n"),
            ("    synonyms: [takings]\n    definition: Paid", "    definition: All"),
            ("CASE WHEN invoice.status = 'paid' THEN invoice.total END", "total"),
            ("April.\n", "April.\n  - Weeks start on Monday.\n"),
            (&SAMPLE[SAMPLE.find("examples:").unwrap()..], ""),
        ];
        let expected =
            changes.iter().fold(SAMPLE.to_owned(), |text, (old, new)| text.replace(old, new));
        assert_eq!(shop.saved("k/shop.yaml"), expected.replace('\n', line_end));
        assert!(!shop.within("home").exists() && !shop.within("k/knowledge.yaml").exists());
    }
}

#[tokio::test]
async fn the_comments_of_a_removed_entry_stay() {
    let text = "terms:\n# Above.\n- name: a # Beside.\n  # Within.\n  definition: '# Text.'\n- {name: b, definition: B.}";
    let shop = Shop::knowing(text).await;
    call!(shop, remove_knowledge("a")).unwrap();
    assert_eq!(
        shop.saved("k/shop.yaml"),
        "terms:\n# Above.\n# Beside.\n# Within.\n- {name: b, definition: B.}"
    );
}

#[tokio::test]
async fn a_file_keeps_its_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let shop = Shop::knowing("").await;
    shop.save("k/shop.yaml", utf16("\u{feff}rules: [Één.]"));
    shop.add_entry(rule("Twee.")).await.unwrap();
    assert_eq!(
        std::fs::read(shop.within("k/shop.yaml")).unwrap(),
        utf16("\u{feff}rules: [Één., Twee.]")
    );
}

#[tokio::test]
async fn an_edit_that_would_reach_another_entry_is_refused() {
    let text = "tables:\n  staff: &people {description: People.}\n  customer: *people\n";
    let shop = Shop::knowing(text).await;
    let error = shop.describe("staff", Some("Ours."), &[]).await.unwrap_err().to_string();
    assert!(error.contains("shop.yaml was left as it is"), "{error}");
    shop.save("k/knowledge.yaml", "rules: [");
    assert!(shop.add_entry(rule("New.")).await.is_err());
    assert_eq!([shop.saved("k/shop.yaml"), shop.saved("k/knowledge.yaml")], [text, "rules: ["]);
}

#[tokio::test]
async fn nothing_is_saved_that_does_not_fit() {
    let shop = Shop::open().await;
    let (from, to) = (vec!["review.product".to_owned()], vec!["product.id".to_owned()]);
    let example =
        Content::Example { question: "Q?".to_owned(), sql: "DELETE FROM staff".to_owned() };
    let outcomes = [
        (shop.describe("invoce", Some("Text."), &[]).await, "did you mean invoice?"),
        (shop.describe("invoice.totl", Some("Text."), &[]).await, "did you mean total?"),
        (shop.describe("invoice", Some(" "), &[]).await, "needs some text"),
        (shop.add_entry(Content::Relationship { from, to }).await, "did you mean product_id?"),
        (shop.add_entry(term("t", "Text.", Some("SUM(invoice.nope)"))).await, "no column nope"),
        (shop.add_entry(example).await, "the guard refused"),
        (
            shop.add_entry(Content::Document { path: "../a.md".to_owned(), text: "A".to_owned() })
                .await,
            "within its folder",
        ),
        (call!(shop, remove_knowledge("nothing")), "no entry is called nothing"),
    ];
    for (outcome, words) in outcomes {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert!(!shop.within("home").exists());
}

#[tokio::test]
async fn without_a_folder_the_store_is_changed_and_for_one_caller() {
    let mut shop = Shop::open().await;
    shop.describe("Invoice", Some("Purchases."), &["order"]).await.unwrap();
    shop.add_entry(term("invoice", "A bill.", None)).await.unwrap();
    let error = call!(shop, remove_knowledge("invoice")).unwrap_err().to_string();
    assert!(error.contains("table:invoice") && error.contains("term:invoice"), "{error}");
    call!(shop, remove_knowledge("term:invoice")).unwrap();
    assert_eq!(shop.said().await, ["invoice = order", "invoice: Purchases."]);

    shop.save("k/empty.yaml", "");
    shop.database.use_knowledge(Some(shop.within("k")));
    let error = call!(shop, remove_knowledge("invoice")).unwrap_err().to_string();
    assert!(error.contains("is in the store"), "{error}");
    shop.caller.name = "another".to_owned();
    assert_eq!(shop.said().await, [""; 0]);
}
