export interface ServerEvent {
  id?: string;
  data: string;
}

/** Reads server-sent events. `EventSource` cannot POST, nor resume a stream that a POST began. */
export async function* readEvents(body: ReadableStream<Uint8Array>): AsyncGenerator<ServerEvent> {
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  let unfinished = "";
  let id: string | undefined;
  let data: string[] = [];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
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
