//! What knowledge adds to a search.

use super::*;

const KNOWLEDGE: &str = r#"
tables:
  invoice:
    synonyms: [purchase]
  track:
    columns:
      seconds: {description: How long the song lasts.}
terms:
  - name: net takings
    synonyms: [turnover]
    definition: What came in, less what went out.
    sql: SUM("invoice".paid) - (SELECT SUM(amount) FROM refund WHERE 'employee.id' <> '')
  - name: payroll
    definition: What we pay out each month.
    sql: SUM(salary)
rules:
  - A refund counts in the month of its sale.
  - The fiscal year starts on 1 April.
examples:
  - question: Which country buys the most?
    sql: SELECT country FROM Customer GROUP BY country ORDER BY COUNT(*) DESC LIMIT 1
"#;

fn known() -> Folder {
    let folder = Folder::with(MUSIC);
    folder.know(KNOWLEDGE);
    folder
}

fn notes(report: &SearchReport) -> Vec<&str> {
    let notes = report.knowledge.iter().map(|it| &it.note);
    notes.map(|it| if it.name.is_empty() { &*it.text } else { &*it.name }).collect()
}

#[tokio::test]
async fn synonyms_and_descriptions_lead_to_their_tables() {
    let folder = known();
    let run = folder.run(None).await;
    assert_eq!(names(&run.find("purchases").await)[0], "invoice");
    let report = run.find("songs").await;
    assert_eq!((names(&report)[0], &*report.tables[0].columns[0]), ("track", "seconds"));
}

#[tokio::test]
async fn a_term_that_is_named_brings_the_tables_of_its_sql() {
    let folder = known();
    let run = folder.run(None).await;
    for words in ["net takings by genre", "turnover by genre"] {
        let report = run.find(words).await;
        assert_eq!(notes(&report), ["net takings"]);
        assert_eq!(names(&report)[..2], ["invoice", "refund"]);
        assert!(!names(&report).contains(&"employee"));
    }
    assert_eq!(names(&run.find("payroll").await), ["employee"]);
}

#[tokio::test]
async fn only_notes_that_bear_on_the_question_are_found() {
    for model in [None, Some(Ideas::named("one")), Some(Ideas::biased("two", 1.0))] {
        let folder = known();
        let run = folder.run(model.as_ref()).await;
        assert_eq!(notes(&run.find("How is the weather?").await), [""; 0]);
        let rule = "The fiscal year starts on 1 April.";
        assert_eq!(notes(&run.find("weather in fiscal 2024").await), [rule]);
        assert_eq!(notes(&run.find("countries that buy").await)[0], "Which country buys the most?");
        let reworded = run.find("Who got money back?").await;
        let expected = model.iter().map(|_| "A refund counts in the month of its sale.");
        assert_eq!(notes(&reworded), Vec::from_iter(expected));
    }
}

#[tokio::test]
async fn a_new_note_is_embedded_on_the_spot_while_the_tables_still_wait() {
    let (folder, model) = (known(), Ideas::named("one"));
    folder.change(&filler("spare", 60));
    folder.run(Some(&model)).await.at_once("x").await;
    model.embedded();
    folder.know(&KNOWLEDGE.replace("rules:", "rules:\n  - Each salary is monthly."));
    let (report, _) = folder.run(Some(&model)).await.at_once("wages").await;
    assert!(notes(&report).contains(&"Each salary is monthly."), "{report:?}");
    assert_eq!(model.embedded(), ["Each salary is monthly."]);
}

#[tokio::test]
async fn a_note_can_be_taken_out_of_the_index() {
    let (folder, model) = (known(), Ideas::named("one"));
    let run = folder.run(Some(&model)).await;
    let note = run.find("fiscal year").await.knowledge.remove(0).note;
    let scope = run.querent.sources().scope(&run.caller, &run.database).await.unwrap().unwrap();
    scope.unindex(std::slice::from_ref(&note)).await.unwrap();
    model.embedded();
    folder.run(Some(&model)).await.find("x").await;
    assert_eq!(model.embedded(), [note.text]);
}
