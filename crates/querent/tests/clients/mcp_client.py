"""Drives Querent with the official MCP client.

mcp_client.py URL tools QUERENT HOME MODEL_OPTION...
mcp_client.py URL users QUERENT HOME FIRST_KEY SECOND_KEY
"""

import asyncio
import json
import sys

from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth

URL, SCENE, QUERENT, HOME, *REST = sys.argv[1:]
QUESTION = "How many customers are in Brazil?"
FAN_OUT = (
    "SELECT SUM(a.total) FROM invoice a JOIN customer c ON c.id = a.customer_id"
    " JOIN invoice b ON b.customer_id = c.id"
)


def command(*arguments, **variables):
    variables |= {"HOME": HOME, "HF_HUB_OFFLINE": "1", "QUERENT_MODEL_SUMMARY": "off"}
    return StdioServerParameters(
        command=QUERENT, args=["mcp", *arguments], env=variables, cwd=HOME
    )


async def caller(client):
    """Checks the list of tools, and gives a way to call them that checks each result."""
    tools = {it.name: it for it in (await client.list_tools()).tools}
    assert list(tools) == ["ask", "search_schema", "run_sql", "check_sql", "history"]
    for tool in tools.values():
        hints = tool.annotations
        assert hints.read_only_hint is True and hints.destructive_hint is False, (
            tool.name
        )
        for schema in (tool.input_schema, tool.output_schema):
            assert schema["type"] == "object" and "$ref" not in json.dumps(schema), (
                tool.name
            )

    async def call(name, fails=False, progress=None, **arguments):
        Draft202012Validator(tools[name].input_schema).validate(arguments)
        result = await client.call_tool(name, arguments, progress_callback=progress)
        assert result.is_error == fails, result
        found, schema = result.structured_content, tools[name].output_schema
        if found is not None:
            Draft202012Validator.check_schema(schema)
            Draft202012Validator(schema).validate(found)
            assert set(found) <= set(schema["properties"]), found
        return found, result.content[0].text

    return call


async def without_a_model(call):
    overview, text = await call("search_schema")
    assert [it["name"] for it in overview["sources"]] == ["shop"], overview
    assert (overview["dialect"], overview["table_names"]) == (
        "sqlite",
        ["customer", "invoice"],
    )
    assert "(customer_id) REFERENCES customer (id)" in text and '"France"' in text, text

    found, text = await call("search_schema", words="customers in brazil", limit=1)
    [table] = found["tables"]
    assert (table["name"], table["primary_key"]) == ("customer", ["id"]), found
    assert (table["columns"][2]["name"], table["columns"][2]["type"]) == (
        "country",
        "TEXT",
    )
    assert (
        found["values"][0]["value"] == "Brazil"
        and 'customer.country holds "Brazil"' in text
    )

    ran, text = await call("run_sql", sql=FAN_OUT, source="shop")
    assert ran["rows"] == [[36.0]] and "error [fan-out]" in text, text
    assert ("fan-out", False) in [
        (it["code"], it["fixed"]) for it in ran["findings"]
    ], ran

    refused, text = await call("run_sql", fails=True, sql="DELETE FROM customer")
    assert refused["status"] == "refused" and text.startswith("refused: "), text
    failed, text = await call("run_sql", fails=True, sql="SELECT nme FROM customer")
    assert failed["status"] == "failed" and "unknown-column" in text, text
    _, text = await call("run_sql", fails=True, sql="SELECT 1", source="other")
    assert text.startswith("unknown_source") and "may be `shop`" in text, text

    sql = "SELECT COUNT(*) FROM customer WHERE country = 'brazil'"
    report, text = await call("check_sql", sql=sql, question=QUESTION)
    assert (
        report["fixed_sql"] == sql.replace("brazil", "Brazil")
        and report["fixed_sql"] in text
    )
    report, _ = await call("check_sql", sql="DROP TABLE customer")
    assert not report["allowed"]
    await call("history")


async def with_a_model(call):
    steps = []

    async def note(progress, _total, message):
        steps.append((progress, message))

    answer, text = await call("ask", progress=note, question=QUESTION)
    assert answer["rows"] == [[2]] and answer["sql"] in text, answer
    conversation = answer["conversation"]
    await call("ask", question="And how many invoices?", conversation=conversation)
    assert "Writing the query" in [it[1] for it in steps], steps
    assert len({it[0] for it in steps}) == len(steps), steps

    listed, text = await call("history", limit=1)
    assert [it["id"] for it in listed["conversations"]] == [
        conversation
    ] and QUESTION in text
    past, text = await call("history", conversation=conversation)
    assert [it["question"] for it in past["turns"]] == [
        QUESTION,
        "And how many invoices?",
    ]
    assert (
        past["turns"][0]["answer"]["sql"] == answer["sql"] and answer["summary"] in text
    )
    past, _ = await call("history", conversation=conversation, limit=1)
    assert past["turns"][0]["question"] != QUESTION and past["omitted"], past


async def tools():
    for server, mode in [
        (command("--db", "shop.sqlite", *REST), "auto"),
        (f"{URL}/mcp", "auto"),
        (f"{URL}/mcp", "legacy"),
        (command("--server", URL), "legacy"),
    ]:
        async with Client(server, mode=mode) as client:
            call = await caller(client)
            await without_a_model(call)
            await with_a_model(call)

    async with Client(command("--db", "shop.sqlite")) as client:
        call = await caller(client)
        await without_a_model(call)
        _, text = await call("ask", fails=True, question=QUESTION)
        assert "HF_HUB_OFFLINE" in text and "need no model" in text, text


async def users():
    first, second = REST
    async with Client(f"{URL}/mcp", auth=BearerAuth(first)) as client:
        call = await caller(client)
        conversation = (await call("ask", question=QUESTION))[0]["conversation"]

    async with Client(command("--server", URL, QUERENT_SERVER_KEY=first)) as client:
        listed, _ = await (await caller(client))("history")
        assert [it["id"] for it in listed["conversations"]] == [conversation], listed

    async with Client(f"{URL}/mcp", auth=BearerAuth(second)) as client:
        call = await caller(client)
        assert (await call("history"))[0] == {"conversations": []}
        _, text = await call("history", fails=True, conversation=conversation)
        assert text.startswith("unknown_conversation"), text

    for key, cause in [("", "needs a key"), (first + "0", "refuses the key")]:
        async with Client(command("--server", URL, QUERENT_SERVER_KEY=key)) as client:
            _, text = await (await caller(client))(
                "run_sql", fails=True, sql="SELECT 1"
            )
            assert (
                cause in text and "QUERENT_SERVER_KEY" in text and first not in text
            ), text


asyncio.run({"tools": tools, "users": users}[SCENE]())
