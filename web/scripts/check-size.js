// Fails if the scripts that index.html loads are too large.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const LIMIT_BYTES = 300_000;

const read = (path) => readFileSync(new URL(`../dist${path}`, import.meta.url));
const scripts = String(read("/index.html")).match(/\/assets\/[^"]+\.js/g) ?? [];
const bytes = scripts.reduce((sum, path) => sum + gzipSync(read(path)).length, 0);

console.log(
  `The first page's scripts: ${Math.round(bytes / 1000)} kB gzipped, of ${LIMIT_BYTES / 1000} allowed`,
);
process.exitCode = bytes > 0 && bytes < LIMIT_BYTES ? 0 : 1;
