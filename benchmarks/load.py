"""`querent serve` against Vanna 2.0.2's server, with a model that replies at once. Linux only.

Both get the same distinct questions on Chinook, over SSE, and call the model twice for each.
Querent puts the schema and the question's stored values in a prompt, guards, checks and runs the
SQL, checks the summary's figures, and has the turn on the disk before it answers. Vanna runs the
SQL that the model passes to its tool, writes the rows to a CSV file, and keeps the conversation in
memory. Then Querent alone holds many streams open at once.
"""

import asyncio
import os
import resource
import socket
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from common import parser
from load_questions import Case, cases
from load_wire import Client, Model, ModelWire, events

HOST = "127.0.0.1"
CLIENTS = 32
# The servers take turns, so that a change in the machine's load falls on both.
ROUNDS = 3
STREAMS = 500
MOST_MEGABYTES = 300
PATIENCE_SECONDS = 120


def querent_is_right(case: Case, stream: list[Any]) -> bool:
    answer = stream[-1].get("answer", {}) if stream else {}
    return (answer.get("status"), answer.get("rows")) == ("answered", case.rows)


def vanna_is_right(case: Case, stream: list[Any]) -> bool:
    parts = {event["rich"]["type"]: event["rich"]["data"] for event in stream if "rich" in event}
    rows = [list(row.values()) for row in parts.get("dataframe", {}).get("data", [])]
    return (rows, parts.get("text", {}).get("content")) == (case.rows, case.summary())


@dataclass
class Run:
    seconds: float
    cpu_seconds: float
    waits: list[float]


@dataclass
class Server:
    name: str
    process: subprocess.Popen[bytes]
    port: int
    path: str
    question_field: str
    is_right: Callable[[Case, list[Any]], bool]
    model: Model
    asked: int = 0
    calls: int = 0
    wrong: list[tuple[Case, bytes]] = field(default_factory=list)

    async def connect(self) -> Client:
        loop = asyncio.get_running_loop()
        while True:
            try:
                return (await loop.create_connection(Client, HOST, self.port))[1]
            except ConnectionRefusedError:
                if self.process.poll() is not None:
                    sys.exit(f"{self.name} has stopped")
                await asyncio.sleep(0.1)

    async def ask(self, batch: list[Case], clients: int) -> Run:
        """Each client asks the next question when it has its answer. Replies are read afterwards."""
        connections = [await self.connect() for _ in range(clients)]
        waiting, replies, waits = iter(batch), [], []

        async def keep_asking(client: Client) -> None:
            for case in waiting:
                sent, content = time.perf_counter(), {self.question_field: case.question}
                replies.append((case, await client.post(self.port, self.path, content)))
                waits.append(time.perf_counter() - sent)
            client.transport.close()

        started, cpu, calls = time.perf_counter(), self.cpu_seconds(), self.model.calls
        await asyncio.gather(*map(keep_asking, connections))
        run = Run(time.perf_counter() - started, self.cpu_seconds() - cpu, waits)
        self.asked += len(batch)
        self.calls += self.model.calls - calls
        self.wrong += [it for it in replies if not self.is_right(it[0], events(it[1]))]
        return run

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def running(command: list[Any], folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    with (folder / "log").open("ab") as log:
        environment = {"HOME": str(folder)}
        arguments = [str(it) for it in command]
        process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        yield process
    finally:
        if process.poll() is not None:
            print((folder / "log").read_text()[-2000:], file=sys.stderr)
        process.kill()
        process.wait()


async def race(servers: list[Server], supply: Iterator[Case], each_round: int) -> None:
    async def in_turns(count: int, clients: int, rounds: int) -> list[list[Run]]:
        batches = [list(islice(supply, count)) for _ in range(rounds)]
        runs = [await server.ask(batch, clients) for batch in batches for server in servers]
        return [runs[at :: len(servers)] for at in range(len(servers))]

    await in_turns(CLIENTS, 1, rounds=1)
    alone = await in_turns(each_round // 10 + 1, 1, ROUNDS)
    peaks_alone = [server.peak_megabytes() for server in servers]
    together = await in_turns(each_round, CLIENTS, ROUNDS)
    print(f"| | Answers a second, {CLIENTS} clients | CPU ms each | Median ms, one client |")
    print("| --- | --- | --- | --- |")
    figures = []
    for server, single, runs in zip(servers, alone, together, strict=True):
        rate = each_round * ROUNDS / sum(run.seconds for run in runs)
        cpu = 1000 * sum(run.cpu_seconds for run in runs) / (each_round * ROUNDS)
        wait = 1000 * statistics.median(wait for run in single for wait in run.waits)
        print(f"| {server.name} | {rate:.0f} | {cpu:.1f} | {wait:.1f} |")
        figures.append((rate, cpu, wait))
    ratios = " | ".join(f"{ours / theirs:.2f}" for ours, theirs in zip(*figures, strict=True))
    print(f"| Ratio | {ratios} |")
    for server, peak_alone in zip(servers, peaks_alone, strict=True):
        print(
            f"{server.name}: {server.asked - len(server.wrong)} of {server.asked} right, "
            f"{server.calls / server.asked:.2f} model calls each, "
            f"peak memory {peak_alone:.0f} MB with one client, "
            f"{server.peak_megabytes():.0f} MB with {CLIENTS}"
        )


async def hold_streams(querent: Server, supply: Iterator[Case]) -> bool:
    """The model replies only once every stream has called it."""
    wrong_before, querent.model.quorum = len(querent.wrong), STREAMS
    asking = asyncio.ensure_future(querent.ask(list(islice(supply, STREAMS)), STREAMS))
    await asyncio.wait([asking], timeout=PATIENCE_SECONDS / 2)
    at_once = len(querent.model.held) if querent.model.quorum else STREAMS
    querent.model.release()
    await asking
    errors, peak = len(querent.wrong) - wrong_before, querent.peak_megabytes()
    print(f"Querent with {at_once} streams at once: {errors} errors, peak memory {peak:.0f} MB")
    return at_once == STREAMS and peak < MOST_MEGABYTES


async def measure(given: Any, folder: Path) -> bool:
    database = (given.shared / "data/chinook/chinook.sqlite").resolve()
    every = cases(database)
    if CLIENTS + ROUNDS * (given.round + given.round // 10 + 1) + STREAMS > len(every):
        sys.exit(f"There are only {len(every)} questions. Give a lower --round")
    model, supply, loop = Model(every), iter(every), asyncio.get_running_loop()
    listener = await loop.create_server(lambda: ModelWire(model), HOST, 0, backlog=2 * STREAMS)
    url = f"http://{HOST}:{listener.sockets[0].getsockname()[1]}/v1"

    with ExitStack() as stack:
        port = free_port()
        command = [given.querent.resolve(), "serve", "--db", database, "--listen", port]
        command += ["--model", "openai:scripted", "--base-url", url, "--home", folder / "home"]
        process = stack.enter_context(running(command, folder))
        ours = Server("Querent", process, port, "/api/v1/ask", "question", querent_is_right, model)
        await ours.connect()

        port, script = free_port(), Path(__file__).resolve().with_name("load_vanna.py")
        command = [given.python.absolute(), script, database, url, port]
        process = stack.enter_context(running(command, folder))
        path = "/api/vanna/v2/chat_sse"
        theirs = Server("Vanna", process, port, path, "message", vanna_is_right, model)

        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        await asyncio.wait_for(race([ours, theirs], supply, given.round), 2 * PATIENCE_SECONDS)
        has_held = await asyncio.wait_for(hold_streams(ours, supply), PATIENCE_SECONDS)

    with closing(sqlite3.connect(folder / "home/store.sqlite")) as store:
        saved = store.execute("SELECT COUNT(DISTINCT question) FROM turns WHERE answer IS NOT NULL")
        (count,) = saved.fetchone()
    print(f"After kill -9, Querent's store has {count} of the {ours.asked} answers")
    for case, reply in ours.wrong[:3] + theirs.wrong[:3]:
        print(f"Wrong: {case.question}\n{reply[-1500:].decode(errors='replace')}", file=sys.stderr)
    return has_held and count == ours.asked and not ours.wrong and not theirs.wrong


if __name__ == "__main__":
    options = parser(__doc__)
    python_help = "an interpreter that has vanna[fastapi,openai] 2.0.2"
    options.add_argument("--python", type=Path, required=True, help=python_help)
    options.add_argument("--round", type=int, default=380, help="the questions in one round")
    given = options.parse_args()
    # Beside the binary, since /tmp may be in memory, where waiting for the disk costs nothing.
    with tempfile.TemporaryDirectory(dir=given.querent.parent) as scratch:
        sys.exit(0 if asyncio.run(measure(given, Path(scratch).resolve())) else 1)
