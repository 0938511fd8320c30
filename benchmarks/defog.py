"""defog's databases on a throwaway PostgreSQL server, and their descriptions as knowledge files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from common import Setup
from postgres_server import running

FOLDER = "data/defog/databases"


@contextmanager
def served(bench: Setup) -> Iterator[str]:
    """Gives a URL with {db_id} in it."""
    with running() as server:
        for dump in sorted((bench.shared / FOLDER).glob("*.sql")):
            server.create(dump.stem, dump.read_text(encoding="utf-8"))
        yield server.url("{db_id}")


def write_knowledge(bench: Setup, folder: Path) -> Path:
    """Returns a path with {db_id} in it. Each line of a glossary becomes a rule."""
    for path in (bench.shared / FOLDER).glob("*.json"):
        metadata = json.loads(path.read_text(encoding="utf-8"))
        tables = {name: described(it) for name, it in metadata["table_metadata"].items()}
        lines = (it.strip().removeprefix("- ") for it in metadata.get("glossary", "").splitlines())
        knowledge = {"tables": tables, "rules": [line for line in lines if line]}
        (folder / path.stem).mkdir(parents=True, exist_ok=True)
        (folder / path.stem / "all.yaml").write_text(json.dumps(knowledge, indent=1), "utf-8")
    return folder / "{db_id}"


def described(columns: list[Any]) -> Any:
    texts = {it["column_name"]: it.get("column_description", "").strip() for it in columns}
    return {"columns": {name: {"description": text} for name, text in texts.items() if text}}
