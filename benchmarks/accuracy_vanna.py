"""Vanna 2.0.2's legacy `generate_sql` on Querent's own runtime. accuracy.py runs it.

Arguments: PLAIN_CHAT MODEL PREFIX_FOLDER. Each line of standard input is {database, question}, and
gets a line {sql, ms}. The prompt and the extraction of the SQL are Vanna's own code.
"""

# Vanna is installed apart from the type checker.
# mypy: ignore-errors

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import cache
from pathlib import Path

from vanna.legacy.base import VannaBase


@cache
def ddl_of(database):
    uri = f"{Path(database).resolve().as_uri()}?mode=ro"
    listing = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        return [sql for (sql,) in connection.execute(listing)]


class Untrained(VannaBase):
    """It retrieves all of a database's DDL, and has no examples or documents."""

    def __init__(self, runtime):
        super().__init__({"dialect": "SQLite"})
        self.runtime, self.ddl, self.warm_up_ms = runtime, [], 0.0

    def submit_prompt(self, prompt, **_):
        print(json.dumps(prompt), file=self.runtime.stdin, flush=True)
        line = self.runtime.stdout.readline()
        if not line:
            sys.exit("plain_chat has stopped")
        reply = json.loads(line)
        self.warm_up_ms = reply["warm_up_ms"]
        return reply["text"]

    def system_message(self, message):
        return {"role": "system", "content": message}

    def user_message(self, message):
        return {"role": "user", "content": message}

    def assistant_message(self, message):
        return {"role": "assistant", "content": message}

    def get_related_ddl(self, question, **_):
        return list(self.ddl)

    def log(self, message, title="Info"):
        """Standard output is for the replies."""

    def nothing(self, *_, **__):
        return []

    get_similar_question_sql = get_related_documentation = get_training_data = nothing
    add_question_sql = add_ddl = add_documentation = remove_training_data = nothing
    generate_embedding = nothing


if __name__ == "__main__":
    pipe = subprocess.PIPE
    with subprocess.Popen(sys.argv[1:], stdin=pipe, stdout=pipe, encoding="utf-8") as runtime:
        vanna = Untrained(runtime)
        for line in sys.stdin:
            case = json.loads(line)
            vanna.ddl = ddl_of(case["database"])
            started = time.perf_counter()
            sql = vanna.generate_sql(case["question"])
            ms = 1000 * (time.perf_counter() - started) - vanna.warm_up_ms
            print(json.dumps({"sql": sql, "ms": ms}), flush=True)
