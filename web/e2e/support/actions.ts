import { expect, type Locator, type Page } from "@playwright/test";
import { readFile } from "node:fs/promises";

export const composer = (page: Page) => page.getByRole("textbox", { name: "Question" });

export const button = (within: Page | Locator, name: string) =>
  within.getByRole("button", { name, exact: true });

/** Asks by keyboard, and gives the new turn, which may still be on its way. */
export async function send(page: Page, question: string): Promise<Locator> {
  await composer(page).fill(question);
  await composer(page).press("Enter");
  const turn = page
    .getByRole("article")
    .filter({ has: page.getByRole("heading", { name: question, exact: true }) })
    .last();
  await expect(turn).toBeVisible();
  return turn;
}

export async function ask(page: Page, question: string): Promise<Locator> {
  const turn = await send(page, question);
  await expect(button(page, "Ask")).toBeVisible();
  return turn;
}

export async function download(turn: Locator, format: string) {
  const started = turn.page().waitForEvent("download");
  await button(turn, "Download").first().click();
  await turn.getByRole("menuitem", { name: format }).click();
  const file = await started;
  if (process.env.SCREENSHOTS && format === "Image")
    await file.saveAs(`${process.env.SCREENSHOTS}/${file.suggestedFilename()}`);
  return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) };
}

/** How many of a chart's pixels have a colour, as its marks do and its axes do not. */
export function colouredPixels(chart: Locator): Promise<number> {
  return chart.evaluate((canvas: HTMLCanvasElement) => {
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy?.drawImage(canvas, 0, 0);
    const pixels = new Uint32Array(
      copy?.getImageData(0, 0, canvas.width, canvas.height).data.buffer ?? new ArrayBuffer(0),
    );
    return pixels.filter((it) => it >>> 24 > 100 && Math.abs((it & 255) - ((it >> 16) & 255)) > 60)
      .length;
  });
}

/** `fill` selects behind CodeMirror's back, and may lose a race with it. */
export async function replaceSql(editor: Locator, text: string) {
  await editor.press("ControlOrMeta+a");
  await editor.page().keyboard.insertText(text);
  await expect(editor).toHaveText(text);
}
