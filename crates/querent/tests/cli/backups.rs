use querent_testing::{PASSWORD, POSTGRES};

use crate::Home;

#[test]
fn state_is_backed_up_restored_elsewhere_and_moved_to_postgresql() {
    let (home, store) = (Home::new(), POSTGRES.database("").url());
    home.run(&["store", "backup", "state.backup"]).fails(1, &["no store"]);
    home.run(&["source", "add", "shop", "shop.sqlite"]).fails(0, &[]);
    home.run(&["memory", "add", "Amounts in EUR.", "--db", "shop"]).fails(0, &[]);
    home.run(&["store", "backup", "state.backup"]).fails(0, &["The key is not in the backup"]);

    let restore = ["store", "restore", "state.backup", "--home", "other"];
    home.run(&restore).fails(0, &["lacks the key to 1 secret"]);
    home.run(&restore).fails(1, &["--replace"]);
    home.run(&["store", "restore", "shop.sqlite", "--replace"]).fails(1, &["not a backup"]);
    let memories = home.run(&["memory", "list", "--db", "", "--home", "other"]);
    assert!(memories.stdout.contains("Amounts in EUR."), "{}", memories.stderr);

    home.run(&["store", "move", "state.sqlite"]).fails(1, &["postgres://"]);
    home.run(&["store", "move", &store, "--store", &store]).fails(1, &["Leave --store out"]);
    let moved = home.pipe(&format!("{store}\n"), &["store", "move", "-", "--format", "json"]);
    assert!(moved.json()["locked_secrets"] == 0 && !moved.stdout.contains(PASSWORD));
    home.run(&["source", "remove", "shop"]).fails(0, &[]);
    let count = ["sql", "SELECT COUNT(*) AS n FROM customer", "--db", "shop", "--format", "csv"];
    assert_eq!(home.run(&[&count[..], &["--store", &store]].concat()).stdout, "n\n3\n");
}
