"""How often Querent declines a question or asks back, where it should and where it should not.

That is decided before the chat model is called, so a ceiling of one token keeps it out of the run.
"""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import defog
from common import Setup, parser

# Model-labelled, and written before the rules were tuned. Do not tune on it.
HELD_OUT = Path(__file__).with_name("declining.json")

Case = dict[str, Any]


@dataclass(frozen=True)
class Runner:
    bench: Setup
    with_model: bool

    def outcomes(self, cases: list[Case], source: str, knowledge: Path | None = None) -> list[Case]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            options: list[str | Path] = ["--db", source, "--home", folder / "home"]
            if not self.with_model:
                cases = [{**case, "query": None, "alternatives": []} for case in cases]
                options += ["--turn-tokens", "1"]
            if knowledge is not None:
                options += ["--knowledge", knowledge]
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


def score_defog(runner: Runner) -> None:
    with defog.served(runner.bench) as url, tempfile.TemporaryDirectory() as folder:
        knowledge = defog.write_knowledge(runner.bench, Path(folder))
        for name, answerable in [("unanswerable.json", False), ("questions.json", True)]:
            cases = runner.bench.load(f"data/defog/{name}")
            show(f"defog/{name}", runner.outcomes(cases, url), answerable=answerable)
            described = runner.outcomes(cases, url, knowledge)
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
    command_line.add_argument("--with-model", action="store_true", help="let the model answer too")
    command_line.add_argument("--only", choices=PARTS, help="run one part")
    arguments = command_line.parse_args()
    for part, score in PARTS.items():
        if arguments.only in (None, part):
            score(Runner(Setup(arguments.querent, arguments.shared), arguments.with_model))
