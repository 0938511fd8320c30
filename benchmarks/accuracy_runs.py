"""Puts one database's questions to Querent or to Vanna, unless the folder has the results."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Batch:
    """Questions on one database."""

    name: str
    database: Path
    cases: list[Any]


@dataclass(frozen=True)
class Runs:
    querent: Path
    folder: Path
    gguf: Path
    # For every call of Querent.
    options: list[str]
    python: Path
    plain_chat: Path

    def path(self, part: str, name: str) -> Path:
        (self.folder / part).mkdir(parents=True, exist_ok=True)
        return self.folder / part / name

    def replies(self, name: str) -> list[str | Path]:
        return ["--replies", self.path("replies", f"{name}.jsonl")]

    def evaluate(self, part: str, name: str, *arguments: str | Path) -> Any:
        """The report, with the process's `peak_mb`."""
        path = self.path(part, f"{name}.json")
        if not path.exists():
            print(f"{part}: {name}", file=sys.stderr, flush=True)
            partial = path.with_suffix(".partial")
            command = [self.querent, "eval", *arguments, "--report", partial, *self.options]
            peak = peak_megabytes([*command, "--model", self.gguf, "--home", self.folder / "home"])
            report = json.loads(partial.read_text(encoding="utf-8"))
            partial.write_text(json.dumps({**report, "peak_mb": peak}, indent=1), encoding="utf-8")
            partial.replace(path)
        return json.loads(path.read_text(encoding="utf-8"))

    def ask(self, part: str, batch: Batch, *arguments: str | Path) -> Any:
        questions = self.path("questions", f"{part}-{batch.name}.json")
        questions.write_text(json.dumps(batch.cases), encoding="utf-8")
        report = self.evaluate(part, batch.name, questions, "--db", batch.database, *arguments)
        if [it["question"] for it in report["cases"]] != [it["question"] for it in batch.cases]:
            sys.exit(f"{self.folder / part} is about other questions. Remove it, and run again")
        return report

    def ask_vanna(self, part: str, batch: Batch) -> Any:
        """Its SQL is scored as drafts that nothing checks or mends, so no model is loaded."""
        answers = self.vanna_answers(batch)
        drafted = [{**it, "draft": answers[it["question"]]["sql"]} for it in batch.cases]
        report = self.ask(part, Batch(batch.name, batch.database, drafted), "--mode", "one-shot")
        for case in report["cases"]:
            # Querent would find a query in prose where Vanna's own extraction did not.
            case["correct"] = case["draft"]["correct"]
            case["timings_ms"] = {"total": answers[case["question"]]["ms"]}
            case["usage"]["model_calls"] = 1
        return report

    def vanna_answers(self, batch: Batch) -> dict[str, Any]:
        path = self.path("replies", f"vanna-{batch.name}.json")
        answers: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
        questions = dict.fromkeys(it["question"] for it in batch.cases)
        missing = [it for it in questions if it not in answers]
        if not missing:
            return answers
        script = Path(__file__).with_name("accuracy_vanna.py")
        command = [self.python, script, self.plain_chat, self.gguf, self.folder / "vanna-prefixes"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8") as vanna:
            assert vanna.stdin and vanna.stdout
            for question in missing:
                case = {"database": str(batch.database), "question": question}
                print(json.dumps(case), file=vanna.stdin, flush=True)
                answers[question] = json.loads(vanna.stdout.readline() or sys.exit("Vanna stopped"))
                path.with_suffix(".partial").write_text(json.dumps(answers), encoding="utf-8")
                path.with_suffix(".partial").replace(path)
                print(f"Vanna: {question}", file=sys.stderr, flush=True)
        return answers


def peak_megabytes(command: list[str | Path]) -> float:
    """Runs it. The mapped model file counts, as far as it was read."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit("Querent failed. The same command goes on from its last reply")
    return usage.ru_maxrss * 1024 / 1e6
