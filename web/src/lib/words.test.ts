import { expect, test } from "vitest";
import { sentence, withoutFlags } from "./words";

test.each([
  ["you have no source `shop`", "You have no source “shop”."],
  ["customer.country never holds 'X'", "customer.country never holds 'X'."],
  ["Which year?", "Which year?"],
  ["哪一年？", "哪一年？"],
  ["", ""],
])("the message %j reads %j", (message, shown) => expect(sentence(message)).toBe(shown));

test("advice for the command line is dropped, and the fact before it is kept", () => {
  expect(withoutFlags("Read as 1.5. Pass `--decimal-mark ,` if not.")).toBe("Read as 1.5.");
  expect(withoutFlags("The option is --verbose.")).toBe("The option is --verbose.");
});
