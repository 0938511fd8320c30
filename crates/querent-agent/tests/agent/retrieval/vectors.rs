//! How vectors are made, kept and done without.

use querent_agent::Mode;
use querent_agent::jobs::Until;

use super::*;

/// No word of it is in the schema.
const REWORDED: &str = "staff wages";

fn wide() -> Folder {
    Folder::with(&(filler("spare", 60) + MUSIC))
}

async fn work(run: &Run, until: Until) -> (u64, u64, u64) {
    let (events, cancel) = (Events::ignored(), CancellationToken::new());
    let work = run.querent.work(None, until, &events, &cancel).await.unwrap();
    (work.done, work.unfinished, work.failed)
}

#[tokio::test]
async fn vectors_find_what_words_cannot_and_hold_no_stored_value() {
    let (folder, model) = (Folder::with(MUSIC), Ideas::named("one"));
    let (report, notices) = folder.run(None).await.at_once(REWORDED).await;
    assert_eq!((report.mode, report.tables.len(), notices.len()), (Mode::Words, 0, 0));
    assert!(!folder.path("home").exists());

    // So few are made on the spot.
    let (report, notices) = folder.run(Some(&model)).await.at_once(REWORDED).await;
    assert_eq!((report.mode, names(&report)[0], notices.len()), (Mode::Hybrid, "employee", 0));
    assert_eq!(report.tables[0].columns, ["salary"]);
    let texts = model.embedded().join("\n").to_lowercase();
    assert!(texts.contains("customer country") && !texts.contains("brazil"), "{texts}");
}

#[tokio::test]
async fn words_serve_and_say_so_once_until_a_worker_has_made_the_vectors() {
    let (folder, model) = (wide(), Ideas::named("one"));
    let run = folder.run(Some(&model)).await;
    let (report, notices) = run.at_once("salary").await;
    assert_eq!((report.mode, names(&report)), (Mode::Words, vec!["employee"]));
    assert!(matches!(&notices[..], [it] if it.contains("querent worker --once")), "{notices:?}");
    assert_eq!(run.at_once("salary").await.1, [""; 0]);
    assert_eq!(model.embedded(), [""; 0]);

    for other in [None, Some(&Ideas::named("two"))] {
        assert_eq!(work(&folder.run(other).await, Until::Idle).await, (0, 1, 0));
    }
    assert_eq!(work(&folder.run(Some(&model)).await, Until::Idle).await, (1, 0, 0));
    let is_table: Vec<bool> = model.embedded().iter().map(|it| it.contains(':')).collect();
    assert!(is_table[0] && is_table.is_sorted_by(|a, b| a >= b), "tables come before columns");

    let (report, notices) = run.at_once(REWORDED).await;
    assert_eq!((report.mode, names(&report)[0], notices.len()), (Mode::Hybrid, "employee", 0));
    assert_eq!(model.embedded(), [""; 0]);
}

#[tokio::test]
async fn a_wait_that_runs_out_leaves_the_rest_to_the_job() {
    let (folder, model) = (wide(), Ideas::named("one"));
    let run = folder.run(Some(&model)).await;
    let search = Search { words: "salary", limit: 1, wait: Duration::from_nanos(1) };
    assert_eq!(run.search(search).await.0.mode, Mode::Words);
    let (report, _) = run.search(search).await;
    assert_eq!(report.mode, Mode::Hybrid, "the tables have theirs");
    let mut texts = model.embedded();
    assert_eq!(work(&run, Until::Idle).await, (1, 0, 0));
    texts.extend(model.embedded());
    assert_eq!(texts.len(), 2 * 60 + 7 + 19, "each once");
}

#[tokio::test]
async fn a_later_run_embeds_only_what_changed_and_each_source_has_its_own() {
    let (folder, model) = (wide(), Ideas::named("one"));
    folder.run(Some(&model)).await.find(REWORDED).await;
    let all = model.embedded();
    assert_eq!(folder.run(Some(&model)).await.at_once(REWORDED).await.0.mode, Mode::Hybrid);
    assert_eq!(model.embedded(), [""; 0]);

    std::fs::copy(folder.path("data.sqlite"), folder.path("copy.sqlite")).unwrap();
    folder.run_on("copy.sqlite", EmbeddingChoice::given(model.clone())).await.find("x").await;
    assert_eq!(model.embedded(), all);

    folder.change("ALTER TABLE refund ADD COLUMN reason TEXT");
    assert_eq!(folder.run(Some(&model)).await.at_once(REWORDED).await.0.mode, Mode::Hybrid);
    assert_eq!(model.embedded(), ["refund: id, amount, reason", "refund reason"]);
}

#[tokio::test]
async fn another_model_is_announced_and_makes_all_anew() {
    let (folder, first, second) = (Folder::with(MUSIC), Ideas::named("one"), Ideas::named("two"));
    folder.run(Some(&first)).await.find(REWORDED).await;
    let (report, notices) = folder.run(Some(&second)).await.at_once(REWORDED).await;
    assert_eq!((report.mode, second.embedded()), (Mode::Hybrid, first.embedded()));
    assert!(matches!(&notices[..], [it] if it.contains("model is now two")), "{notices:?}");
}

#[tokio::test]
async fn stale_vectors_go_when_they_are_many_but_not_for_a_narrower_run() {
    let (folder, model) = (Folder::with(&(filler("spare", 130) + MUSIC)), Ideas::named("one"));
    let embedded = async |include: &[&str]| {
        let mut run = folder.run(Some(&model)).await;
        run.caller.tables.include = include.iter().map(|it| it.to_string()).collect();
        run.find("x").await;
        model.embedded().len()
    };
    embedded(&[]).await;
    folder.change(&filler("extra", 1));
    assert_eq!([embedded(&["extra*"]).await, embedded(&[]).await], [2, 0]);

    let drops: String = (0..130).map(|it| format!("DROP TABLE spare{it};")).collect();
    folder.change(&(drops + &filler("newer", 1)));
    assert_eq!(embedded(&[]).await, 2);
    folder.change(&filler("spare", 1));
    assert_eq!(embedded(&[]).await, 2, "the old ones are gone");
}

#[tokio::test]
async fn a_model_that_fails_or_is_absent_fails_no_search() {
    let (folder, model) = (Folder::with(MUSIC), Ideas::named("one"));
    model.is_down.store(true, Ordering::SeqCst);
    let run = folder.run(Some(&model)).await;
    let (report, notices) = run.at_once("salary").await;
    assert_eq!((report.mode, names(&report)), (Mode::Words, vec!["employee"]));
    assert!(matches!(&notices[..], [it] if it.contains("it is down")), "{notices:?}");
    assert_eq!(run.at_once("salary").await.1, [""; 0]);
    assert_eq!(work(&run, Until::Idle).await, (0, 0, 1));

    let folder = Folder::with(MUSIC);
    let absent = folder.run_on("data.sqlite", EmbeddingChoice::default()).await;
    let (report, notices) = absent.at_once("salary").await;
    assert_eq!((report.mode, names(&report)), (Mode::Words, vec!["employee"]));
    assert!(matches!(&notices[..], [it] if it.contains("querent worker --once")), "{notices:?}");
}

#[tokio::test]
async fn a_home_that_cannot_be_made_leaves_the_vectors_in_memory() {
    let (folder, model) = (Folder::with(MUSIC), Ideas::named("one"));
    std::os::unix::fs::symlink(folder.path("unmounted/disk"), folder.path("home")).unwrap();
    let run = folder.run(Some(&model)).await;
    let (report, notices) = run.at_once(REWORDED).await;
    assert_eq!((report.mode, names(&report)[0]), (Mode::Hybrid, "employee"));
    assert!(notices.iter().any(|it| it.starts_with("The vectors are not kept")), "{notices:?}");
    model.embedded();
    assert_eq!(run.at_once(REWORDED).await.0.mode, Mode::Hybrid);
    assert_eq!(model.embedded(), [""; 0]);
}

#[tokio::test]
async fn vectors_of_another_length_under_the_same_name_replace_the_old() {
    let (folder, model) = (Folder::with(MUSIC), Ideas::named("one"));
    folder.run(Some(&model)).await.find("staff").await;
    model.has_grown.store(true, Ordering::SeqCst);
    let (_, notices) = folder.run(Some(&model)).await.at_once("staff").await;
    assert!(notices.concat().contains("another length"), "{notices:?}");
    assert_eq!(names(&folder.run(Some(&model)).await.find("staff").await)[0], "employee");
}
