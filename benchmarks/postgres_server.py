"""A throwaway PostgreSQL server for the benchmarks that need one."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

SCRIPT = Path(__file__).parent.parent / "scripts/test-server"


@dataclass(frozen=True)
class Server:
    port: int

    def url(self, database: str) -> str:
        return f"postgres://admin:admin-secret@127.0.0.1:{self.port}/{database}"

    def execute(self, database: str, sql: str) -> None:
        command = ["psql", "-Xq", "-v", "ON_ERROR_STOP=1", self.url(database)]
        subprocess.run(command, input=sql, text=True, check=True, stdout=subprocess.DEVNULL)

    def create(self, database: str, sql: str) -> None:
        self.execute("postgres", f"CREATE DATABASE {database}")
        self.execute(database, f"{sql};\nVACUUM ANALYZE")


@contextmanager
def running() -> Iterator[Server]:
    pipe = subprocess.PIPE
    with subprocess.Popen([SCRIPT, "postgres"], stdin=pipe, stdout=pipe, text=True) as script:
        assert script.stdout is not None
        yield Server(int(script.stdout.readline().split()[0]))
