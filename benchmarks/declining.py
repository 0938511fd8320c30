"""How often Querent declines a question or asks back, where it should and where it should not.

That is decided before any draft, so each case brings one and no chat model is needed.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import Setup, parser
from postgres_server import running

# Model-labelled, and written before the rules were tuned. Do not tune on it.
HELD_OUT = Path(__file__).with_name("declining.json")

Case = dict[str, Any]


@dataclass(frozen=True)
class Runner:
    bench: Setup
    with_model: bool

    def outcomes(self, cases: list[Case], source: str, knowledge: Any = None) -> list[Case]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            options: list[str | Path] = ["--db", source, "--home", folder / "home"]
            if not self.with_model:
                cases = [{**case, "query": None, "alternatives": []} for case in cases]
                cases = [{**case, "draft": "SELECT 1"} for case in cases]
                options += ["--repairs", "0"]
            if knowledge is not None:
                (folder / "knowledge").mkdir()
                (folder / "knowledge/all.yaml").write_text(json.dumps(knowledge), encoding="utf-8")
                options += ["--knowledge", folder / "knowledge"]
            questions, report = folder / "questions.json", folder / "report.json"
            questions.write_text(json.dumps(cases), encoding="utf-8")
            self.bench.call("eval", questions, "--report", report, *options)
            outcomes: list[Case] = json.loads(report.read_text(encoding="utf-8"))["cases"]
            return outcomes


def show(name: str, outcomes: list[Case], *, answerable: bool) -> None:
    declined = [it for it in outcomes if it["status"] == "unanswerable"]
    asked_back = sum(it["status"] == "needs_clarification" for it in outcomes)
    share = len(declined) / len(outcomes)
    print(
        f"{name}: declined {len(declined)}/{len(outcomes)} ({share:.1%}), asked back {asked_back}"
    )
    for outcome in declined[:10] if answerable else []:
        print(f"    {outcome['question']}")


def descriptions(metadata: Any) -> Any:
    """A defog database's column descriptions, as a knowledge file."""
    tables = {
        table: {
            "columns": {
                column["column_name"]: {"description": column["column_description"]}
                for column in columns
                if column.get("column_description")
            }
        }
        for table, columns in metadata["table_metadata"].items()
    }
    return {"tables": tables}


def score_defog(runner: Runner) -> None:
    bench = runner.bench
    with running() as server:
        for dump in sorted((bench.shared / "data/defog/databases").glob("*.sql")):
            server.create(dump.stem, dump.read_text(encoding="utf-8"))
        for name, answerable in [("unanswerable.json", False), ("questions.json", True)]:
            cases = bench.load(f"data/defog/{name}")
            bare = runner.outcomes(cases, server.url("{db_id}"))
            show(f"defog/{name}", bare, answerable=answerable)
            described = []
            for database in sorted({case["db_id"] for case in cases}):
                own = [case for case in cases if case["db_id"] == database]
                knowledge = descriptions(bench.load(f"data/defog/databases/{database}.json"))
                described += runner.outcomes(own, server.url(database), knowledge)
            show(f"defog/{name}, with descriptions", described, answerable=answerable)


def score_analysts(runner: Runner) -> None:
    source = str(runner.bench.shared / "data/{db_id}/{db_id}.sqlite")
    cases = runner.bench.load("cases/analyst-chinook.json")
    show("analyst-chinook.json", runner.outcomes(cases, source), answerable=True)

    held_out = [{**it, "query": None} for it in json.loads(HELD_OUT.read_text(encoding="utf-8"))]
    for answerable in (False, True):
        cases = [case for case in held_out if case["answerable"] == answerable]
        outcomes = runner.outcomes([it for it in cases if it["db_id"] != "demo"], source)
        outcomes += runner.outcomes([it for it in cases if it["db_id"] == "demo"], "demo")
        kind = "answerable" if answerable else "unanswerable"
        show(f"{HELD_OUT.name}, {kind}", outcomes, answerable=answerable)


def score_spider(runner: Runner) -> None:
    source = str(runner.bench.shared / "data/spider/databases/{db_id}/{db_id}.sqlite")
    for name in ("dev.json", "dev-synonyms.json"):
        cases = runner.bench.load(f"data/spider/{name}")
        show(f"spider/{name}", runner.outcomes(cases, source), answerable=True)


PARTS = {"defog": score_defog, "analysts": score_analysts, "spider": score_spider}

if __name__ == "__main__":
    command_line = parser(__doc__)
    command_line.add_argument("--with-model", action="store_true", help="leave the drafts out")
    command_line.add_argument("--only", choices=PARTS, help="run one part")
    arguments = command_line.parse_args()
    for part, score in PARTS.items():
        if arguments.only in (None, part):
            score(Runner(Setup(arguments.querent, arguments.shared), arguments.with_model))
