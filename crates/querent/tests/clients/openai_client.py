"""OpenAI's own client against a server. Arguments: its URL, and a key."""

import sys

import openai

QUESTION = {"role": "user", "content": "Which customers are in Brazil?"}

url, key = sys.argv[1:]
# Strict, so that a reply that departs from OpenAI's types is an error.
client = openai.OpenAI(
    base_url=f"{url}/v1", api_key=key, max_retries=0, _strict_response_validation=True
)


def counts(usage):
    cached = usage.prompt_tokens_details.cached_tokens
    return usage.prompt_tokens, cached, usage.completion_tokens, usage.total_tokens


def raised(kind, call):
    try:
        call()
    except kind as error:
        return error
    raise AssertionError(f"no {kind.__name__}")


def chat(*messages, **more):
    return client.chat.completions.create(model="shop", messages=messages, **more)


assert [model.id for model in client.models.list()] == ["shop"]
assert client.models.retrieve("shop").object == "model"

# The first draft fails, so this takes two calls.
whole = chat(QUESTION, temperature=0.7, max_completion_tokens=5)
reply = whole.choices[0].message
assert (whole.model, whole.choices[0].finish_reason) == ("shop", "stop")
assert counts(whole.usage) == (200, 40, 20, 220), whole.usage
assert "That draft failed" in reply.content.split("</think>")[0], reply.content
assert "| Ana |\n| Rui |" in reply.content, reply.content

follow_up = {
    "role": "user",
    "content": [{"type": "text", "text": "How many of those?"}],
}
chunks = list(
    chat(
        QUESTION, reply, follow_up, stream=True, stream_options={"include_usage": True}
    )
)
*chunks, last = chunks
assert last.choices == [] and counts(last.usage) == (100, 0, 10, 110), last
assert chunks[0].choices[0].delta.role == "assistant"
assert [chunk.choices[0].finish_reason for chunk in chunks[-2:]] == [None, "stop"]
assert all(chunk.id == last.id and chunk.usage is None for chunk in chunks)
assert "| 2 |" in "".join(chunk.choices[0].delta.content or "" for chunk in chunks)

with client.chat.completions.stream(model="gpt-4o", messages=[QUESTION]) as stream:
    gathered = stream.get_final_completion()
assert gathered.model == "shop" and gathered.usage is None
assert gathered.choices[0].message.content.startswith("<think>\n")

text = client.completions.create(model="shop", prompt=[QUESTION["content"]])
assert "| Rui |" in text.choices[0].text and counts(text.usage) == (100, 0, 10, 110)
# The client's type for these chunks forbids the null `finish_reason` that OpenAI sends too.
lenient = openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)
pieces = lenient.completions.create(
    model="shop", prompt=QUESTION["content"], stream=True
)
assert "| Rui |" in "".join(piece.choices[0].text for piece in pieces)

error = raised(openai.NotFoundError, lambda: client.models.retrieve("gpt-4o"))
assert (error.code, error.param) == ("model_not_found", "model")
error = raised(openai.BadRequestError, lambda: chat(QUESTION, n=2))
assert (error.code, error.param) == ("unsupported_parameter", "n")
error = raised(openai.BadRequestError, lambda: chat(stream=True))
assert (error.type, error.param) == ("invalid_request_error", "messages")

# From here on the model fails.
assert raised(openai.InternalServerError, lambda: chat(QUESTION)).code == "model_failed"
broken = chat(QUESTION, stream=True)
assert raised(openai.APIError, lambda: list(broken)).code == "model_failed"
