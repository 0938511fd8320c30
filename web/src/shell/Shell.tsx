import { Compass, PanelLeft, SquarePen, X } from "lucide-react";
import { lazy, Suspense, useEffect, useRef, useState } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { ConnectPage } from "../connect/ConnectPage";
import { ConversationPage } from "../conversation/ConversationPage";
import { HomePage } from "../conversation/HomePage";
import { resume } from "../conversation/live";
import { usePhone } from "../lib/media";
import { Boundary, EmptyState, IconButton, Skeleton } from "../ui";
import { Brand, Sidebar } from "./Sidebar";

const DataPages = lazy(() => import("../data"));
const AdminPages = lazy(() => import("../admin"));

export function Shell() {
  const [location] = useLocation();
  // Before the first render, so that a conversation's page knows of its live turn.
  useState(resume);
  return (
    <div className="shell">
      <a className="button skip" href="#main">
        Skip to the content
      </a>
      {usePhone() ? <TopBar /> : <Sidebar />}
      <main id="main" tabIndex={-1} key={location.split("/")[1]}>
        <Boundary>
          <Suspense
            fallback={
              <div className="page">
                <Skeleton lines={5} />
              </div>
            }
          >
            <Switch>
              <Route path="/">
                <HomePage />
              </Route>
              <Route path="/c/:id">
                {({ id }) => <ConversationPage key={id} id={decoded(id)} />}
              </Route>
              <Route path="/connect">
                <ConnectPage />
              </Route>
              <Route path="/data" nest>
                <DataPages />
              </Route>
              <Route path="/admin" nest>
                <AdminPages />
              </Route>
              <Route>
                <EmptyState
                  icon={Compass}
                  title="There is no such page"
                  action={
                    <Link className="button" href="/">
                      Ask a question
                    </Link>
                  }
                >
                  Check the address, or start from the beginning.
                </EmptyState>
              </Route>
            </Switch>
          </Suspense>
        </Boundary>
      </main>
    </div>
  );
}

/** The router has undone `encodeURI`, which leaves these. */
const decoded = (segment: string) =>
  segment.replace(/%(2[346BCF]|3[ABDF]|40)/gi, decodeURIComponent);

function TopBar() {
  const drawer = useRef<HTMLDialogElement>(null);
  const [location] = useLocation();
  const close = () => drawer.current?.close();
  useEffect(close, [location]);
  return (
    <header className="top-bar">
      <IconButton
        icon={PanelLeft}
        label="Open the menu"
        onClick={() => drawer.current?.showModal()}
      />
      <Brand />
      <Link href="/" className="button ghost icon" aria-label="New question">
        <SquarePen aria-hidden />
      </Link>
      <dialog
        ref={drawer}
        className="drawer"
        aria-label="Menu"
        onClick={({ target }) =>
          (target === drawer.current || (target as Element).closest("a")) && close()
        }
      >
        <IconButton className="drawer-close" icon={X} label="Close the menu" onClick={close} />
        <Sidebar />
      </dialog>
    </header>
  );
}
