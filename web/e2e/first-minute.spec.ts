import { join } from "node:path";
import { ask, button, download } from "./support/actions";
import { finish } from "./support/client";
import { expect, inspect, sql, test } from "./support/fixtures";

test.use({ serve: "" });

const csv = (name: string, text: string) => ({
  name,
  mimeType: "text/csv",
  buffer: Buffer.from(text),
});

test("a file is uploaded, asked about, followed up and exported", async ({
  page,
  model,
  server,
  expectedErrors,
}) => {
  await page.goto("/");
  await expect(page.getByRole("heading", { name: "Welcome to Querent" })).toBeVisible();
  await inspect(page, "welcome");

  const orders =
    "region,ordered_on,amount\nNorth,03/02/2024,1200.5\nNorth,04/03/2025,300\nSouth,05/02/2024,80\nWest,06/04/2025,410\nWest,07/02/2024,5\n";
  await page.locator("input[type=file]").setInputFiles(csv("Orders.csv", orders));
  await expect(page.getByLabel("Name")).toHaveValue("orders");

  await test.step("a failed upload keeps the form", async () => {
    expectedErrors.push(/400.*uploads/);
    await page.getByLabel("Name").fill("my orders!");
    await page.getByLabel("Description").fill("Orders by region");
    await button(page, "Upload").click();
    await expect(page.getByRole("alert")).toContainText("letters, digits");
    await expect(page.getByLabel("Description")).toHaveValue("Orders by region");
    await inspect(page, "upload-failed");
  });
  await page.getByLabel("Name").fill("orders");
  await button(page, "Upload").click();
  await page.getByLabel("Dates").selectOption("dmy");
  await expect(page.getByText("read month first")).not.toContainText("--date-order");
  await inspect(page, "upload-doubts");
  await button(page, "Continue").click();
  const suggestions = page.getByRole("list", { name: "Suggested questions" });
  await expect(suggestions).toContainText(/orders|amount/);
  const suggested = (await suggestions.textContent()) ?? "";

  const byRegion = (where: string) =>
    sql(
      `SELECT region, SUM(amount) AS amount FROM orders ${where} GROUP BY region ORDER BY 2 DESC`,
    );
  model.say(byRegion(""), "North leads.");
  await expect(await ask(page, "What is the total amount for each region?")).toContainText(
    "North leads.",
  );

  model.say(
    byRegion("WHERE ordered_on >= '2024-02-01' AND ordered_on < '2024-03-01'"),
    "North still leads.",
  );
  const turn = await ask(page, "Only February 2024");
  await turn.getByRole("tab", { name: "Table" }).click();
  await expect(turn.getByRole("cell")).toHaveText([
    "North",
    "1,200.50",
    "South",
    "80.00",
    "West",
    "5.00",
  ]);

  const file = await download(turn, "CSV");
  expect(file.name).toBe("only-february-2024.csv");
  expect(String(file.bytes)).toMatch(/^region,amount\r?\nNorth,1200.5/);
  expect(String((await download(turn, "Excel")).bytes)).toContain("xl/workbook.xml");
  expect(String((await download(turn, "Image")).bytes.subarray(1, 4))).toBe("PNG");

  await test.step("once it is removed, an Excel workbook takes its name", async () => {
    await page.getByRole("link", { name: "Settings" }).click();
    await page.getByRole("main").getByRole("link", { name: "orders" }).click();
    await button(page, "More for orders").click();
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await page.getByLabel("to confirm").fill("orders");
    await finish(page, "Remove");
    await expect(page.getByText("No conversations yet.")).toBeVisible();

    const query = "SELECT 'Oslo' AS city, 1234.5 AS amount UNION ALL SELECT 'Lima', -20";
    server.run(["sql", query, "--db", "demo", "--output", "orders.xlsx"]);
    await page.getByRole("link", { name: "Add data" }).first().click();
    await page.locator("input[type=file]").setInputFiles(join(server.home, "orders.xlsx"));
    await button(page, "Upload").click();
    await expect(page.getByPlaceholder("Ask about orders")).toBeVisible();
    await expect(suggestions).toBeVisible();
    await expect(suggestions).not.toHaveText(suggested);
    await page.getByRole("link", { name: "Data", exact: true }).click();
    await page.getByRole("tab", { name: "Sample rows" }).click();
    await expect(page.getByRole("cell")).toHaveText(["Oslo", "1,234.50", "Lima", "-20.00"]);
  });
});

test("the demo is one click away, and a connection is tested before it is kept", async ({
  page,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/connections\/test/);
  await page.goto("/");
  await page.getByRole("button", { name: "Try the demo" }).click();
  await expect(
    page.getByRole("list", { name: "Suggested questions" }).getByRole("button").first(),
  ).toBeVisible();
  await inspect(page, "home");

  await page.getByRole("link", { name: "Add data" }).click();
  await page.getByRole("button", { name: "Connect a database" }).click();
  // This test's own server, which is no database.
  const { hostname, port } = new URL(server.url);
  const fields = {
    Host: hostname,
    Port: port,
    Database: "shop",
    User: "reader",
    Password: "s3cret",
  };
  for (const [label, value] of Object.entries(fields))
    await page.getByLabel(label, { exact: true }).fill(value);
  await button(page, "Test the connection").click();
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(page.getByRole("alert")).not.toContainText("s3cret");
  await expect(page.getByLabel("Password")).toHaveValue("s3cret");
  await inspect(page, "connect-failed");

  await page.getByLabel("Kind").selectOption("url");
  await page.getByLabel("URL or path", { exact: true }).fill("demo");
  await page.getByLabel("Name in Querent").fill("second");
  await button(page, "Test the connection").click();
  await expect(page.getByText("It connects, and has 11 tables")).toBeVisible();
  await button(page, "Connect").click();
  await expect(page.getByPlaceholder("Ask about second")).toBeVisible();
});

test("the model's download shows its progress", async ({ page }) => {
  // The scripted model needs no download, so its state is scripted too.
  let state: object = { state: "absent" };
  await page.route("/api/v1/model", (route) =>
    route.fulfill({ json: { name: "local", ...state } }),
  );
  await page.goto("/");
  await button(page, "Download").waitFor();
  state = { state: "downloading", done: 850e6, total: 3400e6 };
  await button(page, "Download").click();
  await expect(page.getByRole("progressbar")).toHaveAttribute("aria-valuenow", "25");
  await expect(page.getByText("850 MB of 3.4 GB")).toBeVisible();
  await inspect(page, "downloading");
  state = { state: "ready" };
  await expect(page.getByRole("progressbar")).toBeHidden();
});

test("markup in a cell, a column's name or a reply stays text", async ({ page, model }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await page.goto("/");
  await page.getByRole("heading", { name: "Welcome to Querent" }).waitFor();
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "notes.csv"));
    return transfer;
  }, `note,stars\n${markup},1\n<script>alert(2)</script>,2\n`);
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await button(page, "Upload").click();

  const summary = `See ![a](/picture.png) and ${markup.replace("1", "")}.`;
  model.say(sql(`SELECT note AS "<b>note</b>" FROM notes`), summary);
  const turn = await ask(page, "List the <i>notes</i>");
  await expect(turn.getByRole("columnheader")).toHaveText("<b>note</b>");
  await expect(turn.getByRole("cell")).toHaveText([markup, "<script>alert(2)</script>"]);
  await expect(turn.getByText(summary)).toBeVisible();
  await expect(turn.locator("img, script, b, i, a")).toHaveCount(0);
  expect((await page.request.get("/")).headers()["content-security-policy"]).toContain(
    "default-src 'none'; script-src 'self';",
  );
});
