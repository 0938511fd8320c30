"""A CSV imported with its types, against the sqlite3 shell's untyped `.import`, taken in turns."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

ROUNDS = 5
CITIES = ["Leeds", "Köln", "São Paulo", "Osaka", '"Portland, OR"']


def write_orders(path: Path, rows: int) -> int:
    """Returns the sum of the amounts, in cents."""
    chance = random.Random(1)
    days = [str(date(2020, 1, 1) + timedelta(days=day)) for day in range(1500)]
    total = 0
    path.parent.mkdir()
    with path.open("w", encoding="utf-8") as file:
        file.write("id,customer,city,code,ordered,quantity,amount,paid\n")
        for row in range(rows):
            cents = chance.randrange(1_000_000)
            total += cents
            file.write(
                f"{row},Customer {chance.randrange(50_000)},{chance.choice(CITIES)},"
                f"{chance.randrange(100_000):05},{chance.choice(days)},{chance.randrange(1, 50)},"
                f"{cents // 100}.{cents % 100:02},{chance.choice(['true', 'false'])}\n"
            )
    return total


def timed(command: list[str | Path]) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return time.perf_counter() - started, done.stdout


def querent_seconds(querent: Path, orders: Path, cents: int) -> float:
    with tempfile.TemporaryDirectory() as cache:
        sql: list[str | Path] = [querent, "sql", "--db", orders, "--cache", cache]
        seconds, _ = timed([*sql, "SELECT COUNT(*) FROM orders"])
        _, answer = timed([*sql, "--format", "json", "SELECT SUM(amount) FROM orders"])
    if json.loads(answer)["rows"] != [[cents / 100]]:
        raise SystemExit(f"the amounts do not add up to {cents / 100}: {answer}")
    return seconds


def shell_seconds(orders: Path) -> float:
    with tempfile.TemporaryDirectory() as folder:
        load, count = f".import --csv '{orders}' orders", "SELECT COUNT(*) FROM orders"
        return timed(["sqlite3", Path(folder, "orders.sqlite"), load, count])[0]


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--querent", type=Path, default=Path("target/release/querent"))
    options.add_argument("--rows", type=int, default=1_000_000)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        large, small = Path(scratch, "large/orders.csv"), Path(scratch, "small/orders.csv")
        large_cents = write_orders(large, given.rows)
        small_cents = write_orders(small, given.rows // 10)
        rounds = [
            (
                querent_seconds(given.querent, large, large_cents),
                shell_seconds(large),
                querent_seconds(given.querent, small, small_cents),
            )
            for _ in range(ROUNDS)
        ]
    ours, theirs, tenth = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"{given.rows:,} rows take {ours / theirs:.2f} of the time of the sqlite3 shell")
    print(f"ten times the rows take {ours / tenth:.1f} times as long")
