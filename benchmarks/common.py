"""What the benchmarks share: their arguments, and a way to call Querent."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Setup:
    querent: Path
    shared: Path

    def call(self, *arguments: str | Path, stdin: str = "") -> Any:
        """Runs a command and returns its JSON, whatever its exit status."""
        command = [self.querent, *arguments, "--format", "json"]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
        return json.loads(done.stdout)

    def load(self, name: str) -> Any:
        return json.loads((self.shared / name).read_text(encoding="utf-8"))


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("shared", type=Path, help="the folder that holds cases/ and data/")
    arguments.add_argument("--querent", type=Path, default=Path("target/release/querent"))
    return arguments


def setup(description: str | None) -> Setup:
    arguments = parser(description).parse_args()
    return Setup(arguments.querent, arguments.shared)
