"""Querent beside Vanna 2.0.2, on one model file and one build of llama.cpp. Linux only. Takes hours.

They take each database in turns. On both sides, loading the model and reading a database's prefix
are outside the times. Querent's time is a whole answer's; Vanna's ends when it has its SQL.

A run that was stopped goes on in its folder. To score a changed Querent, remove the folders of its
parts there and keep replies/: Vanna's answers and the model's unchanged calls are used again.
"""

import json
import math
import statistics
import subprocess
from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

from accuracy_runs import Batch, Runs
from common import Setup, parser

MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"
EFFORTS = ["fast", "balanced", "thorough"]
USUAL_PARTS = ["vanna", *EFFORTS, "chinook"]
PARTS = [*USUAL_PARTS, "third", "playbook", "ablation"]
STAGES = "triage prompt examples hints notes constraint guesses composer checks mends search repair"
# The reports of each part, one for each database.
Results = dict[str, list[Any]]


def by_database(bench: Setup, cases: list[Any]) -> dict[str, Batch]:
    batches: dict[str, Batch] = {}
    for case in cases:
        name = case["db_id"]
        database = bench.shared / f"data/spider/databases/{name}/{name}.sqlite"
        batches.setdefault(name, Batch(name, database, [])).cases.append(case)
    return batches


def measure(bench: Setup, runs: Runs, given: Namespace) -> Results:
    results: Results = defaultdict(list)
    sample = by_database(bench, bench.load("data/spider/dev-120.json")[: given.limit])
    thirds = bench.load("data/spider/dev.json")[::3][: given.limit]
    third = by_database(bench, thirds if "third" in given.only else [])

    def at(effort: str) -> list[str | Path]:
        return ["--effort", effort, *runs.replies("shared" if given.share_calls else effort)]

    for name in sorted(sample.keys() | third.keys()):
        if batch := sample.get(name):
            if "vanna" in given.only:
                results["vanna"].append(runs.ask_vanna("vanna", batch))
            # Thorough goes first, since its calls include those of the others.
            for effort in reversed(EFFORTS):
                if effort in given.only:
                    results[effort].append(runs.ask(effort, batch, *at(effort)))
        if name in third:
            results["third"].append(runs.ask("third", third[name], *at("balanced")))
        if batch and "ablation" in given.only:
            results["everything"].append(runs.ask("balanced", batch, *at("balanced")))
            for stage in given.stages:
                # Guesses change only the time, which a replay would not show.
                own = runs.replies("without-guesses") if stage == "guesses" else at("balanced")
                report = runs.ask(f"without-{stage}", batch, *own, "--without", stage)
                results[f"without {stage}"].append(report)

    if "chinook" in given.only:
        cases = bench.load("cases/analyst-chinook.json")[: given.limit]
        batch = Batch("chinook", bench.shared / "data/chinook/chinook.sqlite", cases)
        if "vanna" in given.only:
            results["chinook, vanna"].append(runs.ask_vanna("chinook-vanna", batch))
        results["chinook, balanced"].append(runs.ask("chinook", batch, *at("balanced")))
    if "playbook" in given.only:
        limit = ["--limit", str(given.limit)] if given.limit else []
        arguments = ["demo", "--mode", "playbook", *limit, *at("balanced")]
        results["playbook"].append(runs.evaluate("playbook", "demo", *arguments))
    return results


def share(count: int, total: int) -> str:
    return f"{count} of {total} ({100 * count / total:.1f}%)" if total else "none"


def right(cases: list[Any]) -> str:
    return share(sum(case["correct"] for case in cases), len(cases))


def interval(cases: list[Any]) -> str:
    """Wilson's, at 95%."""
    score, weight = sum(case["correct"] for case in cases) / len(cases), 1.96**2 / len(cases)
    reach = 1.96 * math.sqrt((score * (1 - score) + weight / 4) / len(cases))
    low, high = (100 * (score + weight / 2 + it) / (1 + weight) for it in (-reach, reach))
    return f"{max(low, 0):.1f} to {high:.1f}"


def median_time(cases: list[Any], baseline: list[Any]) -> str:
    if not cases:
        return ""
    ours, theirs = ([it["timings_ms"]["total"] for it in run] for run in (cases, baseline))
    ratio = f" ({statistics.median(ours) / statistics.median(theirs):.2f})" if theirs else ""
    return f"{statistics.median(ours) / 1000:.2f} s{ratio}"


def table(title: str, names: list[str], rows: list[list[str]]) -> None:
    if rows:
        print(f"\n{title}\n")
        for row in [names, ["---"] * len(names), *rows]:
            print(f"| {' | '.join(row)} |")


def print_scores(title: str, runs: dict[str, list[Any]], baseline: list[Any]) -> None:
    def row(name: str, cases: list[Any]) -> list[str]:
        asked = [it for it in cases if it["usage"]["model_calls"]]
        best = sum(it["correct"] or any(one["correct"] for one in it["attempts"]) for it in cases)
        times = [median_time(cases, baseline), f"{median_time(asked, baseline)}, of {len(asked)}"]
        replayed = sum(bool(it.get("replayed_ms")) for it in cases)
        return [name, right(cases), interval(cases), *times, str(best), str(replayed)]

    names = ["", "Right", "95% interval", "Median time (ratio)", "Where the model was called"]
    names += ["Right by the best attempt", "Answers with replayed times"]
    table(title, names, [row(name, cases) for name, cases in runs.items()])


def print_confidence(runs: dict[str, list[Any]]) -> None:
    def row(name: str, cases: list[Any]) -> list[str]:
        answers = [it for it in cases if it["status"] == "answered"]
        high, medium, low = (
            [it for it in answers if it["confidence"] == level]
            for level in ("high", "medium", "low")
        )
        wrong = sum(not it["correct"] for it in high)
        covered = share(len(high), len(answers))
        return [name, covered, right(high), str(wrong), right(medium), right(low)]

    names = ["", "Answers that are high", "High: right", "High: wrong", "Medium: right"]
    table("Confidence", [*names, "Low: right"], [row(*it) for it in runs.items()])


def print_results(results: Results) -> None:
    cases = {name: [it for one in run for it in one["cases"]] for name, run in results.items()}

    def of(*names: str) -> dict[str, list[Any]]:
        return {name: cases[name] for name in names if name in cases}

    print_scores("dev-120.json, against Vanna", of("vanna", *EFFORTS), cases.get("vanna", []))
    print_scores("Every third question of dev.json, balanced", of("third"), [])
    chinook = of("chinook, vanna", "chinook, balanced")
    print_scores("analyst-chinook.json, against Vanna", chinook, chinook.get("chinook, vanna", []))
    print_confidence(of(*EFFORTS, "third", "chinook, balanced"))
    ablation = of("everything", *(f"without {stage}" for stage in STAGES.split()))
    print_scores(
        "dev-120.json, balanced, against everything", ablation, cases.get("everything", [])
    )
    for report in results.get("playbook", []):
        playbook = report["summary"]["playbook"]
        print(
            f"\nThe demo's holdout: {right(report['before_learning'])} before learning, and "
            f"{right(report['cases'])} after. Won {playbook['won']}, lost {playbook['lost']}, "
            f"with {len(playbook['lessons'])} lessons."
        )
    peaks = [it["peak_mb"] for name, run in results.items() if "vanna" not in name for it in run]
    if peaks:
        print(f"\nQuerent's peak memory, with the embedded model: {max(peaks):.0f} MB")


def model_file(querent: Path, model: str, options: list[str]) -> Path:
    if Path(model).is_file():
        return Path(model)
    for command in (["list"], ["pull", model]):
        listing = subprocess.check_output([querent, "model", *command, "--format=json", *options])
        for installed in json.loads(listing)["models"]:
            if installed["name"] == model or command != ["list"]:
                return Path(installed["path"])
    raise SystemExit(f"{model} gives no model file")


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--reports", type=Path, required=True, help="a folder for the results")
    arguments.add_argument("--only", nargs="+", choices=PARTS, default=USUAL_PARTS)
    arguments.add_argument("--stages", nargs="+", choices=STAGES.split(), default=STAGES.split())
    arguments.add_argument(
        "--share-calls",
        action="store_true",
        help="make a call that several efforts need once, and count its recorded time in each",
    )
    arguments.add_argument("--limit", type=int, help="only the first questions of each file")
    arguments.add_argument("--model", default=MODEL)
    arguments.add_argument("--cache", help="Querent's cache folder")
    arguments.add_argument("--prompt-cache-mb", default="16000", help="enough for every database")
    arguments.add_argument("--python", type=Path, default=Path("target/vanna/bin/python"))
    arguments.add_argument("--plain-chat", type=Path, help="default: in examples/ beside Querent")
    given = arguments.parse_args()

    options = ["--prompt-cache-mb", given.prompt_cache_mb]
    options += ["--cache", given.cache] if given.cache else []
    gguf = model_file(given.querent, given.model, options)
    plain_chat = given.plain_chat or given.querent.parent / "examples/plain_chat"
    runs = Runs(given.querent, given.reports, gguf, options, given.python, plain_chat)
    print_results(measure(Setup(given.querent, given.shared), runs, given))
