"""How often retrieval finds all of a question's tables among 838, and how fast it is among 10,000."""

# ruff: noqa: SIM905

import itertools
import json
import random
import sqlite3
import statistics
import subprocess
import tempfile
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from common import parser

AREAS = """billing claims compliance credit dispatch energy fleet freight grants harbour hiring
    housing imports leasing lending library marketing mining payroll pensions pharmacy planning
    printing procurement recycling research retail safety security shipping support surgery taxes
    telecom tourism training transit treasury warranty water""".split()
REGIONS = "alpine baltic coastal desert eastern island northern prairie southern western".split()
THINGS = """account agent asset audit batch booking budget campaign carrier contract customer depot
    device employee incident invoice licence meter payment permit product route shipment supplier
    vehicle""".split()
MEASURES = "amount balance capacity cost discount distance duration margin rating weight".split()
STATUSES = ["approved", "archived", "disputed", "overdue", "pending", "suspended"]
SYLLABLES = "ba del fi gor han ki lom mu nes or pra qui ros sul tev ur vin wex yo zan".split()
ROWS = 20
SCHEMA_TOKENS = 3000


def search(querent: Path, database: Path, questions: list[str], *options: str | Path) -> list[Any]:
    """One process answers them all, as a server would."""
    command = [str(querent), "search", "-", "--each-line", "--format", "json", f"--db={database}"]
    lines = "\n".join(" ".join(it.split()) for it in questions)
    done = subprocess.run(
        [*command, *options], input=lines, stdout=subprocess.PIPE, text=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def recall(reports: list[Any], needed: list[list[str]], top: int) -> float:
    def has_all(report: Any, tables: list[str]) -> bool:
        found = {it["name"].lower() for it in report["tables"][:top]}
        return all(it.lower() in found for it in tables)

    return statistics.mean(has_all(*pair) for pair in zip(reports, needed, strict=True))


def modes(reports: list[Any]) -> str:
    return " and ".join(sorted({it["mode"] for it in reports}))


def measure_recall(querent: Path, spider: Path, home: Path) -> None:
    cases = json.loads((spider / "wide.json").read_text(encoding="utf-8"))
    reworded = json.loads((spider / "dev-synonyms.json").read_text(encoding="utf-8"))
    needed = {it["id"]: it["tables"] for it in cases}
    for model in ["local", "none"]:
        for name, questions in [("wide.json", cases), ("dev-synonyms.json", reworded)]:
            options: list[str | Path] = ["--home", home, "--embedding-model", model]
            options += ["--wait", "3600", "--profile-seconds", "600"]
            texts = [it["question"] for it in questions]
            reports = search(querent, spider / "wide.sqlite", texts, *options)
            tables = [needed[it["id"]] for it in questions]
            figures = [f"top {top}: {recall(reports, tables, top):.1%}" for top in (5, 10)]
            print(f"{name}, {modes(reports)}: {', '.join(figures)}", flush=True)


def generate(path: Path, count: int) -> list[tuple[str, list[str]]]:
    """Writes a database of linked tables, and returns questions with the tables that they need."""
    chance = random.Random(1)
    questions = []
    with closing(sqlite3.connect(path)) as database:
        database.execute("BEGIN")
        names = itertools.islice(itertools.product(REGIONS, AREAS, THINGS), count)
        for region, area, thing in names:
            # The first table of each area is its own parent, and a third of the keys are undeclared.
            parent = chance.choice(THINGS[: THINGS.index(thing)] or [thing])
            table, above = f"{region}_{area}_{thing}", f"{region}_{area}_{parent}"
            key = f'REFERENCES "{above}" (id)' if chance.randrange(3) else ""
            first, second = chance.sample(MEASURES, 2)
            database.execute(
                f'CREATE TABLE "{table}" (id INTEGER PRIMARY KEY, {above}_id INTEGER {key}, '
                f"name TEXT, status TEXT, {first} REAL, {second} REAL, created_on DATE)"
            )
            labels = ["".join(chance.choices(SYLLABLES, k=4)).title() for _ in range(ROWS)]
            rows = [
                (at, chance.randint(1, ROWS), label, chance.choice(STATUSES), chance.random(), at)
                for at, label in enumerate(labels, 1)
            ]
            database.executemany(f"INSERT INTO \"{table}\" VALUES (?,?,?,?,?,?,'2025-01-31')", rows)
            look_up = f"What is the {first} of the {area} {thing} called {labels[0]}?"
            joined = f"In {region} {area}, the average {second} of overdue {thing}s by {parent}"
            questions += [(look_up, [table]), (joined, [table, above])]
        database.commit()
    return chance.sample(questions, min(200, len(questions)))


def measure_speed(querent: Path, folder: Path, tables: int, vector_seconds: int) -> None:
    database = folder / f"{tables}-tables.sqlite"
    questions, needed = map(list, zip(*generate(database, tables), strict=True))
    runs = [("first run", "0"), ("second run", "0")]
    if vector_seconds:
        runs += [("making vectors", str(vector_seconds)), ("with those stored", "0")]
    for name, wait in runs:
        options: list[str | Path] = ["--home", folder / "home", "--profile-seconds", "600"]
        reports = search(querent, database, questions, *options, "--wait", wait)
        start = reports[0]["timings_ms"]
        times = sorted(it["timings_ms"]["total"] for it in reports[1:])
        print(
            f"{tables} tables, {name} ({modes(reports)}): "
            f"the first search takes {start['search']:.1f} ms, after {start['catalog']:.0f} ms for "
            f"the catalog and {start['index']:.0f} ms for the index. Later ones take, in all, "
            f"{statistics.median(times):.1f} ms at the median and "
            f"{times[len(times) * 95 // 100]:.1f} ms at the 95th percentile. "
            f"Top 10: {recall(reports, needed, 10):.1%}",
            flush=True,
        )
    measure_prompts(querent, folder, database, questions[:20])


def measure_prompts(querent: Path, folder: Path, database: Path, questions: list[str]) -> None:
    """Asks a scripted model, and counts three bytes as a token, as the budget does."""
    sizes: list[int] = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            sizes.append(sum(len(it["content"].encode()) for it in request["messages"]) // 3)
            choice = {"message": {"content": "SELECT 1"}, "finish_reason": "stop"}
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n")
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    cases = [{"id": it, "db_id": "", "question": it, "query": "SELECT 1"} for it in questions]
    (folder / "cases.json").write_text(json.dumps(cases), encoding="utf-8")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        model = ["--model=openai:scripted", f"--base-url=http://127.0.0.1:{server.server_port}/v1"]
        limits = [f"--schema-tokens={SCHEMA_TOKENS}", "--repairs=0", "--model-summary=off"]
        places = [f"--db={database}", f"--home={folder / 'home'}", "--profile-seconds=600"]
        command = [str(querent), "eval", str(folder / "cases.json"), *model, *limits, *places]
        subprocess.run(command, capture_output=True, check=True)
    print(
        f"With {SCHEMA_TOKENS} tokens for the schema, the largest of {len(sizes)} whole prompts "
        f"has {max(sizes)}"
    )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--only", choices=["recall", "speed"])
    arguments.add_argument("--tables", type=int, default=10_000, help="at most 10,000")
    arguments.add_argument("--vector-seconds", type=int, default=3600, help="0: time words alone")
    arguments.add_argument(
        "--home", type=Path, help="keeps the vectors of wide.sqlite between runs"
    )
    given = arguments.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = given.home or Path(scratch) / "home"
        if given.only != "speed":
            measure_recall(given.querent, given.shared / "data/spider", home)
        if given.only != "recall":
            measure_speed(given.querent, Path(scratch), given.tables, given.vector_seconds)
