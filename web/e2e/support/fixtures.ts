import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { join } from "node:path";
import { ScriptedModel } from "./model";
import { PASSWORD, Server } from "./server";

export { calling, HOLD, sql } from "./model";
export { expect, PASSWORD };

interface Fixtures {
  /** What follows `querent serve`. */
  serve: string;
  /** Accounts to make first, separated by spaces. The first is an admin. */
  users: string;
  model: ScriptedModel;
  server: Server;
  /** The browser logs each failed request. A test that causes one adds its pattern here. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  serve: ["--db demo", { option: true }],
  users: ["", { option: true }],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from here.
  model: async ({}, use) => {
    const model = new ScriptedModel();
    await model.start();
    await use(model);
    model.stop();
  },
  server: async ({ model, serve, users }, use, info) => {
    const server = new Server(model.url, join(info.project.outputDir, "cache"));
    const words = (text: string) => text.split(" ").filter(Boolean);
    try {
      words(users).forEach((name) => server.addUser(name));
      await server.start(words(serve));
      await use(server);
      if (info.status !== info.expectedStatus)
        await info.attach("server log", { body: server.log });
    } finally {
      await server.remove();
    }
  },
  baseURL: ({ server }, use) => use(server.url),
  expectedErrors: [
    async ({ page, server }, use) => {
      const errors: string[] = [];
      const expected: RegExp[] = [];
      page.on(
        "console",
        (it) => it.type() === "error" && errors.push(`${it.text()} ${it.location().url}`),
      );
      page.on("pageerror", (it) => errors.push(String(it.stack)));
      page.on(
        "request",
        (it) => it.url().includes(server.url) || errors.push(`A request to ${it.url()}`),
      );
      await use(expected);
      expect(errors.filter((error) => !expected.some((it) => it.test(error)))).toEqual([]);
    },
    { auto: true },
  ],
});

export async function signIn(page: Page, name: string) {
  await page.getByLabel("Username").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Sign in", exact: true }).click();
  await expect(page.getByLabel("Username")).toBeHidden();
}

/**
 * Fails on a serious axe finding. With SCREENSHOTS set to a folder, it checks the dark theme and a
 * phone's width too, and saves a picture of each there.
 */
export async function inspect(page: Page, name: string) {
  await expectAccessible(page, name);
  const folder = process.env.SCREENSHOTS;
  const desktop = page.viewportSize();
  if (!folder || !desktop) return;
  test.info().setTimeout(test.info().timeout + 60_000);
  const save = async (variant: string) => {
    await page.waitForTimeout(250);
    await page.screenshot({ path: join(folder, `${name}-${variant}.png`) });
  };
  await save("light");
  await page.emulateMedia({ colorScheme: "dark" });
  await save("dark");
  await expectAccessible(page, `${name}, dark`);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize({ width: 390, height: 844 });
  await save("phone");
  await page.setViewportSize(desktop);
}

async function expectAccessible(page: Page, name: string) {
  const { violations } = await new AxeBuilder({ page })
    .options({ resultTypes: ["violations"] })
    .setLegacyMode()
    .analyze();
  const serious = violations
    .filter((it) => it.impact === "serious" || it.impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html} ${it.failureSummary ?? ""}`));
  expect.soft(serious, `axe, on ${name}`).toEqual([]);
}
