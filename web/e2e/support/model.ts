import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** In a reply: it waits there for `release`. */
export const HOLD = "<hold>";

export const sql = (query: string) => `\`\`\`sql\n${query}\n\`\`\``;

const CALL = "<call>";

/** A reply that calls a tool. */
export const calling = (name: string, input: object) =>
  CALL + JSON.stringify({ name, arguments: JSON.stringify(input) });

/** A loopback server that speaks OpenAI's protocol. */
export class ScriptedModel {
  url = "";
  /** The last message of each request so far. */
  readonly prompts: string[] = [];
  private replies = [""];
  private readonly held = new Set<() => void>();
  private readonly server = createServer((request, response) => {
    void json(request).then((body) => {
      this.prompts.push(
        (body as { messages: { content: string }[] }).messages.at(-1)?.content ?? "",
      );
      this.reply(
        (this.replies.length > 1 ? this.replies.shift() : this.replies[0]) ?? "",
        response,
      );
    });
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** The next replies, in turn: as a rule a query, then its summary. The last is repeated. */
  say(...replies: string[]) {
    this.replies = replies;
  }

  /** The replies that are held, and whose client is still there. */
  get waiting() {
    return this.held.size;
  }

  release() {
    this.held.forEach((finish) => finish());
  }

  private reply(text: string, response: ServerResponse) {
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const [start, rest] = text.split(HOLD);
    const finish = () => {
      this.held.delete(finish);
      send({
        choices: [{ delta: { content: rest ?? "" }, finish_reason: "stop" }],
        usage: { prompt_tokens: 100, completion_tokens: 10 },
      });
      response.end("data: [DONE]\n\n");
    };
    response.writeHead(200, { "content-type": "text/event-stream" });
    const delta = text.startsWith(CALL)
      ? {
          tool_calls: [
            {
              index: 0,
              id: "call",
              type: "function",
              function: JSON.parse(text.slice(CALL.length)) as object,
            },
          ],
        }
      : { content: start };
    send({ choices: [{ delta }] });
    if (rest === undefined) return finish();
    this.held.add(finish);
    response.on("close", () => this.held.delete(finish));
  }
}
