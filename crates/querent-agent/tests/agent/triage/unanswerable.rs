use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;

use async_trait::async_trait;
use querent_agent::triage::{self, WordVectors};
use querent_agent::{CancellationToken, Error, words};
use querent_models::{Embedder, ModelError, TextKind};
use querent_sql::catalog::Catalog;

use super::{SHOP, catalog_of, read};

/// Texts are alike as far as they share words, and a warehouse is a depot.
pub(super) struct BagOfWords {
    identity: &'static str,
    documents: Mutex<Vec<String>>,
}

impl Default for BagOfWords {
    fn default() -> Self {
        Self { identity: "hf:sentence-transformers/all-MiniLM-L6-v2", documents: Mutex::default() }
    }
}

#[async_trait]
impl Embedder for BagOfWords {
    fn identity(&self) -> &str {
        self.identity
    }

    async fn embed(
        &self,
        texts: &[String],
        kind: TextKind,
        cancel: &CancellationToken,
    ) -> Result<Vec<Vec<f32>>, ModelError> {
        const DIMENSIONS: usize = 2048;
        if cancel.is_cancelled() {
            return Err(ModelError::Cancelled);
        }
        if kind == TextKind::Document {
            self.documents.lock().unwrap().extend_from_slice(texts);
        }
        let vector = |text: &String| {
            let mut vector = vec![0.0_f32; DIMENSIONS];
            for stem in words::stems(&text.replace("warehouse", "depot")) {
                let mut hasher = DefaultHasher::new();
                stem.hash(&mut hasher);
                vector[hasher.finish() as usize % DIMENSIONS] +=
                    if stem.len() > 4 { 1.0 } else { 0.2 };
            }
            let length = vector.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::EPSILON);
            vector.into_iter().map(|it| it / length).collect()
        };
        Ok(texts.iter().map(vector).collect())
    }
}

/// The missing words, with commas between them.
async fn declined_by(
    embedder: Option<&dyn Embedder>,
    text: &str,
    catalog: &Catalog,
    context: &[&str],
) -> Option<String> {
    let (question, cancel) = (read(text, catalog), CancellationToken::new());
    let found = triage::unanswerable(&question, catalog, context, embedder, &cancel).await;
    found.unwrap().map(|it| it.missing.join(", "))
}

async fn declined(text: &str, catalog: &Catalog, context: &[&str]) -> Option<String> {
    declined_by(Some(&BagOfWords::default()), text, catalog, context).await
}

#[tokio::test]
async fn what_the_data_lacks_is_named_in_the_questions_words() {
    for (question, missing) in [
        ("What is the average shelf life of each product?", "shelf life"),
        ("How many complaints does each customer have?", "complaints"),
        ("Which products have a warranty?", "warranty"),
        ("customers with a high churn rate", "churn rate"),
        ("List invoices grouped by channel", "channel"),
        ("Show the carbon_footprint of each product", "carbon_footprint"),
    ] {
        assert_eq!(declined(question, &SHOP, &[]).await.as_deref(), Some(missing), "{question}");
    }
}

#[tokio::test]
async fn another_topic_or_a_request_for_advice_names_nothing() {
    for question in [
        "How do volcanoes form islands?",
        "How can we delight our customers?",
        "Should we drop a product?",
        "Why are invoices down?",
    ] {
        assert_eq!(declined(question, &SHOP, &[]).await.as_deref(), Some(""), "{question}");
    }
}

#[tokio::test]
async fn loose_wording_and_absent_values_are_not_declined() {
    for question in [
        "What is the customer retention by year?",
        "How many customers are in Narnia?",
        "how many customers are in narnia",
        "how many oolong products are there",
        "Which products are called \"purple monkey dishwasher\"?",
        "how many custmers per contry",
        "total revenue per shopper",
        "How many warehouses does each customer have?",
        "What is the average age of customers?",
        "how much espresso is on each invoice",
        "Which products should we drop?",
        "How do I see the invoices of each customer?",
        "Show the total as grand_takeaway for each customer",
        "Wie viele Beschwerden hat jeder Kunde?",
    ] {
        assert_eq!(declined(question, &SHOP, &[]).await, None, "{question}");
    }
}

#[tokio::test]
async fn comments_synonyms_and_context_stand_for_words() {
    let question = "How many complaints does each customer have?";
    assert_eq!(declined(question, &SHOP, &["A complaint is a review with one star"]).await, None);
    let (mut commented, mut renamed) = (SHOP.clone(), SHOP.clone());
    commented.tables[0].columns[0].comment = Some("Set on a complaint".to_owned());
    renamed.tables[0].synonyms.push("complaint".to_owned());
    assert_eq!(declined(question, &commented, &[]).await, None);
    assert_eq!(declined(question, &renamed, &[]).await, None);

    assert_eq!(declined("what about narnia", &SHOP, &["How many customers?"]).await, None);
}

#[tokio::test]
async fn abbreviated_and_run_together_names_stand_for_words() {
    let catalog = catalog_of(
        "CREATE TABLE parcel (name TEXT, city TEXT, status TEXT, total INT, dest TEXT, \
         wrhs TEXT, couriername TEXT, eta TEXT)",
    );
    for words in ["destination", "warehouse", "courier", "estimated touchdown appointment"] {
        let question = format!("Show the {words} of each parcel");
        assert_eq!(declined(&question, &catalog, &[]).await, None, "{question}");
    }
    assert!(declined("Show the colour of each parcel", &catalog, &[]).await.is_some());
}

#[tokio::test]
async fn names_that_are_not_english_prove_nothing_absent() {
    let catalog =
        catalog_of("CREATE TABLE kunden (nummer INT, vorname TEXT, umsatz REAL, wohnort TEXT)");
    assert_eq!(declined("Which customers have the highest revenue?", &catalog, &[]).await, None);
}

#[tokio::test]
async fn without_the_measured_model_only_an_invented_name_is_declined() {
    let other = BagOfWords { identity: "openai:large", ..BagOfWords::default() };
    for embedder in [None, Some(&other as &dyn Embedder)] {
        let declined = async |text| declined_by(embedder, text, &SHOP, &[]).await;
        assert_eq!(declined("How do volcanoes form islands?").await, None);
        assert_eq!(declined("Show the shoe_size of customers").await.as_deref(), Some("shoe_size"));
        assert_eq!(declined("Zeige mir bitte `shoe_size`").await.as_deref(), Some("shoe_size"));
        assert_eq!(declined("Show the customer_name and the ship_city").await, None);
    }
    assert!(other.documents.lock().unwrap().is_empty());
}

#[tokio::test]
async fn the_schema_is_embedded_once_for_each_model() {
    let (vectors, first) = (WordVectors::default(), BagOfWords::default());
    let second = BagOfWords { identity: "ollama:all-minilm-l6-v2", ..BagOfWords::default() };
    let documents_after = async |embedder: &BagOfWords, text| {
        assert!(declined_by(Some(&vectors.over(embedder)), text, &SHOP, &[]).await.is_some());
        embedder.documents.lock().unwrap().len()
    };
    let count = documents_after(&first, "Which products have a warranty?").await;
    assert!(count > 0);
    assert_eq!(documents_after(&first, "List invoices grouped by channel").await, count);
    assert_eq!(documents_after(&second, "List invoices grouped by channel").await, count);
}

#[tokio::test]
async fn cancelling_stops_it() {
    let (question, cancel) =
        (read("Which products have a warranty?", &SHOP), CancellationToken::new());
    cancel.cancel();
    let embedder = BagOfWords::default();
    let outcome = triage::unanswerable(&question, &SHOP, &[], Some(&embedder), &cancel).await;
    assert!(matches!(outcome, Err(Error::Cancelled)));
}
