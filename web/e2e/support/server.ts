import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BINARY = resolve(
  process.env.QUERENT_BIN ?? join(import.meta.dirname, "../../../target/debug/querent"),
);

export const PASSWORD = "correct horse battery staple";

/** The real binary, with a home and a port of its own. */
export class Server {
  url = "";
  log = "";
  readonly home = mkdtempSync(join(tmpdir(), "querent-web-"));
  private child?: ChildProcess;
  private readonly env: NodeJS.ProcessEnv;

  /** Tests share a cache, so that the demo is built once. */
  constructor(modelUrl: string, cache: string) {
    this.env = {
      HOME: this.home,
      QUERENT_HOME: join(this.home, "state"),
      QUERENT_CACHE: cache,
      QUERENT_MODEL: "openai:scripted",
      QUERENT_BASE_URL: modelUrl,
      QUERENT_EMBEDDING_MODEL: "none",
      QUERENT_EFFORT: "balanced",
    };
  }

  /** Runs a command on the same home, and gives its output. */
  run(args: string[], input = ""): string {
    return execFileSync(BINARY, args, {
      env: this.env,
      cwd: this.home,
      input,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** The first is an admin. */
  addUser(name: string, ...args: string[]) {
    this.run(["user", "add", name, ...args], `${PASSWORD}\n`);
  }

  /** After a `stop`, it comes back at the same address. */
  async start(args: string[] = []) {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const child = spawn(BINARY, ["serve", "--listen", listen, ...args], {
      env: this.env,
      cwd: this.home,
    });
    this.child = child;
    child.stderr.on("data", (chunk) => (this.log += String(chunk)));
    await once(child, "spawn");
    for await (const line of createInterface(child.stdout)) {
      if (!line.startsWith("Listening on ")) continue;
      this.url = line.slice("Listening on ".length).trim();
      return;
    }
    throw new Error(`The server did not start:\n${this.log}`);
  }

  async stop() {
    if (this.child?.kill("SIGKILL")) await once(this.child, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.home, { recursive: true, force: true });
  }
}
