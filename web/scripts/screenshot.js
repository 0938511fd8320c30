// Asks a running server that has no users a question, and saves a picture of its answer.
// Usage: npm run screenshot -- [URL] [QUESTION] [FILE]
import { chromium } from "@playwright/test";
import { fileURLToPath } from "node:url";
import { chromiumPath } from "./chromium.js";

const [
  url = "http://127.0.0.1:8484",
  question = "Which 8 countries have the most customers?",
  path = fileURLToPath(new URL("../../docs/images/answer.png", import.meta.url)),
] = process.argv.slice(2);

const browser = await chromium.launch({ executablePath: chromiumPath() });
try {
  const page = await browser.newPage({
    viewport: { width: 1200, height: 760 },
    deviceScaleFactor: 2,
    locale: "en-US",
    reducedMotion: "reduce",
  });
  await page.goto(url);
  const field = page.getByRole("textbox", { name: "Question" });
  await field.fill(question);
  await field.press("Enter");
  await page.getByRole("article").waitFor();
  // The embedded model may have to be downloaded first.
  await page.getByRole("button", { name: "Ask", exact: true }).waitFor({ timeout: 1_800_000 });
  console.log(await page.getByRole("article").innerText());
  await page.getByRole("tablist").waitFor({ timeout: 1000 });
  await page.getByRole("status", { name: "Loading" }).waitFor({ state: "detached" });
  await field.blur();
  await page.waitForTimeout(1000);
  await page.screenshot({ path });
  console.log(`Saved ${path}`);
} finally {
  await browser.close();
}
