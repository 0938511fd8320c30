export interface ServerEvent {
  id?: string;
  data: string;
}

/** The server sends a comment every 15 seconds. A connection can die with no error, as in sleep. */
const MOST_SILENCE = 45_000;

/** Reads server-sent events. `EventSource` cannot POST, nor resume a stream that a POST began. */
export async function* readEvents(body: ReadableStream<Uint8Array>): AsyncGenerator<ServerEvent> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let unfinished = "";
  let id: string | undefined;
  let data: string[] = [];
  const read = () => {
    const timer = setTimeout(() => void reader.cancel(), MOST_SILENCE);
    return reader.read().finally(() => clearTimeout(timer));
  };
  for (let chunk = await read(); !chunk.done; chunk = await read()) {
    const lines = decoder.decode(chunk.value, { stream: true }).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    for (const line of lines.map((it) => (it.endsWith("\r") ? it.slice(0, -1) : it))) {
      if (line.startsWith("data:")) data.push(line.slice(line[5] === " " ? 6 : 5));
      else if (line.startsWith("id:")) id = line.slice(3).trim();
      else if (line === "") {
        if (data.length > 0) yield { id, data: data.join("\n") };
        [id, data] = [undefined, []];
      }
    }
  }
}
