import { ask, button, colouredPixels, download, replaceSql } from "./support/actions";
import { expect, inspect, sql, test } from "./support/fixtures";

test("a fan-out is mended and disclosed, and the SQL can be edited, run and verified", async ({
  page,
  model,
}) => {
  await page.goto("/");
  const draft =
    "SELECT c.country, SUM(i.total) AS revenue FROM customer c JOIN invoice i ON i.customer_id = c.id " +
    "JOIN invoice_line l ON l.invoice_id = i.id GROUP BY c.country ORDER BY revenue DESC LIMIT 8";
  const question = "Which 8 countries have the highest invoice total?";
  model.say(sql(draft), "These countries bring in the most.");
  const turn = await ask(page, question);
  await expect
    .poll(() =>
      colouredPixels(turn.getByRole("img", { name: "Revenue by country, as a bar chart" })),
    )
    .toBeGreaterThan(5000);
  await inspect(page, "answer");
  expect((await download(turn, "Image")).bytes.length).toBeGreaterThan(20_000);

  await turn.getByRole("button", { name: /mistakes? mended/ }).click();
  await expect(turn.getByText("Joins and double counting: mended")).toBeVisible();
  await expect(turn.getByRole("figure", { name: "Before" })).toContainText("JOIN invoice_line");
  await expect(turn.getByRole("figure", { name: "After" })).not.toContainText("JOIN invoice_line");
  await turn.getByRole("figure", { name: "After" }).scrollIntoViewIfNeeded();
  await inspect(page, "mended");
  await turn.getByRole("button", { name: /mistakes? mended/ }).click();

  await turn.getByRole("tab", { name: "SQL" }).click();
  await button(turn, "Edit").click();
  const editor = turn.getByRole("textbox", { name: "SQL" });
  await replaceSql(editor, "SELECT COUNT(*) AS customers FROM customer WHERE ");
  await editor.pressSequentially("countr");
  await turn.getByRole("option", { name: "country" }).click();
  await page.keyboard.insertText(" = 'brazil'");
  await expect(turn.locator(".cm-lintRange")).toHaveText("'brazil'");
  await inspect(page, "editor");
  await button(turn, "Mend").click();
  await expect(editor).toContainText("'Brazil'");
  await editor.press("Control+Enter");
  const figure = turn
    .getByRole("region", { name: "The result of your query" })
    .getByRole("definition");
  await expect(figure).toHaveText(/^[1-9]\d*$/);
  const count = await figure.innerText();
  await inspect(page, "edited");

  await button(turn, "Save as verified").click();
  await expect(button(turn, "Corrected")).toBeVisible();
  const calls = model.prompts.length;
  await page.getByRole("link", { name: "New question" }).click();
  const again = await ask(page, question);
  await expect(again.getByRole("definition")).toHaveText(count);
  await expect(again.getByText("Verified", { exact: true })).toBeVisible();
  expect(model.prompts).toHaveLength(calls);
});

test("a chart follows the result's shape, and feedback is kept", async ({ page, model }) => {
  await page.goto("/");
  model.say(
    sql(
      "SELECT strftime('%Y-%m', issued_at) AS month, SUM(total) AS revenue FROM invoice GROUP BY 1 ORDER BY 1",
    ),
    "Revenue has grown.",
  );
  const line = await ask(page, "What is the invoice total for each month?");
  await expect
    .poll(() => colouredPixels(line.getByRole("img", { name: "as a line chart" })))
    .toBeGreaterThan(500);
  await button(line, "Right").click();
  await expect(button(line, "Right")).toHaveAttribute("aria-pressed", "true");
  await inspect(page, "line");
  await button(line, "Bars").click();
  await expect
    .poll(() => colouredPixels(line.getByRole("img", { name: "as a bar chart" })))
    .toBeGreaterThan(5000);

  // As from another tab, which this one hears of later.
  model.say(sql("SELECT COUNT(*) AS customers FROM customer"), "All of them.");
  const data = {
    conversation: page.url().split("/").at(-1),
    question: "How many customers are there?",
  };
  await expect(await page.request.post("/api/v1/ask", { data })).toBeOK();

  model.say(
    sql("SELECT COUNT(*) AS customers FROM customer WHERE country = 'Narnia'"),
    sql("SELECT COUNT(*) AS customers FROM customer WHERE country = 'Narnia'"),
  );
  const doubtful = await ask(page, "How many customers are in Brazil or France?");
  await expect(doubtful.getByText("This answer may be wrong")).toBeVisible();
  await expect(doubtful.getByText("Low confidence")).toBeVisible();
  await inspect(page, "doubtful");
  await button(doubtful, "Wrong").click();
  await page.getByLabel("I know the right query").check();
  await replaceSql(
    page.getByRole("textbox", { name: "The right query" }),
    "SELECT COUNT(*) FROM customer WHERE country IN ('Brazil', 'France')",
  );
  await expect(page.getByText("The checker found nothing wrong")).toBeVisible();
  await inspect(page, "correction");
  await button(page, "Save the correction").click();
  await expect(button(doubtful, "Corrected")).toBeVisible();

  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expect(page.getByRole("definition")).toHaveText(["1,200", "0"]);

  await page.reload();
  await expect(button(line, "Right")).toHaveAttribute("aria-pressed", "true");
  await expect(button(doubtful, "Corrected")).toBeVisible();
});

test("a costly query, and its download, wait for a yes", async ({
  page,
  model,
  expectedErrors,
}) => {
  // SQLite predicts no cost, so the gate's refusals are scripted, in the server's words.
  expectedErrors.push(/422.*export/);
  const cost = "its plan predicts the work of 2 billion rows, and the limit is 1 billion";
  const message = `the query was not run, because ${cost}: narrow it, or raise --max-cost`;
  const query = "SELECT COUNT(*) AS customers FROM customer";
  const findings = [{ code: "too-costly", severity: "error", message: cost, fixed: false }];
  const refusal = { id: "held", status: "refused", message, findings, sql: query, ran: false };
  const refusals = {
    ask: { body: `data: ${JSON.stringify({ type: "answer", answer: refusal })}\n\n` },
    sql: { json: refusal },
    export: { status: 422, json: { error: { code: "refused", message } } },
  };
  // The server has no record of a scripted refusal.
  expectedErrors.push(/404.*conversations/);
  for (const [path, reply] of Object.entries(refusals))
    await page.route(`/api/v1/${path}`, (route) =>
      route.request().postData()?.includes('"allow_costly":true')
        ? route.continue()
        : route.fulfill(reply),
    );

  await page.goto("/");
  model.say(sql(query), "All of them.");
  const turn = await ask(page, "How many customers are there?");
  await expect(turn).toContainText("2 billion rows");
  await expect(turn).not.toContainText("--max-cost");
  await button(turn, "Run anyway").click();
  await expect(turn.getByText("High confidence")).toBeVisible();
  await expect(turn.getByRole("definition")).toHaveText("1,200");

  const [file] = await Promise.all([
    download(turn, "CSV"),
    button(page, "Download anyway").click(),
  ]);
  expect(String(file.bytes)).toContain("1200");

  await turn.getByRole("tab", { name: "SQL" }).click();
  await button(turn, "Edit").click();
  await button(turn, "Run").click();
  await button(turn, "Run anyway").click();
  await expect(button(turn, "Save as verified")).toBeEnabled();
});

test.describe(() => {
  test.use({ serve: "--db demo --max-rows 10000 --model-summary off" });

  test("10,000 rows scroll and sort, and say that they are cut", async ({ page, model }) => {
    await page.goto("/");
    model.say(
      sql(
        "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 12000) SELECT n AS id, date('2000-01-01', n || ' days') AS day, 'Item ' || n AS item, n * 1.25 AS amount FROM s",
      ),
    );
    const turn = await ask(page, "List the invoice amounts");
    await expect(turn.getByText("Only the first 10,000 rows")).toBeVisible();
    await turn.getByRole("tab", { name: "Table" }).click();
    await expect(turn).not.toContainText("--max-rows");
    await inspect(page, "table");
    await turn
      .getByRole("group", { name: "Rows" })
      .evaluate((it) => it.scrollTo(0, it.scrollHeight));
    await expect(turn.getByRole("cell", { name: "Item 10000" })).toBeInViewport();
    expect(await turn.getByRole("row").count()).toBeLessThan(50);

    await button(turn, "Amount").press("Enter");
    await button(turn, "Amount").press("Enter");
    await expect(turn.getByRole("row").nth(1).getByRole("cell")).toHaveText([
      "10000",
      "May 19, 2027",
      "Item 10000",
      "12,500.00",
    ]);
    expect(String((await download(turn, "CSV")).bytes)).toContain("Item 12000");
  });
});
