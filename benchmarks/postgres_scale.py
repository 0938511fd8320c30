"""Memory and time on a PostgreSQL table of ten million rows, and on one a tenth of its size."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from postgres_server import running

ROWS = 10_000_000
FORMATS = ["csv", "json", "parquet", "xlsx"]
TABLE = """
    CREATE UNLOGGED TABLE {name} AS
    SELECT n::bigint AS id, 'customer ' || n % 50000 AS customer,
      (ARRAY['new', 'paid', 'void'])[n % 3 + 1] AS status, (n % 100000 / 100.0)::numeric(12, 2) AS total,
      timestamptz '2020-01-01' + n * interval '10 seconds' AS placed_at
    FROM generate_series(1, {rows}) n;
    ALTER TABLE {name} ADD PRIMARY KEY (id);
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    printed: Any


def measured(*command: str | Path) -> Run:
    started = time.perf_counter()
    process = subprocess.Popen([*command, "--format", "json"], stdout=subprocess.PIPE)
    assert process.stdout is not None
    printed = json.load(process.stdout)
    _, _, usage = os.wait4(process.pid, 0)
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024, printed)


def main(querent: Path) -> None:
    with running() as server, tempfile.TemporaryDirectory() as folder:
        sizes = {"small": ROWS // 10, "large": ROWS}
        server.create("scale", "".join(TABLE.format(name=n, rows=r) for n, r in sizes.items()))
        options = ["--db", server.url("scale"), "--cache", folder]

        first = measured(querent, "sql", "SELECT * FROM large", *options)
        print(f"first {len(first.printed['rows'])} rows: {first.megabytes:.0f} MB")

        sql = "SELECT id FROM large WHERE id = 1"
        checked = measured(querent, "check", sql, "--include-tables", "large", *options)
        (profile,) = (json.loads(it.read_text()) for it in Path(folder, "profiles").iterdir())
        sampled = profile["tables"]["large"]["profile"]["rows"]
        share = checked.printed["timings_ms"]["catalog"] / 10_000
        print(f"profile of {sampled} rows: {share:.2f} of its budget, {checked.megabytes:.0f} MB")

        for extension in FORMATS:
            runs = {}
            for table, rows in sizes.items():
                file = Path(folder, f"{table}.{extension}")
                sql = f"SELECT * FROM {table}"
                runs[table] = measured(querent, "sql", sql, "--output", file, *options)
                assert runs[table].printed["output"]["rows"] == rows
                file.unlink()
            growth = runs["large"].seconds / runs["small"].seconds
            print(
                f"export to {extension}: {runs['large'].megabytes:.0f} MB; "
                f"ten times the rows take {growth:.1f} times as long"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--querent", type=Path, default=Path("target/release/querent"))
    main(parser.parse_args().querent)
