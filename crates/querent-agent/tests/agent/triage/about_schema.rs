use querent_agent::triage::{self, SchemaAnswer};
use querent_sql::catalog::{Catalog, Column, Relationship, Table};

use super::{SHOP, catalog_of, no_tables, read};

fn answer(text: &str, catalog: &Catalog) -> Option<SchemaAnswer> {
    triage::about_schema(&read(text, &no_tables()), catalog)
}

fn lines(answer: &SchemaAnswer) -> Vec<String> {
    let line = |row: &Vec<_>| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ");
    answer.rows.iter().map(line).collect()
}

#[test]
fn questions_about_the_schema_are_answered() {
    for (question, summary, rows) in [
        ("What tables are there?", "The database has 9 tables: staff, customer,", 9),
        ("how many tables does this database have", "The database has 9 tables.", 1),
        ("What can I ask?", "You could ask: ", 9),
        ("what's in the database", "The database has 9 tables", 9),
        ("Describe invoice lines", "invoice_line has 4 columns: id, invoice_id,", 4),
        ("Which columns does the duty table have?", "duty has 2 columns: weekday and staff_id.", 2),
        ("What does the depot table contain?", "depot has 4 columns", 4),
        ("Which table stores city?", "customer.city and depot.ship_city.", 2),
        ("show the schema of depot", "depot has 4 columns", 4),
        ("What is the primary key of invoice?", "of invoice is id. It refers to customer.", 2),
        ("primary key of duty", "duty declares no primary key.", 1),
        ("What type is invoice.total?", "invoice.total has the type REAL.", 1),
        ("data type of the name column in product", "product.name has the type TEXT.", 1),
        ("What does rep_id mean?", "(refers to staff.id). It has no description.", 1),
        ("Which tables have a column like city?", "customer.city and depot.ship_city.", 2),
        ("which tables have a salary column", "No column has a name like \"salary\".", 0),
        ("How do I join invoice to customer?", "invoice joins customer directly.", 1),
    ] {
        let answer = answer(question, &SHOP).unwrap_or_else(|| panic!("{question}"));
        assert!(answer.summary.contains(summary), "{question}: {}", answer.summary);
        assert_eq!(answer.rows.len(), rows, "{question}");
    }
}

#[test]
fn a_path_gives_each_join_and_says_which_were_inferred() {
    let path = answer("How are reviews and categories related?", &SHOP).unwrap();
    assert_eq!(path.summary, "review joins category through product.");
    assert_eq!(
        lines(&path),
        [
            "review.product_id | product.id | inferred",
            "product.category_id | category.id | declared"
        ]
    );

    let apart = Catalog { relationships: vec![], ..SHOP.clone() };
    let path = answer("How is review related to category?", &apart).unwrap();
    assert_eq!(path.summary, "No known key leads from review to category.");
}

#[test]
fn a_column_means_what_its_comment_says() {
    let mut catalog = catalog_of("CREATE TABLE loan (apr REAL NOT NULL)");
    catalog.tables[0].columns[0].comment = Some("The yearly rate.".to_owned());
    let answer = answer("what does the apr column mean", &catalog).unwrap();
    assert_eq!(answer.summary, "loan.apr has the type REAL. The yearly rate.");
    assert_eq!(lines(&answer), ["loan | apr | REAL | false | NULL | The yearly rate."]);
}

#[test]
fn questions_about_the_data_are_left_alone() {
    for question in [
        "Describe the invoices of last week",
        "Show all customers",
        "How many customers are in the database?",
        "What is in the product table?",
        "What is the price mean?",
        "Show the category column",
        "What type of products do we have?",
        "What is the relationship between price and grams?",
        "Which tables have no rows?",
        "Show me the data",
        "?",
    ] {
        assert_eq!(answer(question, &SHOP), None, "{question}");
    }
}

#[test]
fn tables_and_fields_may_be_the_data() {
    for sql in [
        "CREATE TABLE tables (seats INT); CREATE TABLE farm (field_id INT)",
        "CREATE TABLE dining_table (seats INT); CREATE TABLE farm (field TEXT)",
        "CREATE TABLE booking (table_number INT, seats INT); CREATE TABLE farm (field TEXT)",
    ] {
        let catalog = catalog_of(sql);
        for question in [
            "How many tables are there?",
            "List the tables",
            "Which tables have seats?",
            "What fields does the farm have?",
        ] {
            assert_eq!(answer(question, &catalog), None, "{question} on {sql}");
        }
        assert!(answer("What tables are in the schema?", &catalog).is_some());
    }
}

#[test]
fn a_summary_stays_short_on_a_large_schema() {
    let columns = vec![Column { name: "id".to_owned(), ..Column::default() }];
    let table = |at| Table { name: format!("t{at}"), columns: columns.clone(), ..Table::default() };
    let link =
        |at| Relationship { child: at, parent: at - 1, columns: vec![(0, 0)], declared: true };
    let catalog = Catalog {
        tables: (0..2000).map(table).collect(),
        relationships: (1..2000).map(link).collect(),
        ..no_tables()
    };
    for (question, ending) in [
        ("list the tables", "t11 and 1,988 more."),
        ("how are t0 and t1999 related", "t12 and 1,986 more."),
        ("what does id mean", "The rows show 1997 more."),
    ] {
        let summary = answer(question, &catalog).unwrap().summary;
        assert!(summary.ends_with(ending), "{summary}");
    }
}
