"""The agent with a real embedded model: follow-ups, a wide schema, and descriptions. Takes hours."""

import json
import re
import statistics
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import defog
from common import Setup, parser

MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
WIDE_STEP = 97


@dataclass(frozen=True)
class Runs:
    bench: Setup
    folder: Path
    options: list[str]

    def evaluate(self, name: str, cases: list[Any], *arguments: str | Path) -> list[Any]:
        """One database at a time. A report that is already in the folder is not made again."""
        outcomes = []
        for database in sorted({case["db_id"] for case in cases}):
            report = self.folder / f"{name}-{database}.json"
            if not report.exists():
                questions = self.folder / "questions.json"
                own = [case for case in cases if case["db_id"] == database]
                questions.write_text(json.dumps(own), encoding="utf-8")
                self.call("eval", questions, "--report", report, *arguments)
            outcomes += json.loads(report.read_text(encoding="utf-8"))["cases"]
        return outcomes

    def call(self, *arguments: str | Path) -> None:
        state: list[str | Path] = ["--home", self.folder / "home", "--prompt-cache-mb", "16000"]
        command = [self.bench.querent, *arguments, "--model", MODEL, *state, *self.options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def score(outcomes: list[Any]) -> str:
    right = sum(outcome["correct"] for outcome in outcomes)
    return f"{right}/{len(outcomes)} = {100 * right / len(outcomes):.1f}%"


def dialogues(runs: Runs) -> None:
    cases = runs.bench.load("data/spider/dialogues-40.json")
    databases: list[str | Path] = ["--databases", runs.bench.shared / "data/spider/databases"]
    in_turn = runs.evaluate("dialogues", cases, *databases)
    follow_ups = [outcome for outcome in in_turn if outcome["turn"] > 1]
    print(f"first turns: {score([outcome for outcome in in_turn if outcome['turn'] == 1])}")
    print(f"follow-ups with history: {score(follow_ups)}", flush=True)

    # Asked alone, many would only be asked back. The model must try, or the gap would flatter.
    ids = {outcome["id"] for outcome in follow_ups}
    alone = [{**case, "dialogue": None} for case in cases if case["id"] in ids]
    outcomes = runs.evaluate("alone", alone, *databases, "--ask-back", "off")
    print(f"follow-ups without history: {score(outcomes)}", flush=True)


def merged(case: Any) -> Any:
    """The case on wide.sqlite, where each table's name starts with its database's."""
    query = re.sub(r"(?i)\b(FROM|JOIN)\s+(\w+)", rf"\1 {case['db_id']}__\2", case["query"])
    return {**case, "db_id": "wide", "query": query}


def wide(runs: Runs) -> None:
    spider = runs.bench.shared / "data/spider"
    everything = runs.bench.load("data/spider/dev.json")
    cases = everything[WIDE_STEP // 2 :: WIDE_STEP]

    def warmed(chosen: list[Any]) -> list[Any]:
        """Each database is first asked something else, which loads the model and its prompt."""
        firsts = {case["db_id"]: case for case in reversed(everything)}
        return [{**firsts[it], "id": "warm-up"} for it in {c["db_id"] for c in chosen}] + chosen

    runs.call("search", "--db", spider / "wide.sqlite", "--wait", "3600", "anything")
    small = runs.evaluate("small", warmed(cases), "--databases", spider / "databases")
    on_wide = [merged(case) for case in warmed(cases[:1])[:1] + cases]
    large = runs.evaluate("wide", on_wide, "--db", spider / "wide.sqlite")
    small, large = ([it for it in run if it["id"] != "warm-up"] for run in (small, large))
    times = [{it["id"]: it["timings_ms"]["total"] for it in run} for run in (small, large)]
    ratios = sorted(times[1][key] / times[0][key] for key in times[0])
    total = sum(times[1].values()) / sum(times[0].values())
    print(f"a warm answer on wide.sqlite, against its own database, over {len(ratios)} questions:")
    print(f"  median {statistics.median(ratios):.1f}, highest {ratios[-1]:.1f}, total {total:.1f}")
    print(f"  right: {score(large)} against {score(small)}", flush=True)


def descriptions(runs: Runs) -> None:
    cases = runs.bench.load("data/defog/questions.json")[::3]
    knowledge = defog.write_knowledge(runs.bench, runs.folder / "knowledge")
    with defog.served(runs.bench) as url:
        bare = runs.evaluate("bare", cases, "--db", url)
        print(f"defog without descriptions and glossaries: {score(bare)}", flush=True)
        described = runs.evaluate("described", cases, "--db", url, "--knowledge", knowledge)
        print(f"defog with them: {score(described)}", flush=True)


if __name__ == "__main__":
    parts = {"dialogues": dialogues, "wide": wide, "descriptions": descriptions}
    arguments = parser(__doc__)
    arguments.add_argument("parts", nargs="+", choices=parts)
    arguments.add_argument("--effort", default="balanced")
    arguments.add_argument(
        "--reports", type=Path, required=True, help="a folder; a run that was stopped goes on in it"
    )
    given = arguments.parse_args()
    given.reports.mkdir(parents=True, exist_ok=True)
    setup = Setup(given.querent, given.shared)
    for part in given.parts:
        parts[part](Runs(setup, given.reports, ["--effort", given.effort]))
