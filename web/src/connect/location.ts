export const ENGINES = {
  postgres: { label: "PostgreSQL", port: "5432" },
  mysql: { label: "MySQL or MariaDB", port: "3306" },
  mssql: { label: "SQL Server", port: "1433" },
  oracle: { label: "Oracle", port: "1521" },
};

export interface Connection {
  engine: keyof typeof ENGINES;
  host: string;
  port: string;
  database: string;
  user: string;
  password: string;
  /** Empty for the engine's default. */
  sslmode: string;
}

export function urlOf({
  engine,
  host,
  port,
  database,
  user,
  password,
  sslmode,
}: Connection): string {
  const name = host.trim();
  const isBareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(name);
  const address = isBareIpv6 ? `[${name}]` : name;
  const hasPort = /:\d+$/.test(address);
  const login = encodeURIComponent(user.trim()) + (password && `:${encodeURIComponent(password)}`);
  return [
    `${engine}://${login && `${login}@`}${address}`,
    hasPort ? "" : `:${port.trim() || ENGINES[engine].port}`,
    `/${encodeURIComponent(database.trim())}`,
    sslmode && `?sslmode=${sslmode}`,
  ].join("");
}

/** A name that the server accepts, made from a file's or a database's. */
export function nameFor(wish: string, taken: string[]): string {
  const words = wish
    .replace(/\.\w+$/, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const stem = words?.join("-").slice(0, 56) ?? "data";
  let name = stem;
  for (let copy = 2; name === "demo" || taken.includes(name); copy++) name = `${stem}-${copy}`;
  return name;
}
