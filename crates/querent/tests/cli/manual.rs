use crate::Home;
use crate::serve::Server;

fn assert_is_current(doc: &str, generated: &str) {
    let path = format!("{}/../../docs/{doc}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE_REFERENCE").is_some() {
        std::fs::write(&path, generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "run `make reference`");
}

/// Each command that does something itself.
fn commands_under(parent: &str, help: &impl Fn(&str) -> String) -> Vec<String> {
    let text = help(parent);
    let Some((_, list)) = text.split_once("Commands:\n") else { return vec![parent.to_owned()] };
    let lines = list.lines().take_while(|it| !it.is_empty()).filter(|it| !it.starts_with("   "));
    let names = lines.filter_map(|it| it.split_whitespace().next()).filter(|it| *it != "help");
    let below = names.flat_map(|it| commands_under(format!("{parent} {it}").trim(), help));
    text.contains("Arguments:\n").then(|| parent.to_owned()).into_iter().chain(below).collect()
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
    assert_is_current("reference.md", &reference);
}

#[test]
fn the_openapi_file_matches_the_server() {
    let home = Home::new();
    let served = Server::start(&home, &[]).client().get("/api/v1/openapi.json");
    assert_is_current("openapi.json", &format!("{}\n", served.text()));
}

#[test]
fn bash_completes_commands_and_their_options() {
    let home = Home::new();
    home.write("querent.bash", home.run(&["completions", "bash"]).stdout);
    let complete = |words: &str| {
        let script = format!(
            "source querent.bash; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
             _querent querent \"${{COMP_WORDS[-1]}}\" \"${{COMP_WORDS[-2]}}\"; echo \"${{COMPREPLY[@]}}\""
        );
        let mut bash = std::process::Command::new("bash");
        crate::Ran::of(bash.args(["-c", &script]).current_dir(home.0.path())).stdout
    };
    assert_eq!(complete("querent kno"), "knowledge\n");
    assert_eq!(complete("querent ask --eff"), "--effort\n");
}

#[test]
fn each_command_has_a_man_page_with_no_secret_from_the_environment() {
    let home = Home::new();
    let mut command = home.command(&["man", "man/man1"]);
    crate::Ran::of(command.env("QUERENT_DB", "postgres://me:hunter2@db/shop")).fails(0, &[]);
    for (page, words) in [("querent.1", "QUERENT_DB"), ("querent-source-add.1", "register it")] {
        let text = std::fs::read_to_string(home.path("man/man1").join(page)).unwrap();
        assert!(text.contains(words) && !text.contains("hunter2"), "{text}");
    }
    home.run(&["man", "shop.sqlite/man"]).fails(1, &["cannot write"]);
}
