//! The manual's shell examples and links.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::scripted_model::ScriptedModel;
use crate::{Home, Ran};

/// A command with one of these would reach another host, run until it is stopped, or needs a value
/// that only the reader has. It is parsed, and not run.
const NOT_RUNNABLE: [&str; 12] = [
    "://", "…", "--model", "ID", "$", " serve", " worker", " mcp", " model pull", " restore",
    "/dev/", "~/",
];
const QUESTIONS: &str =
    r#"[{"question": "How many customers are there?", "query": "SELECT COUNT(*) FROM customer"}]"#;
const FILES: [(&str, &str); 9] = [
    ("orders.csv", "Net amount,day\n5,2025-03-01\n"),
    ("exports/orders.csv", "Net amount,day\n5,01/03/2025\n"),
    ("sales.csv", "total,day\n5,01/03/2025\n"),
    ("query.sql", "SELECT SUM(total) FROM invoice"),
    ("reports/a.sql", "SELECT name FROM customer WHERE country = 'brazil'"),
    ("knowledge/shop.yaml", "terms: {net revenue: Sales less refunds.}"),
    ("sales.yaml", "tables: {customer: {}}"),
    ("questions.txt", "overdue invoices\n"),
    ("questions.json", QUESTIONS),
];

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let files = [root.clone(), root.join("docs")].map(|it| std::fs::read_dir(it).unwrap());
    let paths = files.into_iter().flatten().map(|it| it.unwrap().path());
    let pages = paths.filter(|it| it.extension().is_some_and(|it| it == "md"));
    pages.map(|it| (it.clone(), std::fs::read_to_string(it).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |it| it.strip_prefix(language)?.strip_prefix('\n'))
}

/// With the scripted model, and with one line to read: a source's location, or a password.
fn shell(home: &Home, model: &ScriptedModel, line: &str) -> Ran {
    let (usual, named) = (home.command(&[]), model.with(&[]));
    let folder = Path::new(usual.get_program()).parent().unwrap();
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("echo ./././shop.sqlite | {line}")]);
    command.current_dir(home.0.path()).env_clear().env("PATH", folder);
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("QUERENT_MODEL", named[1]).env("QUERENT_BASE_URL", named[3]);
    Ran::of(command.env("QUERENT_EMBEDDING_MODEL", "none"))
}

/// A home with what the page's examples take for granted.
fn home_for(lines: &[&str]) -> Home {
    let home = Home::new();
    FILES.iter().for_each(|(name, text)| home.write(name, text));
    let needs = |name: &str, making: &str| {
        let made = |it: &&str| it.contains(making) && is_runnable(it);
        lines.iter().any(|it| it.contains(name)) && !lines.iter().any(made)
    };
    for name in
        ["shop", "warehouse"].into_iter().filter(|it| needs(it, &format!("source add {it}")))
    {
        home.run(&["source", "add", name, "shop.sqlite"]).fails(0, &[]);
    }
    if needs("bob", "user add bob") || needs("store backup", "user add") {
        ["admin", "bob"].into_iter().for_each(|name| drop(home.user(name, &[])));
    }
    home
}

fn is_runnable(line: &str) -> bool {
    !NOT_RUNNABLE.iter().any(|it| line.contains(it))
}

#[test]
fn every_example_runs_or_at_least_parses() {
    let model = ScriptedModel::saying(&["SELECT 1"]);
    let (mut faults, mut run) = (Vec::new(), 0);
    for (path, page) in pages() {
        let script = blocks(&page, "sh").collect::<String>().replace("\\\n", "");
        let lines = script.lines().map(|it| it.split(" #").next().unwrap().trim());
        let lines = Vec::from_iter(lines.filter(|it| it.starts_with("querent ")));
        let home = home_for(&lines);
        for line in lines {
            run += usize::from(is_runnable(line));
            let ran = match is_runnable(line) {
                true => shell(&home, &model, line),
                false => {
                    shell(&home, &model, &format!("{} --help", line.split(" > ").next().unwrap()))
                }
            };
            let has_findings = line.starts_with("querent check") && !ran.stdout.is_empty();
            if ran.status > i32::from(has_findings) {
                faults.push(format!("{}: {line}\n{}{}", path.display(), ran.stdout, ran.stderr));
            }
        }
    }
    assert!(faults.is_empty() && run > 40, "{run} ran\n{}", faults.join("\n"));
}

#[test]
fn a_transcript_is_what_the_command_prints() {
    let (home, model, mut seen) = (Home::new(), ScriptedModel::saying(&[""]), 0);
    for (_, page) in pages() {
        for transcript in blocks(&page, "console") {
            let (line, printed) = transcript.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
            assert_eq!(shell(&home, &model, line).stdout.trim_end(), printed.trim_end());
            seen += 1;
        }
    }
    assert!(seen > 0);
}

#[test]
fn every_link_leads_to_a_page_and_a_heading() {
    let anchor = |heading: &str| {
        let text = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        text.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let prose = page.split("```").step_by(2).collect::<String>();
        let links = prose.split("](").skip(1).map(|it| it.split(')').next().unwrap());
        for link in links.filter(|it| !it.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let text = std::fs::read_to_string(&target).unwrap_or_default();
            let is_there = text.lines().any(|it| it.starts_with('#') && anchor(it) == heading);
            if !target.exists() || !(heading.is_empty() || is_there) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
