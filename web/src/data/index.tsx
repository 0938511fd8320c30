import { Database } from "lucide-react";
import { Link, Redirect, Route, Switch } from "wouter";
import { useCurrentSource, useSources, type Source } from "../api/sources";
import { EmptyCard, useTabbedPage } from "../manage";
import { SourcePicker } from "../shell/SourcePicker";
import { Badge, Loaded, NavTabs, Page } from "../ui";
import "./data.css";
import { Rules } from "./knowledge/Rules";
import { Terms } from "./knowledge/Terms";
import { VerifiedQueries } from "./knowledge/VerifiedQueries";
import { Memories } from "./Memories";
import { MOST_REVIEWS, Reviews, useReviews } from "./Reviews";
import { Tables } from "./tables/Tables";

export default function DataPages() {
  const [sources, [source]] = [useSources(), useCurrentSource()];
  return (
    <Page
      title="Data"
      description={
        source?.description || "What Querent knows about your data, and your words for it."
      }
      actions={source && <SourcePicker />}
    >
      <Loaded query={sources}>
        {() => (source ? <SourcePages key={source.id} source={source} /> : <NoSource />)}
      </Loaded>
    </Page>
  );
}

function SourcePages({ source }: { source: Source }) {
  useTabbedPage();
  const waiting = useReviews(source).data?.length ?? 0;
  const review = (
    <>
      Review
      {waiting > 0 && <Badge tone="warn">{waiting < MOST_REVIEWS ? waiting : `${waiting}+`}</Badge>}
    </>
  );
  const pages = [
    { href: "/tables", label: "Tables", View: Tables },
    { href: "/terms", label: "Terms", View: Terms },
    { href: "/rules", label: "Rules", View: Rules },
    { href: "/verified", label: "Verified queries", View: VerifiedQueries },
    { href: "/memory", label: "Memory", View: Memories },
    ...(source.can_manage ? [{ href: "/review", label: review, View: Reviews }] : []),
  ];
  return (
    <>
      <NavTabs label="Data" tabs={pages} />
      <Switch>
        {pages.map(({ href, View }) => (
          <Route key={href} path={href}>
            <View source={source} />
          </Route>
        ))}
        <Redirect to="/tables" replace />
      </Switch>
    </>
  );
}

function NoSource() {
  const add = (
    <Link href="~/connect" className="button primary">
      Add data
    </Link>
  );
  return (
    <EmptyCard icon={Database} title="No data yet" action={add}>
      Upload a file, connect a database or try the demo. Its tables will appear here.
    </EmptyCard>
  );
}
