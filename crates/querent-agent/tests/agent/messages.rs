use proptest::prelude::*;
use querent_agent::MemoryKind::{Fact, Preference};
use querent_agent::conversation::follow_up::{Bond, asks_for_other_columns, bond};
use querent_agent::memory::statements;
use querent_agent::objection::Objection;
use querent_sql::catalog::{Catalog, Table};
use querent_sql::guard::Guard;
use querent_sql::{Dialect, parts};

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
        (Bond::Narrows, "Which one is the oldest?|Show the invoices of these customers"),
        (
            Bond::Changes,
            "What about France?|and in 2023|Sort by total|Also show their city|Use the list price instead",
        ),
        (
            Bond::Changes,
            "Who bought it?|Do it without the country filter|What percentage of the total are they?",
        ),
        (
            Bond::Changes,
            "Break down by customer|For invoices in 2024|I meant invoices over 10|by month",
        ),
        (
            Bond::None,
            "Got it. How many invoices are there?|Is it possible to see the number of invoices?",
        ),
        (
            Bond::None,
            "Just tell me how many invoices there are|Forget that. How many customers do we have?",
        ),
        (Bond::Changes, "Now show all of them|Which customer has the most?"),
        (
            Bond::Possible,
            "2024|What is the average?|How many have invoices?|¿Y cuántos hay en Francia?",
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
        (
            "Remember that Acme Corp. Europe is the biggest",
            Fact,
            "Acme Corp. Europe is the biggest",
        ),
        ("Remember this. Status 3 is void.", Fact, "Status 3 is void."),
        ("Remember that the VIPs are:\n- Al\n- Bo", Fact, "the VIPs are:\n- Al\n- Bo"),
        ("Remember that 3 is void, which is rare", Fact, "3 is void, which is rare"),
        ("Can you remember that I prefer EUR?", Preference, "I prefer EUR"),
        ("Please show amounts in EUR from now on.", Preference, "show amounts in EUR from now on."),
        ("From now on, show amounts in EUR", Preference, "From now on, show amounts in EUR"),
        ("The fiscal year starts on 1 April.", Fact, "The fiscal year starts on 1 April."),
        ("记住：金额含税", Fact, "金额含税"),
    ];
    for (message, kind, text) in cases {
        let read = statements::read(message);
        assert_eq!((read.statements, read.question.as_str()), (vec![(kind, text.to_owned())], ""));
    }
    for (message, statement, question) in [
        (
            "I prefer EUR. What did St. Louis spend? In 2024.",
            "I prefer EUR.",
            "What did St. Louis spend? In 2024.",
        ),
        (
            "I prefer amounts in EUR, what are total sales?",
            "I prefer amounts in EUR",
            "what are total sales?",
        ),
        (
            "From now on use EUR and show me total sales",
            "From now on use EUR",
            "show me total sales",
        ),
        (
            "Remember that 3 means void, how many invoices are there",
            "3 means void",
            "how many invoices are there",
        ),
        ("Remember that 3 is void. Total sales by country", "3 is void.", "Total sales by country"),
    ] {
        let read = statements::read(message);
        assert_eq!((read.statements[0].1.as_str(), read.question.as_str()), (statement, question));
    }
}

#[test]
fn a_question_is_never_taken_for_a_statement() {
    let questions = "Remember what I asked?|Notes that mention tea|never ordered customers|our top 5 products|\
        FYI I need the sales|My manager is asking for sales|Sales by payment means in 2024|\
        I want amounts in 2024|Show bookings from now on|Show what status 3 means here|orders by means of payment|\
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

#[test]
fn a_follow_up_that_wants_other_columns_needs_only_the_last_rows() {
    for message in ["How many are there?", "What are their names?", "How about its price?"] {
        assert!(asks_for_other_columns(message), "{message}");
    }
    for message in
        ["Also show the city", "Only 2024", "What about France?", "Which of them are paid?"]
    {
        assert!(!asks_for_other_columns(message), "{message}");
    }
    let rows = |sql| parts::rows_of(&Guard::new(Dialect::Sqlite).admit(sql).unwrap());
    assert_eq!(
        rows("select distinct a from t where b = 1 order by c limit 1").unwrap(),
        "FROM t WHERE b = 1 ORDER BY c LIMIT 1"
    );
    assert_eq!(
        rows("SELECT a FROM t GROUP BY a")
            .or(rows("SELECT a AS x FROM t ORDER BY x"))
            .or(rows("SELECT 1")),
        None
    );
}
