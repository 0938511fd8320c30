import { ask, button, composer, send } from "./support/actions";
import { calling, expect, HOLD, inspect, signIn, sql, test } from "./support/fixtures";

const COUNT = sql("SELECT COUNT(*) AS customers FROM customer");

test("an answer arrives in stages, survives a reload and a cut, and can be stopped and retried", async ({
  page,
  model,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_INTERNET_DISCONNECTED/);
  await page.goto("/");
  model.say(HOLD + COUNT, `These are all the customers. They${HOLD} are counted once.`);
  const turn = await send(page, "How many customers are there?");
  await expect(turn.getByText("Writing the query")).toBeVisible();
  await composer(page).fill("Half a thought");
  await inspect(page, "steps");

  await page.reload();
  await expect(turn.getByText("Writing the query")).toBeVisible();
  await expect(composer(page)).toHaveValue("Half a thought");
  await expect.poll(() => model.waiting).toBe(1);
  model.release();
  await expect(turn.getByRole("definition")).toHaveText("1,200");
  await expect(turn.getByText("These are all the customers.")).toBeVisible();
  await expect(button(page, "Stop")).toBeVisible();

  // Going offline spares a stream that is open, and `stop` cuts it.
  await page.context().setOffline(true);
  await page.evaluate(() => window.stop());
  await expect(turn.getByText("Reconnecting")).toBeVisible();
  model.release();
  await page.context().setOffline(false);
  await expect(
    turn.getByText("These are all the customers. They are counted once.", { exact: true }),
  ).toBeVisible();
  await expect(turn.getByText("High confidence")).toBeVisible();
  expect(model.prompts).toHaveLength(2);
  await inspect(page, "figure");

  model.say(HOLD);
  const stopped = await send(page, "How many artists are there?");
  await expect.poll(() => model.waiting).toBe(1);
  await composer(page).fill("Another thought");
  await button(page, "Stop").click();
  await expect.poll(() => model.waiting).toBe(0);
  await button(stopped, "Edit the question").click();
  await expect(composer(page)).toHaveValue("How many artists are there?\nAnother thought");
  const fact = "An artist may be a band.";
  model.say(
    calling("propose_fact", { fact }),
    sql("SELECT COUNT(*) AS artists FROM artist"),
    "All the artists.",
  );
  await button(stopped, "Retry").click();
  await expect(stopped.getByText("High confidence")).toBeVisible();
  await button(stopped, "Remember").click();
  await expect(stopped.getByText(fact)).toBeHidden();

  // The server knows that it is settled, and this browser need not.
  await page.evaluate(() => localStorage.clear());
  const listed = page.waitForResponse("/api/v1/memories");
  await page.reload();
  expect(await (await listed).json()).toMatchObject({ memories: [{ text: fact, approved: true }] });
  await expect(page.getByRole("article")).toHaveCount(2);
  await expect(stopped.getByText(fact)).toBeHidden();
});

test("a question that is stopped before its first event is cancelled", async ({ page, model }) => {
  await page.goto("/");
  model.say(HOLD);
  await page.route("**/api/v1/ask", async (route) => {
    await page.getByText("Stopped", { exact: true }).waitFor();
    await route.continue();
  });
  const turn = await send(page, "How many customers are there?");
  const cancelled = page.waitForResponse("**/api/v1/answers/*/cancel");
  await button(page, "Stop").click();
  expect((await cancelled).status()).toBe(204);
  await expect.poll(() => model.waiting).toBe(0);
  await expect(button(turn, "Retry")).toBeVisible();
});

test("a clarification is a button, and history is searched, renamed and deleted", async ({
  page,
  model,
}) => {
  await page.goto("/");
  model.say(
    "ASK: Which customers do you mean?\n- All of them\n- Those with an invoice",
    COUNT,
    "All of them are counted.",
  );
  const turn = await ask(page, "How many customers count?");
  await inspect(page, "clarification");
  await button(turn, "All of them").click();
  await expect(page.getByRole("definition")).toBeVisible();
  await expect(button(turn, "All of them")).toBeDisabled();

  await page.getByRole("link", { name: "New question" }).click();
  model.say("CANNOT: The data has nothing on the weather.");
  await expect(await ask(page, "Will it rain on our customers?")).toContainText(
    "nothing on the weather",
  );

  const history = page.getByRole("region", { name: "History" });
  await expect(history.getByRole("link")).toHaveCount(2);
  await history.getByRole("searchbox").fill("rain");
  await expect(history.getByRole("link")).toHaveText(["Will it rain on our customers?"]);
  await history.getByRole("searchbox").clear();

  // By keyboard alone.
  await history.getByRole("button", { name: "Options for Will it rain" }).press("Enter");
  await expect(page.getByRole("menuitem", { name: "Rename" })).toBeFocused();
  await inspect(page, "history-menu");
  await history.getByRole("button", { name: "Options for Will it rain" }).focus();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await page.getByRole("menuitem", { name: "Rename" }).press("Enter");
  await page.keyboard.type("Weather\n");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Weather");
  await expect(button(history, "Options for Weather")).toBeFocused();
  await page.keyboard.press("Enter");
  await page.getByRole("menuitem", { name: "Rename" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await button(page, "Delete").press("Enter");
  await expect(history.getByRole("link")).toHaveText(["How many customers count?"]);
  await expect(page).toHaveURL("/");

  await button(page, "Theme").click();
  await page.getByRole("menuitemradio", { name: "Dark" }).click();
  await page.setViewportSize({ width: 390, height: 844 });
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await button(page, "Open the menu").click();
  await expect(history.getByRole("link")).toBeVisible();
  await inspect(page, "drawer");
  await history.getByRole("link").click();
  await expect(page.getByRole("definition")).toBeInViewport();
  await expect(history).toBeHidden();
});

test("a lost connection keeps the question, and says what to do", async ({
  page,
  model,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/);
  await page.clock.install();
  await page.goto("/");
  await page.getByRole("list", { name: "Suggested questions" }).waitFor();
  await server.stop();
  const turn = await ask(page, "How many customers are there?");
  await expect(turn.getByRole("alert")).toContainText("Your question is kept");
  await inspect(page, "offline");

  // Long enough elsewhere for the cache to drop the conversation.
  await page.getByRole("link", { name: "New question" }).click();
  await expect(turn).toBeHidden();
  await page.clock.fastForward("06:00");
  await page.goBack();
  await expect(turn.getByRole("alert")).toContainText("Your question is kept");

  await server.start(["--db", "demo"]);
  await page.reload();
  model.say(COUNT, "All of them.");
  await button(turn, "Retry").click();
  await expect(turn.getByText("All of them.")).toBeVisible();
});

test.describe(() => {
  test.use({ users: "ann bob" });

  test("people sign in, and cannot see one another's conversations", async ({
    page,
    model,
    expectedErrors,
  }) => {
    expectedErrors.push(/401.*auth\/login/, /404.*conversations/);
    await page.goto("/");
    await page.getByLabel("Username").fill("ann");
    await page.getByLabel("Password").fill("not her password");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("alert")).toContainText("password");
    await inspect(page, "sign-in");
    await signIn(page, "ann");

    model.say(COUNT, "All of them.");
    await expect(await ask(page, "How many customers are there?")).toContainText("All of them.");
    const hers = page.url();
    await composer(page).fill("A private thought");
    await button(page, "Sign out").click();
    await expect(page.getByLabel("Username")).toBeVisible();

    await page.goto(hers);
    await signIn(page, "bob");
    await expect(page.getByText("There is no such conversation")).toBeVisible();
    await expect(page.getByText("No conversations yet.")).toBeVisible();
    expect(await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]))).not.toMatch(
      /private|customers/,
    );
    await inspect(page, "foreign");
  });
});
