import { Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api, queryClient, unwrap, type Schemas } from "../api/client";
import { forget, stop, useLiveTurn } from "../conversation/live";
import {
  conversationKey,
  conversationPath,
  MOST_LISTED,
  refreshHistory,
  renameConversation,
  useHistory,
} from "../conversation/queries";
import { useDebounced } from "../lib/debounced";
import { Button, FormDialog, Menu, SearchField, Skeleton, Spinner, TextField } from "../ui";

type Summary = Schemas["ConversationSummary"];

const LISTED = 50;
const DAY_MILLISECONDS = 86_400_000;

export function History() {
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(LISTED);
  const search = useDebounced(typed.trim(), 200);
  const { data, isError, refetch } = useHistory(search, limit);
  const periods = [...new Set(data?.map(periodOf))];
  return (
    <section className="history" aria-label="History">
      {(typed || search || Boolean(data?.length)) && (
        <SearchField
          label="Search conversations"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <div className="history-list">
        {periods.map((period) => (
          <div key={period}>
            <h2>{period}</h2>
            <ul>
              {data
                ?.filter((it) => periodOf(it) === period)
                .map((it) => (
                  <Entry key={it.id} conversation={it} />
                ))}
            </ul>
          </div>
        ))}
        {data?.length === limit && limit < MOST_LISTED && (
          <Button small variant="ghost" onClick={() => setLimit(MOST_LISTED)}>
            Show more
          </Button>
        )}
        {data?.length === 0 && (
          <p className="history-note">
            {search ? "No conversation matches." : "No conversations yet."}
          </p>
        )}
        {!data &&
          (isError ? (
            <div className="history-note">
              <p>The history could not be loaded.</p>
              <Button small onClick={() => void refetch()}>
                Try again
              </Button>
            </div>
          ) : (
            <div className="history-note">
              <Skeleton />
            </div>
          ))}
      </div>
    </section>
  );
}

function periodOf({ updated_at }: Summary): string {
  const days = Math.ceil(
    (new Date().setHours(0, 0, 0, 0) - Date.parse(updated_at)) / DAY_MILLISECONDS,
  );
  return days <= 0 ? "Today" : days === 1 ? "Yesterday" : days <= 7 ? "Previous 7 days" : "Earlier";
}

function Entry({ conversation: { id, title } }: { conversation: Summary }) {
  const [location, navigate] = useLocation();
  const live = useLiveTurn(id);
  const [newTitle, setNewTitle] = useState<string>();
  const [isDeleting, setDeleting] = useState(false);
  const isCurrent = location === decodeURI(conversationPath(id));

  const remove = async () => {
    await stop(id);
    await unwrap(api.DELETE("/api/v1/conversations/{id}", { params: { path: { id } } }));
    if (isCurrent) navigate("/", { replace: true });
    await refreshHistory();
    forget(id);
    queryClient.removeQueries({ queryKey: conversationKey(id) });
  };
  const actions = [
    { label: "Rename", icon: Pencil, onSelect: () => setNewTitle(title) },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => setDeleting(true) },
  ];
  return (
    <li className="history-entry">
      <Link
        href={conversationPath(id)}
        className="nav-link"
        title={title}
        aria-current={isCurrent ? "page" : undefined}
      >
        <span className="grow truncate">{title}</span>
        {live && !live.error && <Spinner />}
      </Link>
      <Menu label={`Options for ${title}`} title="Options" items={actions} />
      {newTitle !== undefined && (
        <FormDialog
          title="Rename this conversation"
          submitLabel="Rename"
          disabled={!newTitle.trim()}
          onSubmit={() => renameConversation(id, newTitle.trim())}
          onClose={() => setNewTitle(undefined)}
        >
          <TextField
            label="Title"
            value={newTitle}
            onFocus={(event) => event.target.select()}
            onChange={(event) => setNewTitle(event.target.value)}
          />
        </FormDialog>
      )}
      {isDeleting && (
        <FormDialog
          danger
          title="Delete this conversation?"
          description={`“${title}” and its answers will be gone for good.`}
          submitLabel="Delete"
          onSubmit={remove}
          onClose={() => setDeleting(false)}
        />
      )}
    </li>
  );
}
