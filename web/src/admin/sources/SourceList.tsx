import { ChevronRight, Database, Plus, Shield } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useSession } from "../../api/session";
import { useSources, type Source } from "../../api/sources";
import { EmptyCard, Item, Items, matches, NoMatch, Section, useMore } from "../../manage";
import { Badge, Loaded, SearchField } from "../../ui";
import { AllowedHosts } from "./AllowedHosts";

const ENGINES: Record<string, string> = {
  sqlite: "SQLite",
  duckdb: "DuckDB",
  postgres: "PostgreSQL",
  mysql: "MySQL",
  mssql: "SQL Server",
  oracle: "Oracle",
};

export const engineOf = ({ dialect }: Source) => ENGINES[dialect] ?? dialect;

export const isServersOwn = (source: Source) => source.owner === "local";

export function SourceList() {
  const sources = useSources();
  const { name, isOpen } = useSession();
  const [search, setSearch] = useState("");
  const all = sources.data ?? [];
  const [shown, more] = useMore(
    all.filter((it) => matches(search, [it.name, it.description, it.owner])),
  );
  const originOf = (source: Source) => {
    if (isServersOwn(source)) return "Added on the server";
    return source.owner === name ? "Yours" : `Shared by ${source.owner}`;
  };
  const item = (source: Source) => (
    <Item
      key={source.id}
      icon={Database}
      title={
        <Link href={`/sources/${source.id}`} className="plain-link whole-item">
          {source.name}
        </Link>
      }
      badges={source.is_restricted && <Badge icon={Shield}>Under a policy</Badge>}
      actions={<ChevronRight className="item-arrow" aria-hidden />}
    >
      <p className="muted small">
        {[engineOf(source), !isOpen && originOf(source), source.description]
          .filter(Boolean)
          .join(" · ")}
      </p>
    </Item>
  );
  const actions = (
    <>
      {all.length > 8 && (
        <SearchField
          label="Search sources"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <Link href="~/connect" className="button primary">
        <Plus aria-hidden />
        Add data
      </Link>
    </>
  );
  return (
    <>
      <Section
        title="Sources"
        description="The databases and files that you can ask."
        actions={actions}
      >
        <Loaded query={sources}>
          {() =>
            all.length === 0 ? (
              <EmptyCard icon={Database} title="No sources yet">
                Add your own data, or ask a colleague to share theirs with you.
              </EmptyCard>
            ) : shown.length === 0 ? (
              <NoMatch />
            ) : (
              <Items>{shown.map(item)}</Items>
            )
          }
        </Loaded>
        {more}
      </Section>
      {!isOpen && <AllowedHosts />}
    </>
  );
}
