"""Ten minutes of mixed requests to `querent serve`, over loopback. Linux only.

Clients ask questions, leave in the middle of answers, run SQL on PostgreSQL and send bad requests.
The store is in PostgreSQL too. After each minute they pause, and the server's memory, files, threads
and database connections are counted. It fails if these grow once the first two minutes are over.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import postgres_server
from common import parser
from load import HOST, Server, free_port, querent_is_right, running
from load_questions import Case, cases
from load_wire import Model, ModelWire, events
from postgres_server import Server as Postgres

CLIENTS = 8
PERIODS = 10
WARMING_PERIODS = 2
MOST_GROWTH = 1.1
# Pools open connections as they need them, up to their size.
SPARE_CONNECTIONS = 4
SALES = "CREATE TABLE sale AS SELECT n AS id, n % 7 AS shop FROM generate_series(1, 2000) n"
# Each with the status of its reply.
OTHER_REQUESTS: list[tuple[str, dict[str, str], int]] = [
    ("sql", {"source": "sales", "sql": "SELECT shop, COUNT(*) FROM sale GROUP BY shop"}, 200),
    ("sql", {"source": "sales", "sql": "SELECT * FROM sale"}, 200),
    ("sql", {"source": "sales", "sql": "SELECT 1 / (id - 900) FROM sale"}, 200),
    ("sql", {"source": "sales", "sql": "DROP TABLE sale"}, 200),
    ("check", {"source": "sales", "sql": "SELECT shops FROM sale"}, 200),
    ("ask", {"source": "absent", "question": "Why?"}, 404),
    ("ask", {"source": "sales"}, 400),
]
SLOW = {"source": "sales", "sql": "SELECT COUNT(*) FROM sale a, sale b, generate_series(1, 50) n"}


@dataclass(frozen=True)
class Sample:
    megabytes: int
    files: int
    threads: int
    connections: int


def sample(server: Server, postgres: Postgres) -> Sample:
    process = Path(f"/proc/{server.process.pid}")
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    sql = "SELECT COUNT(*) FROM pg_stat_activity WHERE datname IN ('store', 'sales')"
    connections = subprocess.check_output(["psql", "-XAt", postgres.url("postgres"), "-c", sql])
    megabytes = round(int(status["VmRSS"].split()[0]) * 1024 / 1e6)
    files = len(list((process / "fd").iterdir()))
    return Sample(megabytes, files, int(status["Threads"]), int(connections))


async def leave_early(server: Server, path: str, content: Any, seconds: float) -> None:
    client = await server.connect()
    reply = asyncio.ensure_future(client.post(server.port, f"/api/v1/{path}", content))
    await asyncio.wait([reply], timeout=seconds)
    client.transport.abort()
    await reply


async def keep_busy(server: Server, supply: Iterator[Case], end: float, done: Counter[str]) -> None:
    others = cycle(OTHER_REQUESTS)
    while time.monotonic() < end:
        client = await server.connect()
        for _ in range(5):
            case, (path, content, status) = next(supply), next(others)
            question = {"source": "chinook", "question": case.question}
            answer = await client.post(server.port, server.path, question)
            done["answers" if querent_is_right(case, events(answer)) else "faults"] += 1
            reply = await client.post(server.port, f"/api/v1/{path}", content)
            if reply.startswith(b"HTTP/1.1 %d" % status):
                done["other requests"] += 1
            else:
                done["faults"] += 1
                print(f"{content}: {reply[:600]!r}", file=sys.stderr)
        client.transport.close()
        await leave_early(server, "ask", question, done["left early"] % 10 / 200)
        await leave_early(server, "sql", SLOW, 0.03)
        done["left early"] += 2


def prepare(querent: Path, database: Path, folder: Path, postgres: Postgres) -> list[str]:
    """Registers both sources, and returns the options that name their store."""
    postgres.execute("postgres", "CREATE DATABASE store")
    postgres.create("sales", SALES)
    options = ["--store", postgres.url("store"), "--home", str(folder), "--embedding-model", "none"]
    for name, location in [("sales", postgres.url("sales")), ("chinook", str(database))]:
        adding = [str(querent), "source", "add", name, location, *options]
        subprocess.run(adding, env={"HOME": str(folder)}, check=True, capture_output=True)
    return options


async def soak(given: Any, folder: Path, postgres: Postgres) -> bool:
    database = (given.shared / "data/chinook/chinook.sqlite").resolve()
    every = cases(database)
    model, supply = Model(every), cycle(every)
    listener = await asyncio.get_running_loop().create_server(lambda: ModelWire(model), HOST, 0)
    querent, port = given.querent.resolve(), free_port()
    command = [querent, "serve", "--listen", port, *prepare(querent, database, folder, postgres)]
    url = f"http://{HOST}:{listener.sockets[0].getsockname()[1]}/v1"
    done: Counter[str] = Counter()
    samples = []
    with running([*command, "--model", "openai:scripted", "--base-url", url], folder) as process:
        server = Server("Querent", process, port, "/api/v1/ask", "", querent_is_right, model)
        print("| Period | Answers so far | MB | Files | Threads | Database connections |")
        print("| --- " * 6 + "|")
        for period in range(1, PERIODS + 1):
            end = time.monotonic() + given.seconds / PERIODS
            await asyncio.gather(*(keep_busy(server, supply, end, done) for _ in range(CLIENTS)))
            await asyncio.sleep(2)
            samples.append(sample(server, postgres))
            row = (period, done["answers"], *astuple(samples[-1]))
            print(f"| {' | '.join(map(str, row))} |", flush=True)
    print(", ".join(f"{count} {name}" for name, count in done.items()))
    warm, last = samples[WARMING_PERIODS - 1], samples[-1]
    return (
        not done["faults"]
        and last.megabytes <= warm.megabytes * MOST_GROWTH
        and last.files <= warm.files + SPARE_CONNECTIONS
        and last.threads <= warm.threads + CLIENTS
        and last.connections <= warm.connections + SPARE_CONNECTIONS
    )


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--seconds", type=float, default=600)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as scratch, postgres_server.running() as postgres:
        sys.exit(0 if asyncio.run(soak(given, Path(scratch), postgres)) else 1)
