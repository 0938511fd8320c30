use crate::Home;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md");
const COMMANDS: [&str; 14] = [
    "ask", "sql", "check", "eval", "source add", "source list", "source show", "source edit",
    "source refresh", "source remove", "store rotate-key", "model list", "model pull", "doctor",
];

#[test]
fn the_reference_matches_the_help() {
    let home = Home::new();
    let help = |command: &str| {
        home.run(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>()).stdout
    };
    let mut reference = format!(
        "# Command reference\n\nGenerated from `--help` by `make reference`.\n\n```text\n{}```\n",
        help("")
    );
    for command in COMMANDS {
        let help = help(command);
        let own = help.split("\nDatabase:\n").next().unwrap();
        reference += &format!("\n## querent {command}\n\n```text\n{own}```\n");
    }
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(PATH, &reference).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == reference, "run `make reference`");
}
