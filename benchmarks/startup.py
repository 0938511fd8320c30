"""`querent sql` from start to answer, against Python importing Vanna's agent, taken in turns."""

import statistics
import subprocess
import time

from common import parser

ROUNDS = 15


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--python", required=True, help="an interpreter that has vanna 2.0.2")
    given = options.parse_args()
    database = str(given.shared / "data/chinook/chinook.sqlite")
    querent = [str(given.querent), "sql", "--db", database, "SELECT COUNT(*) FROM Customer"]
    vanna = [given.python, "-c", "from vanna import Agent"]
    # The first round fills the file cache, and is dropped.
    rounds = [(seconds(querent), seconds(vanna)) for _ in range(ROUNDS + 1)][1:]
    ours, theirs = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"querent sql takes {ours / theirs:.3f} of the time of importing Vanna's agent")
