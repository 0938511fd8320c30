use std::sync::Arc;

use querent_agent::{Caller, CancellationToken, Events, Person, TablePatterns, parse_policy};
use querent_sql::catalog::{Column, Table};

use super::{SAMPLE, assert_lines, term};
use crate::Shop;
use crate::engines::shop_on;

#[tokio::test]
async fn only_the_very_same_question_is_verified() {
    let same = [
        ("How many in Brazil?", "  how  MANY in brazil "),
        ("How many in Brazil?", "Please, how many in Brazil?!"),
        ("How many in Brazil?", "How many in Brazil, please."),
        ("How many in Brazil?", "How many in Brazil? Please"),
        ("Can you list Zoë's 'void' sales", "can you please list ZOË’s “void” sales"),
        ("Sales where total>5", "Sales where total > 5"),
        ("¿Cuántos hay?", "cuántos hay"),
    ];
    let different = [
        ("Sales in 2024", "Sales in 2025"),
        ("Sales last month", "Sales this month"),
        ("Totals > 5", "Totals < 5"),
        ("Totals > 5", "Totals >= 5"),
        ("Totals != 5", "Totals = 5"),
        ("Totals over 5", "Totals over -5"),
        ("Totals over 1.5", "Totals over 15"),
        ("Totals over .5", "Totals over 5"),
        ("Invoices 1, 200", "Invoices 1,200"),
        ("Totals over $5", "Totals over €5"),
        ("Margins over 5", "Margins over 5%"),
        ("Boards of 5'", "Boards of 5\""),
        ("Books on C", "Books on C++"),
        ("Paid invoices", "Not paid invoices"),
        ("From Lund to Oslo", "From Oslo to Lund"),
        ("Songs called 'Me'", "Songs called 'Please Me'"),
        ("Songs called Love Me", "Songs called Love Me Please"),
        ("Sales to Sa", "Sales to Sá"),
    ];
    let shop = Shop::knowing("").await;
    let cases = same.iter().map(|it| (it, true)).chain(different.iter().map(|it| (it, false)));
    for (number, ((kept, asked), is_same)) in cases.enumerate() {
        let examples = serde_json::json!({"examples": [{"question": kept, "sql": "SELECT 1"}]});
        shop.save("k/shop.yaml", examples.to_string() + &"\n".repeat(100 * number));
        let (knowledge, _) = shop.knowledge().await;
        assert!(knowledge.verified(kept).is_some(), "{kept}");
        assert_eq!(knowledge.verified(asked).is_some(), is_same, "{asked}");
    }
}

#[tokio::test]
async fn a_draft_is_never_verified_and_is_withheld_with_the_values() {
    let text = "examples: [{question: Sure?, sql: SELECT 1, draft: true}]\nrules: [{text: So., draft: true}]";
    let (knowledge, _) = Shop::knowing(text).await.knowledge().await;
    assert_eq!((knowledge.notes().len(), knowledge.verified("Sure?")), (1, None));

    let mut shop = Shop::with(|it| it.shares_values = false).await;
    shop.save("k/shop.yaml", text);
    shop.database.use_knowledge(Some(shop.within("k")));
    assert_eq!(shop.knowledge().await.0.notes(), []);
}

#[tokio::test]
async fn it_is_read_again_only_when_it_changes_and_creates_no_store() {
    let shop = Shop::knowing("rules: [One.]\nrulez: []").await;
    let (first, notices) = shop.knowledge().await;
    assert_lines(&notices, &[("", "shop.yaml:2: unknown key")]);
    let (second, notices) = shop.knowledge().await;
    assert!(Arc::ptr_eq(&first, &second) && notices.is_empty());
    shop.save("k/more.yaml", "rules: [Two.]");
    assert_eq!(shop.knowledge().await.0.notes().len(), 2);
    assert!(!shop.within("home").exists());
}

#[tokio::test]
async fn a_file_overrules_the_store_and_says_so() {
    let mut shop = Shop::open().await;
    assert_eq!(shop.knowledge().await.0.notes(), []);
    shop.add_entry(term("Net Revenue", "The store's.", None)).await.unwrap();
    shop.add_entry(term("churn", "Only in the store.", None)).await.unwrap();
    assert_eq!(shop.knowledge().await.0.notes().len(), 2);
    shop.save("k/shop.yaml", SAMPLE);
    shop.database.use_knowledge(Some(shop.within("k")));
    let (knowledge, notices) = shop.knowledge().await;
    let texts: Vec<&str> = knowledge.notes().iter().take(2).map(|it| it.text.as_str()).collect();
    assert_eq!(texts, ["Only in the store.", "Paid sales."]);
    assert_lines(&notices, &[("shop.yaml:19", "the store defines `net revenue` differently")]);
}

#[tokio::test]
async fn entries_about_tables_that_are_left_out_are_dropped() {
    let more = "terms: [{name: home, sql: \"city = 'invoice'\"}, {name: buyer, sql: id IN (SELECT 1 FROM Invoice)}]";
    let mut shop = Shop::knowing(&format!("{SAMPLE}---\n{more}")).await;
    shop.caller.tables.exclude = vec!["invoice".to_owned(), "prod*".to_owned()];
    let expected = [("Customer.points", ""), ("The fiscal", ""), ("How many", ""), ("home", "")];
    assert_lines(&shop.said().await, &expected);
    assert_eq!(shop.knowledge().await.0.notes().len(), 3);
}

#[tokio::test]
async fn the_checker_follows_a_written_relationship_in_either_direction() {
    let guessed = "SELECT s.name FROM staff s JOIN review r ON r.id = s.id";
    let shop = Shop::knowing("").await;
    assert_eq!(shop.check(guessed, None).await.fixed_sql, None);
    for ends in ["from: REVIEW.Stars, to: main.staff.id", "from: staff.id, to: review.stars"] {
        shop.save("k/shop.yaml", format!("relationships: [{{{ends}}}]"));
        assert_eq!(
            shop.check(guessed, None).await.fixed_sql,
            Some(guessed.replace("r.id", "r.stars"))
        );
    }
}

#[tokio::test]
async fn a_description_is_cited_with_its_origin() {
    let (knowledge, _) = Shop::knowing(SAMPLE).await.knowledge().await;
    let column = |name: &str, comment: &str| Column {
        name: name.to_owned(),
        comment: Some(comment.to_owned()),
        ..Column::default()
    };
    let columns = vec![column("POINTS", "Loyalty points."), column("city", "The database's own.")];
    let table = Table { name: "customer".to_owned(), columns, ..Table::default() };
    let note = knowledge.description(&table, Some("points")).unwrap();
    assert_eq!(
        (&*note.id, note.origin.as_deref()),
        ("column:customer.points", Some("shop.yaml:13"))
    );
    assert_eq!(knowledge.description(&table, Some("city")), None);
    assert_eq!(knowledge.description(&table, None), None);
}

#[tokio::test]
async fn an_example_that_quotes_a_filtered_row_is_withheld_however_it_quotes() {
    let shop = shop_on("duckdb", |it| it.knowledge = Some(it.cache.with_file_name("k"))).await;
    let examples = [
        ("Ours", "'Brazil'"),
        ("Plain", "'Sweden'"),
        ("Dollars", "$$Sweden$$"),
        ("Tagged", "$v$Sweden$v$"),
    ];
    let examples = examples.map(|(question, value)| {
        let sql = format!("SELECT id FROM customer WHERE country = {value}");
        serde_json::json!({"question": question, "sql": sql})
    });
    shop.save("k/shop.yaml", serde_json::json!({"examples": examples}).to_string());

    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let (sources, operator) = (shop.querent.sources(), Caller::operator(TablePatterns::default()));
    let name = sources.offer(&operator, &shop.location, &events, &cancel).await.unwrap();
    let policy = parse_policy("tables: {customer: {row_filter: \"country = 'Brazil'\"}}").unwrap();
    sources.set_policy(&operator, &name, "everyone", &policy, &events, &cancel).await.unwrap();

    let person = Some(Arc::new(Person::default()));
    let member = Caller { name: "ana".to_owned(), person, ..Caller::default() };
    let (_, database) = sources.served(&member, None, &events, &cancel).await.unwrap();
    let knowledge = shop.querent.knowledge(&member, &database, &events, &cancel).await.unwrap();
    assert_eq!(Vec::from_iter(knowledge.notes().iter().map(|it| it.name.as_str())), ["Ours"]);
}
