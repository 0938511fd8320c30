"""How many ordinary queries the guard allows, and whether each of its cases holds."""

import json

from common import Setup, setup

DIALECT_NAMES = {"tsql": "mssql", "postgresql": "postgres"}


def allows(bench: Setup, dialect: str, sql: str) -> bool:
    dialect = DIALECT_NAMES.get(dialect, dialect)
    return bool(bench.call("check", "-", "--dialect", dialect, stdin=sql)["allowed"])


def show(name: str, verdicts: list[bool]) -> None:
    print(f"{name}: {sum(verdicts)}/{len(verdicts)}")


if __name__ == "__main__":
    bench = setup(__doc__)
    lines = (bench.shared / "cases/guard.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    held = [allows(bench, it["dialect"], it["sql"]) == (it["expect"] == "allow") for it in cases]
    show("guard cases that hold", held)
    queries = bench.load("data/defog/dialect-queries.json")
    show("defog queries allowed", [allows(bench, it["dialect"], it["sql"]) for it in queries])
    gold = bench.load("data/spider/dev.json")
    show("Spider gold queries allowed", [allows(bench, "sqlite", it["query"]) for it in gold])
