use std::path::PathBuf;

/// Each walk that does not go through that module adds a copy of sqlparser's to the binary.
#[test]
fn only_one_module_walks_syntax_trees() {
    const WALKS: [&str; 5] =
        [".visit(", "::visit(", "visit_expressions", "visit_relations", "visit_statements"];
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut walkers) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(std::fs::read_dir(path).unwrap().map(|it| it.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let source = std::fs::read_to_string(&path).unwrap();
            walkers.extend(WALKS.iter().any(|it| source.contains(it)).then_some(path));
        }
    }
    assert_eq!(walkers, [root.join("syntax/visit.rs")]);
}
