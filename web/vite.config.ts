import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    target: "es2023",
    license: { fileName: "licenses.txt" },
    reportCompressedSize: false,
    modulePreload: { polyfill: false },
  },
  server: { proxy: { "/api": process.env.QUERENT_URL ?? "http://127.0.0.1:8484" } },
  test: { include: ["src/**/*.test.ts"], fileParallelism: false },
});
