"""How often the checker doubts right queries on PostgreSQL. Each gold query stands in as the draft."""

import json
import tempfile
from pathlib import Path

import defog
from common import setup

if __name__ == "__main__":
    bench = setup(__doc__)
    cases = [{**case, "draft": case["query"]} for case in bench.load("data/defog/questions.json")]
    with defog.served(bench) as source, tempfile.TemporaryDirectory() as folder:
        questions = Path(folder, "questions.json")
        questions.write_text(json.dumps(cases), encoding="utf-8")
        report = bench.call("eval", questions, "--db", source, "--repairs", "0", "--cache", folder)

    drafts = report["summary"]["drafts"]
    print("data/defog/questions.json")
    print(f"  gold queries that ran: {drafts['right']}/{len(cases)}")
    print(f"  flagged: {drafts['right_flagged']}, spoiled by a mend: {drafts['spoiled']}")
    for case in report["cases"]:
        for finding in case["draft"]["findings"]:
            if finding["severity"] != "note":
                print(f"    {case['id']} {finding['code']}: {finding['message']}")
