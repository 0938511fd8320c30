import { request, type Page } from "@playwright/test";
import { expect, PASSWORD } from "./fixtures";
import type { Server } from "./server";

/** Someone else, who uses the API while the browser shows another user's pages. */
export async function clientOf(server: Server, name: string) {
  const context = await request.newContext({ baseURL: server.url });
  const post = async <T>(path: string, data: object) => {
    const response = await context.post(`/api/v1/${path}`, { data });
    expect(response.ok(), await response.text()).toBe(true);
    return (await response.json()) as T;
  };
  await post("auth/login", { name, password: PASSWORD });
  return post;
}

/** Opens a page as that user, without the sign-in form. */
export async function visitAs(page: Page, name: string, path: string) {
  await page.goto("about:blank");
  await page.request.post("/api/v1/auth/login", { data: { name, password: PASSWORD } });
  await page.goto(path);
}

export const press = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true }).click();

/** Presses a dialog's button, and waits until the dialog has gone. */
export async function finish(page: Page, name: string) {
  const button = page.getByRole("dialog").getByRole("button", { name, exact: true });
  await button.click();
  await expect(button).toBeHidden();
}

export const openTab = (page: Page, name: string | RegExp) =>
  page.getByRole("main").getByRole("navigation").getByRole("link", { name }).click();
