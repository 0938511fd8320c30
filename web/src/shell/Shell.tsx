import { lazy, Suspense } from "react";
import { Link, Route, Switch } from "wouter";
import { Skeleton, Toasts } from "../ui";

const DataPages = lazy(() => import("../data"));
const AdminPages = lazy(() => import("../admin"));

export function Shell() {
  return (
    <>
      <nav className="row" aria-label="Main">
        <Link href="/data">Data</Link>
        <Link href="/admin">Settings</Link>
      </nav>
      <main>
        <Suspense fallback={<Skeleton />}>
          <Switch>
            <Route path="/data" nest>
              <DataPages />
            </Route>
            <Route path="/admin" nest>
              <AdminPages />
            </Route>
          </Switch>
        </Suspense>
      </main>
      <Toasts />
    </>
  );
}
