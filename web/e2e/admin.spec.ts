import { ask, button, composer } from "./support/actions";
import { clientOf, finish, openTab, press, visitAs } from "./support/client";
import { expect, inspect, PASSWORD, sql, test } from "./support/fixtures";

test.describe("a source of one's own", () => {
  test.use({ users: "ann", serve: "" });

  test("is shared under a policy, which holds for the other user", async ({
    page,
    server,
    model,
  }) => {
    await (
      await clientOf(server, "ann")
    )("demo", {});
    await visitAs(page, "ann", "/admin/users");
    await press(page, "Add a user");
    await page.getByLabel("Username").fill("bob");
    await page.getByLabel("Password").fill(PASSWORD);
    await page.getByLabel("Groups").fill("sales");
    await press(page, "Add an attribute");
    await page.getByLabel("Attribute", { exact: true }).fill("country");
    await page.getByLabel("Its values").fill("Brazil");
    await inspect(page, "admin-user");
    await finish(page, "Add");
    await expect(page.getByRole("row", { name: "bob" })).toContainText("sales");

    await openTab(page, "Sources");
    await page.getByRole("link", { name: "music-store" }).click();
    await press(page, "Edit");
    await page.getByLabel("Name").fill("shop");
    await finish(page, "Save");
    await press(page, "Refresh");
    await expect(page.getByText("The tables and columns are as they were.")).toBeVisible();

    await page.getByRole("link", { name: "Add a policy" }).click();
    await page.getByLabel("Applies to").selectOption("A group");
    await page.getByLabel("Group", { exact: true }).fill("sales");
    await press(page, "refund");
    await page.getByLabel("Hide this table").check();
    await press(page, "customer");
    await page.getByLabel("How company is shown").selectOption("hidden");
    await page.getByLabel("How last_name is shown").selectOption("redact");
    await press(page, "Add a condition");
    await page.getByLabel("Column", { exact: true }).selectOption("country");
    await page.getByLabel("Comparison").selectOption("IN");
    await page.getByLabel("Attribute", { exact: true }).fill("country");
    await inspect(page, "admin-policy");
    await press(page, "Save the policy");

    await press(page, "Share");
    await page.getByLabel("Username").fill("bob");
    await finish(page, "Share");
    await expect(page.getByRole("region", { name: "Sharing" })).toContainText("bob");
    await inspect(page, "admin-source");
    const settings = page.url();

    await visitAs(page, "bob", "/data/tables?table=customer");
    await expect(page.getByText("10 tables")).toBeVisible();
    await expect(page.getByRole("list", { name: "Columns" })).toContainText("Brazil");
    await expect(page.getByRole("main")).not.toContainText(/refund|company|Add a description/);
    await page.getByRole("tab", { name: "Sample rows" }).click();
    await expect(page.getByRole("row", { name: "***" }).first()).toContainText("Brazil");
    await expect(page.getByRole("row").filter({ hasNotText: "Brazil" })).toHaveText([/Country/]);
    await page.getByRole("link", { name: "Settings" }).click();
    await expect(page.getByText("Shared by ann")).toBeVisible();
    await expect(page.getByRole("link", { name: /Users|Audit log/ })).toHaveCount(0);

    await page.getByRole("link", { name: "New question" }).click();
    model.say(sql("SELECT DISTINCT country FROM customer"), "There is one.");
    const turn = await ask(page, "Which countries are customers in?");
    await expect(turn.getByRole("definition")).toHaveText("Brazil");
    await button(turn, "Right").click();
    await expect(page.getByText("Only the source's managers can verify")).toBeVisible();
    const conversation = page.url();

    await visitAs(page, "ann", settings);
    await page.getByRole("link", { name: "Edit the policy" }).click();
    await press(page, "Drop the rule that refund is hidden");
    await press(page, "Save the policy");
    await expect(page.getByRole("region", { name: "Policies" }).getByRole("listitem")).toHaveText([
      /^For the group sales/,
      "customer.company is hidden",
      "customer.last_name is masked",
      "customer shows only rows where country IN (:country)",
    ]);
    await press(page, "Stop sharing: bob");
    await finish(page, "Stop sharing");
    await expect(page.getByText("Only you can ask it.")).toBeVisible();

    await visitAs(page, "bob", conversation);
    await expect(turn).toContainText("This answer is hidden");
    await expect(turn).not.toContainText("Brazil");
    await expect(page.getByText("this conversation cannot go on")).toBeVisible();
    await expect(composer(page).or(button(turn, "Retry"))).toHaveCount(0);

    await visitAs(page, "ann", settings);
    await press(page, "More for shop");
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await expect(page.getByRole("button", { name: "Remove", exact: true })).toBeDisabled();
    await page.getByLabel("to confirm").fill("shop");
    await finish(page, "Remove");
    await expect(page.getByText("No sources yet")).toBeVisible();
  });
});

test.describe(() => {
  test.use({ users: "ann bob eve" });

  test("no password is offered to someone who signs in elsewhere", async ({ page }) => {
    await page.route("**/api/v1/users", async (route) => {
      const { users } = (await (await route.fetch()).json()) as { users: { name: string }[] };
      const foreign = { issuer: "https://id.example.test", has_password: false };
      await route.fulfill({
        json: { users: users.map((it) => (it.name === "eve" ? { ...it, ...foreign } : it)) },
      });
    });
    await visitAs(page, "ann", "/admin/users");
    await press(page, "Actions for eve");
    await expect(page.getByRole("menuitem")).toHaveText(["Edit", "Remove"]);
    await page.keyboard.press("Escape");
    await press(page, "Actions for bob");
    await expect(page.getByRole("menuitem")).toHaveText(["Edit", "Set a password", "Remove"]);
  });
});

test("the first user makes a key, and sees its usage, trace and audit entry", async ({
  page,
  request,
  model,
}) => {
  await page.goto("/admin/users");
  await press(page, "Add a user");
  await page.getByLabel("Username").fill("ann");
  await page.getByLabel("Password").fill(PASSWORD);
  await finish(page, "Add");

  await openTab(page, "API keys");
  await press(page, "Create a key");
  await page.getByLabel("What it is for").fill("Nightly report");
  await finish(page, "Create");
  const key = await page.getByRole("dialog").locator(".secret code").innerText();
  await finish(page, "Done");
  await expect(page.getByText(key)).toBeHidden();

  const question = "How many <b>customers</b> are there?";
  model.say(sql("SELECT COUNT(*) AS customers FROM customer"), "Those are all the customers.");
  const headers = { authorization: `Bearer ${key}` };
  await expect(await request.post("/api/v1/ask", { headers, data: { question } })).toBeOK();
  await press(page, "Revoke Nightly report");
  await finish(page, "Revoke");
  expect((await request.get("/api/v1/me", { headers })).status()).toBe(401);

  await openTab(page, "Usage");
  const used = String(model.prompts.length * 110);
  await expect(page.getByRole("row", { name: "ann" }).getByRole("cell")).toHaveText([
    "ann",
    "1",
    used,
    "Unknown",
  ]);
  await inspect(page, "admin-usage");

  await openTab(page, "Traces");
  await page.getByRole("link", { name: question }).click();
  const steps = page.getByRole("list", { name: "Steps" }).getByRole("listitem");
  await expect(steps.filter({ hasText: "Draft a query" })).toContainText("110 tokens");
  await expect(steps.filter({ hasText: "Run the query" })).toContainText("1 row");
  await inspect(page, "admin-trace");

  await openTab(page, "Audit log");
  await expect(page.getByRole("button", { name: "Sign-in" })).toBeVisible();
  await inspect(page, "admin-audit");
  await page.getByLabel("Action").selectOption("statement");
  await expect(page.getByRole("button", { name: "Sign-in" })).toBeHidden();
  await press(page, "Queried the database");
  await expect(page.getByRole("dialog")).toContainText("COUNT(*)");
  await finish(page, "Close");

  await openTab(page, "Account");
  await press(page, "Change your password");
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("another password");
  await page.getByLabel("The new one again").fill("another password");
  await finish(page, "Change it");
  const data = { name: "ann", password: "another password" };
  await expect(await request.post("/api/v1/auth/login", { data })).toBeOK();
});
