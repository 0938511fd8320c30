import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./scripts/chromium.js";

export default defineConfig({
  testDir: "e2e",
  workers: 1,
  reporter: "list",
  forbidOnly: Boolean(process.env.CI),
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    actionTimeout: 20_000,
    viewport: { width: 1280, height: 860 },
    locale: "en-US",
    timezoneId: "America/New_York",
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: chromiumPath() },
  },
});
