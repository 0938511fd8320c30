use crate::Home;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/reference.md");

/// Each command that has none below it.
fn commands_under(parent: &str, help: &impl Fn(&str) -> String) -> Vec<String> {
    let text = help(parent);
    let Some((_, list)) = text.split_once("Commands:\n") else { return vec![parent.to_owned()] };
    let lines = list.lines().take_while(|it| !it.is_empty()).filter(|it| !it.starts_with("   "));
    let names = lines.filter_map(|it| it.split_whitespace().next()).filter(|it| *it != "help");
    names.flat_map(|it| commands_under(format!("{parent} {it}").trim(), help)).collect()
}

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
    for command in commands_under("", &help) {
        let help = help(&command);
        let own = help.split("\nDatabase:\n").next().unwrap();
        reference += &format!("\n## querent {command}\n\n```text\n{own}```\n");
    }
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(PATH, &reference).unwrap();
    }
    assert!(std::fs::read_to_string(PATH).unwrap() == reference, "run `make reference`");
}
