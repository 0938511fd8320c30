"""What the checker flags and mends in drafts that others wrote. No model runs."""

from common import Setup, setup

DRAFT_FILES = ["data/spider/gpt4-drafts.json", "data/spider/vanna-drafts-120.json"]


def score_drafts(bench: Setup, name: str) -> None:
    databases = bench.shared / "data/spider/databases"
    report = bench.call("eval", bench.shared / name, "--databases", databases, "--repairs", "0")
    drafts = report["summary"]["drafts"]
    print(name)
    print(f"  silent misses flagged: {drafts['silent_misses_flagged']}/{drafts['silent_misses']}")
    print(f"  right drafts flagged: {drafts['right_flagged']}/{drafts['right']}")
    print(f"  right after mending: {report['summary']['correct']}, spoiled: {drafts['spoiled']}")
    print(f"  median guard, bind and check: {drafts['median_check_ms']} ms")


def score_cases(bench: Setup) -> None:
    database = bench.shared / "data/chinook/chinook.sqlite"
    cases = bench.load("cases/checks-chinook.json")
    missed, flagged = [], []
    for case in cases:
        arguments = ["--db", str(database), "--question", case["question"]]
        findings = bench.call("check", "-", *arguments, stdin=case["sql"])["findings"]
        codes = {finding["code"] for finding in findings}
        alarms = {finding["code"] for finding in findings if finding["severity"] != "note"}
        if case["expect"] == "clean" and alarms:
            flagged.append(f"{case['id']} {sorted(alarms)}")
        elif case["expect"] != "clean" and case["expect"] not in codes:
            missed.append(f"{case['id']} {case['expect']}")
    right = sum(case["expect"] == "clean" for case in cases)
    wrong = len(cases) - right
    print("cases/checks-chinook.json")
    print(f"  wrong queries that got their code: {wrong - len(missed)}/{wrong}", *missed)
    print(f"  right queries flagged: {len(flagged)}/{right}", *flagged)


if __name__ == "__main__":
    benchmark = setup(__doc__)
    for draft_file in DRAFT_FILES:
        score_drafts(benchmark, draft_file)
    score_cases(benchmark)
