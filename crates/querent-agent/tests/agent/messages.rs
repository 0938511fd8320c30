use proptest::prelude::*;
use querent_agent::MemoryKind::{Fact, Preference};
use querent_agent::conversation::follow_up::{Bond, bond};
use querent_agent::memory::statements;
use querent_agent::objection::Objection;
use querent_sql::Dialect;
use querent_sql::catalog::{Catalog, Table};

fn catalog() -> Catalog {
    let table = |name: &str| Table { name: name.to_owned(), ..Table::default() };
    let mut tables = Vec::from(["customers", "invoice", "InvoiceLine", "product"].map(table));
    tables[1].synonyms.push("sale".to_owned());
    Catalog { dialect: Dialect::Sqlite, tables, relationships: Vec::new(), left_out: Vec::new() }
}

#[test]
fn a_message_is_placed_by_what_it_points_at() {
    let cases = [
        (
            Bond::Narrows,
            "Only 2024|just the paid ones|How many of those have invoices?|What are their names?",
        ),
        (
            Bond::Narrows,
            "Which one is the oldest?|Show the invoices of these customers|Who bought it?",
        ),
        (
            Bond::Changes,
            "What about France?|and in 2023|Sort by total|Also show their city|Use the list price instead",
        ),
        (Bond::Changes, "Now show all of them|Which customer has the most?"),
        (
            Bond::Possible,
            "by month|What is the average?|How many have invoices?|¿Y cuántos hay en Francia?",
        ),
        (
            Bond::None,
            "How many customers are there?|List customers and their invoices|Total sales this year",
        ),
        (
            Bond::None,
            "For each product, show its price|Which product sold the most?|Show invoice lines over 5",
        ),
        (
            Bond::None,
            "Which customers have only one invoice?|Which are the products that nobody bought?",
        ),
    ];
    for (expected, messages) in cases {
        for message in messages.split('|') {
            assert_eq!(bond(message, &catalog()), expected, "{message}");
        }
    }
}

#[test]
fn statements_are_kept_word_for_word() {
    let cases = [
        ("Remember that Acme Inc. is our own company.", Fact, "Acme Inc. is our own company."),
        ("please remember: I want amounts in EUR", Preference, "I want amounts in EUR"),
        ("From now on, round to 2 decimals", Preference, "From now on, round to 2 decimals"),
        ("Always exclude test accounts!", Fact, "Always exclude test accounts!"),
        ("My region is EMEA.", Preference, "My region is EMEA."),
        ("Our fiscal year starts on 1 April", Fact, "Our fiscal year starts on 1 April"),
        (
            "\"Active\" means an order in the last 90 days",
            Fact,
            "\"Active\" means an order in the last 90 days",
        ),
        ("Recuerda que el IVA está incluido", Fact, "el IVA está incluido"),
        ("记住：金额含税", Fact, "金额含税"),
    ];
    for (message, kind, text) in cases {
        let read = statements::read(message);
        assert_eq!((read.statements, read.question.as_str()), (vec![(kind, text.to_owned())], ""));
    }
    let both = statements::read("I prefer EUR. What did St. Louis spend? In 2024.");
    assert_eq!(
        (both.statements.len(), both.question.as_str()),
        (1, "What did St. Louis spend? In 2024.")
    );
}

#[test]
fn a_question_is_never_taken_for_a_statement() {
    let questions = "Remember what I asked?|Notes that mention tea|never ordered customers|our top 5 products|\
        My region is EMEA, show its sales|Show what status 3 means here|orders by means of payment|\
        My customers that are in Brazil|Remembered items by year|remember";
    for question in questions.split('|') {
        assert_eq!(statements::read(question).statements, [], "{question}");
    }
}

#[test]
fn an_objection_is_read_however_it_is_dressed() {
    let unclear = Objection::Unclear {
        question: "Which year?".to_owned(),
        choices: vec!["2023".to_owned(), "2024".to_owned()],
    };
    assert_eq!(
        Objection::marked("<think>hm</think>\n**ASK:** Which year?\n1. 2023\n2) 2024"),
        Some(unclear.clone())
    );
    assert_eq!(Objection::in_prose("Which year?\n\n- 2023\n- 2024"), Some(unclear));
    assert_eq!(
        Objection::marked("Cannot: no\nweather"),
        Some(Objection::Unanswerable("no weather".to_owned()))
    );
    assert_eq!(
        Objection::marked("SELECT 'CANNOT: x'").or(Objection::in_prose("Here it is.")),
        None
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_message_is_read_without_inventing_text(
        message in "(Remember |İ|my |is |means |\\. |\\n|\\?|。|ß|that |ASK:|- |\\PC){0,14}",
    ) {
        let read = statements::read(&message);
        prop_assert!(read.statements.iter().all(|it| message.contains(&it.1)));
        prop_assert!(!read.statements.is_empty() || read.question == message.trim());
        bond(&message, &catalog());
        Objection::marked(&message);
        Objection::in_prose(&message);
    }
}
