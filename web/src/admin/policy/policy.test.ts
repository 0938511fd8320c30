import { expect, test } from "vitest";
import { conditionsOf, filterOf, type Condition } from "./conditions";
import { isHidden, mentionsOf, rulesOf, withHidden, withShown, type Policy } from "./policy";

const city = { name: "home city", sql_name: '"home city"', kind: "text" };
const total = { name: "total", sql_name: "total", kind: "decimal" };

test.each(["sqlite", "mysql", "mssql"])("a value stays a value in %s", (dialect) => {
  for (const value of ["", "L'Aquila", "x' OR '1' = '1", "a AND total = 1", "back\\", "12"]) {
    const conditions: Condition[] = [
      { column: city, operator: "=", value },
      { column: total, operator: ">=", value },
      { column: city, operator: "IN", value: "cities" },
    ];
    expect(conditionsOf(filterOf(conditions, dialect), [city, total], dialect)).toEqual(conditions);
  }
});

test("literals follow the column and the dialect", () => {
  const written = (column: typeof city, value: string, dialect: string) =>
    filterOf([{ column, operator: "=", value }], dialect);
  expect(written(total, "1.5", "sqlite")).toBe("total = 1.5");
  expect(written(total, "1 OR 1", "sqlite")).toBe("total = '1 OR 1'");
  expect(written(city, "a\\'", "mysql")).toBe(`"home city" = 'a\\\\'''`);
});

test.each(["total = 1 OR total = 2", "total = 1 AND ", "gone = 1", "total IN (1, 2)"])(
  "%s is left as SQL",
  (filter) => expect(conditionsOf(filter, [city, total], "sqlite")).toBeUndefined(),
);

test("a rule is found and undone under another spelling of its table", () => {
  const [pay, archived] = [
    { name: "pay", is_view: false },
    { name: "archive.pay", is_view: false },
  ];
  const policy: Policy = { hidden_tables: ["PUBLIC.Pay"] };
  const mentions = mentionsOf(policy, [pay, archived]);
  expect([pay, archived].map((it) => isHidden(it, mentions.get(it.name)))).toEqual([true, false]);
  expect(withHidden(policy, pay, false, mentions.get("pay")).hidden_tables).toEqual([]);
});

test("a view is hidden until it is granted", () => {
  const view = { name: "open_orders", is_view: true };
  expect(isHidden(view)).toBe(true);
  expect(withHidden({}, view, false).granted_views).toEqual(["open_orders"]);
});

test("a table leaves the policy with its last rule", () => {
  const policy = withShown({}, "constructor", "__proto__", "last4");
  const [rule, ...others] = rulesOf(policy);
  expect([rule?.column, others]).toEqual(["__proto__", []]);
  expect(rule?.dropped().tables).toEqual({});
});
