"""The scripted model and the HTTP client of load.py. They share its cores, so they do little."""

import asyncio
import json
import re
from typing import Any, cast

from load_questions import Case

HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"
LAST_CHUNK = b"\r\n0\r\n\r\n"
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
# Where each server puts the question: as a message's first line, or in a request for a summary.
QUESTION = re.compile(r'(?:Explain this result\.\n\nQuestion: ")?([^"\n]*)')


def is_whole(message: bytearray) -> bool:
    end = message.find(b"\r\n\r\n")
    if length := LENGTH.search(message, 0, max(end, 0)):
        return len(message) >= end + 4 + int(length[1])
    return message.endswith(LAST_CHUNK)


class Model:
    """Gives each question its SQL, and then a sentence on its rows, in OpenAI's streamed form."""

    def __init__(self, cases: list[Case]) -> None:
        self.cases = {case.question: case for case in cases}
        self.calls = 0
        # No reply is sent until this many calls are waiting.
        self.quorum = 0
        self.held: list[tuple[asyncio.Transport, bytes]] = []

    def serve(self, transport: asyncio.Transport, request: Any) -> None:
        self.calls += 1
        self.held.append((transport, self.reply(request)))
        if len(self.held) >= self.quorum:
            self.release()

    def release(self) -> None:
        for transport, reply in self.held:
            transport.write(reply)
        self.held, self.quorum = [], 0

    def reply(self, request: Any) -> bytes:
        messages = request["messages"]
        asked = (QUESTION.match(it["content"]) for it in reversed(messages) if it["role"] == "user")
        case = next(self.cases[it[1]] for it in asked if it and it[1] in self.cases)
        tools = [tool["function"]["name"] for tool in request.get("tools", [])]
        delta: dict[str, Any] = {"role": "assistant", "content": case.sql}
        if messages[-1]["role"] == "tool" or messages[-1]["content"].startswith("Explain this"):
            delta["content"] = case.summary()
        elif "run_sql" in tools:
            call = {"name": "run_sql", "arguments": json.dumps({"sql": case.sql})}
            calls = [{"index": 0, "id": "call1", "type": "function", "function": call}]
            delta = {"role": "assistant", "tool_calls": calls}
        ending = "tool_calls" if "tool_calls" in delta else "stop"
        chunk = {
            "id": "reply",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "delta": delta, "finish_reason": ending}],
            "usage": {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050},
        }
        body = f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()
        return b"%b%x\r\n%b%b" % (HEAD, len(body), body, LAST_CHUNK)


class Wire(asyncio.Protocol):
    """Gathers one HTTP message at a time from a connection that is kept alive."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport, self.buffer = cast(asyncio.Transport, transport), bytearray()

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        if is_whole(self.buffer):
            message, self.buffer = bytes(self.buffer), bytearray()
            self.received(message)

    def received(self, message: bytes) -> None:
        raise NotImplementedError


class ModelWire(Wire):
    def __init__(self, model: Model) -> None:
        self.model = model

    def received(self, message: bytes) -> None:
        self.model.serve(self.transport, json.loads(message.partition(b"\r\n\r\n")[2]))


class Client(Wire):
    reply: asyncio.Future[bytes] | None = None

    async def post(self, port: int, path: str, content: Any) -> bytes:
        """The whole response, or as much as came before the connection was lost."""
        if self.transport.is_closing():
            return b""
        body = json.dumps(content)
        self.reply = asyncio.get_running_loop().create_future()
        self.transport.write(
            f"POST {path} HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\naccept: text/event-stream\r\n"
            f"content-type: application/json\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()
        )
        return await self.reply

    def received(self, message: bytes) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_result(message)

    def connection_lost(self, exc: Exception | None) -> None:
        self.received(bytes(self.buffer))


def events(response: bytes) -> list[Any]:
    """Those of a stream that came whole, with status 200."""
    if not (response.startswith(b"HTTP/1.1 200") and response.endswith(LAST_CHUNK)):
        return []
    # Chunks alternate with their sizes, and neither server puts a carriage return in one.
    body = b"".join(response.partition(b"\r\n\r\n")[2].split(b"\r\n")[1::2])
    return [json.loads(line[6:]) for line in body.split(b"\n") if line.startswith(b"data: {")]
