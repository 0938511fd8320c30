use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

const CONFIG: &str = ".config/querent/config.toml";

#[test]
fn flags_beat_the_environment_which_beats_the_file() {
    let home = Home::new();
    home.write(CONFIG, "\u{feff}max_rows = 1\r\nformat = \"json\"\r\nallow-function = [\"a\", \"b\"]\r\nnow = 2025-01-01T00:00:00Z\r\n");
    let rows = |flags: &[&str], variables: &[(&str, &str)]| {
        let mut command = home.command(&[&["sql", "SELECT id FROM customer"], flags].concat());
        Ran::of(command.envs(variables.iter().copied())).json()["rows"].as_array().unwrap().len()
    };
    assert_eq!(rows(&[], &[]), 1);
    assert_eq!(rows(&[], &[("QUERENT_MAX_ROWS", "2")]), 2);
    assert_eq!(rows(&["--max-rows", "3"], &[("QUERENT_MAX_ROWS", "2")]), 3);
}

#[test]
fn a_faulty_file_is_named_and_its_key_is_not_shown() {
    let home = Home::new();
    for (content, words) in [
        ("\napi_key = sk-secret", "line 2"),
        ("max_row = 1", "no setting `max_row`"),
        ("timeout = \"soon\"", "number of seconds"),
        ("format = \"xml\"", "see `querent serve --help`"),
    ] {
        home.write(CONFIG, content);
        let ran = home.run(&["sql", "SELECT 1"]);
        ran.fails(2, &["config.toml", words]);
        assert!(!ran.stderr.contains("secret"), "{}", ran.stderr);
    }
}

#[test]
fn doctor_tries_each_part_and_downloads_nothing() {
    let (home, model) = (Home::new(), ScriptedModel::saying(&["OK"]));
    let ran = home.run(&["doctor"]);
    assert!(
        ran.status == 0
            && ran.stdout.contains("not downloaded yet")
            && ran.stdout.contains("2 tables"),
        "{}",
        ran.stdout
    );
    let ran = home.run(&model.with(&["doctor", "--db", "gone.sqlite"]));
    assert!(
        ran.status == 1
            && ran.stdout.contains("openai:scripted replies")
            && ran.stdout.contains("FAIL  database"),
        "{}",
        ran.stdout
    );
    assert!(home.run(&["model", "list"]).stdout.contains("querent model pull"));
}
