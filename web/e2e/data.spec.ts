import { replaceSql } from "./support/actions";
import { clientOf, finish, openTab, press, visitAs } from "./support/client";
import { expect, inspect, sql, test } from "./support/fixtures";

const MARKUP = '<img src="x" onerror="alert(1)"> <b>bold</b>';

test("tables are described in place, and terms are defined", async ({
  page,
  server,
  expectedErrors,
}) => {
  await page.goto("/data");
  await page.getByLabel("Find a table or column").fill("support_rep");
  await expect(page.getByText("1 of 11 tables")).toBeVisible();
  await press(page, "customer");
  await page.getByLabel("Find a table or column").clear();
  const country = page.getByRole("listitem").filter({ hasText: "country" });
  await expect(country).toContainText("USA");

  await country.getByRole("button").focus();
  await page.keyboard.press("Enter");
  await page.keyboard.insertText(`Where they live. ${MARKUP}`);
  await page.getByLabel("Other names").fill("nation");
  await inspect(page, "data-describe");
  await page.getByLabel("Description of country").press("Enter");
  await expect(country.getByRole("button", { name: MARKUP })).toBeFocused();
  await expect(country).toContainText("Also called nation");
  const listed = server.run(["knowledge", "show", "--db", "demo", "customer.country"]);
  expect(listed).toContain("Where they live.");

  await page.keyboard.press("Enter");
  await page.getByLabel("Description of country").clear();
  await page.keyboard.press("Enter");
  await expect(country).toContainText("Add a description");

  await page.getByRole("tab", { name: "Relationships" }).click();
  await page.getByRole("link", { name: "invoice", exact: true }).click();
  await page.getByRole("tab", { name: "Sample rows" }).click();
  await expect(page.getByRole("columnheader", { name: "Total" })).toBeVisible();

  await openTab(page, "Terms");
  await press(page, "Add a term");
  await page.getByLabel("Term", { exact: true }).fill("takings");
  await page.getByLabel("Meaning").fill("What customers paid.");
  await replaceSql(page.getByRole("textbox", { name: "Formula" }), "SUM(invoice.turnover)");
  expectedErrors.push(/status of 4\d\d.*\/knowledge$/);
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("turnover");
  await inspect(page, "data-term-refused");
  await replaceSql(page.getByRole("textbox", { name: "Formula" }), "SUM(invoice.total)");
  await finish(page, "Save");

  await press(page, "Edit takings");
  await page.getByLabel("Term", { exact: true }).fill("gross sales");
  await finish(page, "Save");
  const terms = page.getByRole("region", { name: "Terms" }).getByRole("listitem");
  await expect(terms.filter({ hasText: "What customers paid." })).toHaveText([/^gross sales/]);
  await press(page, "Remove gross sales");
  await finish(page, "Remove");
  await expect(terms.filter({ hasText: "What customers paid." })).toHaveCount(0);
});

test.describe("with a team", () => {
  test.use({ users: "ann bob" });

  test("a member's correction and fact reach everyone once a manager agrees", async ({
    page,
    server,
    model,
  }) => {
    const bob = await clientOf(server, "bob");
    const question = "How many sales have we made?";
    const right = "SELECT COUNT(*) AS sales FROM invoice WHERE status = 'paid'";
    model.say(sql("SELECT COUNT(*) AS sales FROM invoice"), "That is all of them.");
    const { id } = await bob<{ id: string }>("ask", { question });
    await bob(`answers/${id}/feedback`, { verdict: "wrong", sql: right });

    await visitAs(page, "bob", "/data/memory");
    await press(page, "Add a fact");
    await page.getByLabel("Fact", { exact: true }).fill(`Void means cancelled. ${MARKUP}`);
    await finish(page, "Remember");
    const facts = page.getByRole("region", { name: "Your facts" });
    await facts.getByRole("button", { name: "Offer to everyone" }).click();
    await expect(facts.getByText("Offered", { exact: true })).toBeVisible();
    await expect(page.getByRole("link", { name: "Review" })).toBeHidden();
    await inspect(page, "data-memory");

    await visitAs(page, "ann", "/data/memory");
    await expect(facts).toContainText("None yet");
    const published = page.getByRole("region", { name: "Published for everyone" });
    await expect(published).toContainText(MARKUP);
    await press(page, "Publish");
    await expect(published.getByRole("button", { name: "Unpublish" })).toBeVisible();

    await openTab(page, "Review");
    await press(page, "Compare the rows");
    await expect(page.getByRole("article", { name: question }).getByText("1 row")).toHaveCount(2);
    await inspect(page, "data-review");
    await press(page, "Accept the correction");
    await expect(page.getByText("Nothing to review")).toBeVisible();
    await openTab(page, "Verified queries");
    await expect(page.getByRole("button", { name: `Edit ${question}` })).toBeVisible();
    expect(await bob("ask", { question })).toMatchObject({ verified: true, sql: right });
  });
});
