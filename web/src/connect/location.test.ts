import { expect, test } from "vitest";
import { nameFor, urlOf, type Connection } from "./location";

const shop: Connection = {
  engine: "postgres",
  host: " db ",
  port: "",
  database: "shop",
  user: "ann",
  password: "",
  sslmode: "",
};

test.each<[Partial<Connection>, string]>([
  [{}, "postgres://ann@db:5432/shop"],
  [{ password: "p@ss/%41 #" }, "postgres://ann:p%40ss%2F%2541%20%23@db:5432/shop"],
  [
    { engine: "mysql", host: "::1", sslmode: "require" },
    "mysql://ann@[::1]:3306/shop?sslmode=require",
  ],
  [{ host: "db:6432" }, "postgres://ann@db:6432/shop"],
])("the form %j is %s", (fields, url) => expect(urlOf({ ...shop, ...fields })).toBe(url));

test("a suggested name is free, and one that the server takes", () => {
  const names = ["Café Sales (2024).xlsx", "売上.csv", "demo.csv", "shop.csv"];
  expect(names.map((it) => nameFor(it, ["shop"]))).toEqual([
    "cafe-sales-2024",
    "data",
    "demo-2",
    "shop-2",
  ]);
});
