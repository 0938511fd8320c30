import { Check, Pencil, Plus, Trash2, type LucideIcon } from "lucide-react";
import { useState, type ComponentType, type ReactNode } from "react";
import type { Source } from "../../api/sources";
import { sentence } from "../../lib/words";
import {
  ActionButton,
  Confirm,
  EmptyCard,
  Item,
  Items,
  matches,
  NoMatch,
  Section,
  useDialog,
  useMore,
} from "../../manage";
import { Badge, Button, IconButton, Loaded, Notice, SearchField } from "../../ui";
import {
  approveEntries,
  ofKind,
  removeEntry,
  useKnowledge,
  useMisfits,
  type Held,
  type HeldOf,
} from "./entries";

export interface EntryFormProps<Entry> {
  source: Source;
  /** Absent for a new one. */
  entry?: Entry;
  others: Entry[];
  onClose: () => void;
}

interface EntryListProps<Kind extends Held["kind"]> {
  source: Source;
  kind: Kind;
  title: string;
  noun: string;
  icon: LucideIcon;
  description: string;
  /** For the empty list. */
  example: string;
  /** What a search looks through. The first names the entry. */
  texts: (entry: HeldOf<Kind>) => [string, ...(string | null | undefined)[]];
  details?: (entry: HeldOf<Kind>) => ReactNode;
  Form: ComponentType<EntryFormProps<HeldOf<Kind>>>;
}

/** A source's knowledge of one kind, which its managers can change. */
export function EntryList<Kind extends Held["kind"]>(props: EntryListProps<Kind>) {
  const { source, kind, title, noun, texts, details, Form } = props;
  const [knowledge, misfits] = [useKnowledge(source), useMisfits(source).data];
  const { dialog, open, close } = useDialog();
  const [search, setSearch] = useState("");
  const all = ofKind(knowledge.data?.entries ?? [], kind);
  const [shown, more] = useMore(all.filter((it) => matches(search, texts(it))));

  const edit = (entry?: HeldOf<Kind>) =>
    open(
      <Form
        source={source}
        entry={entry}
        others={all.filter((it) => it !== entry)}
        onClose={close}
      />,
    );
  const remove = (entry: HeldOf<Kind>) =>
    open(
      <Confirm
        title={`Remove this ${noun}?`}
        quote={texts(entry)[0]}
        verb="Remove"
        action={() => removeEntry(source, entry)}
        done="Removed"
        onClose={close}
      >
        Answers will no longer use it. This cannot be undone.
      </Confirm>,
    );

  const item = (entry: HeldOf<Kind>) => {
    const { id, draft, place, file }: Held = entry;
    const [name] = texts(entry);
    const misfit = misfits?.find((it) => it.id === id);
    const badges = (
      <>
        {draft && <Badge tone="warn">Draft</Badge>}
        {place === "dbt" && <Badge>From dbt</Badge>}
      </>
    );
    const actions = source.can_manage && place !== "dbt" && (
      <>
        {draft && (
          <ActionButton icon={Check} action={() => approveEntries(source, [entry])} done="Approved">
            Approve
          </ActionButton>
        )}
        <IconButton small icon={Pencil} label={`Edit ${name}`} onClick={() => edit(entry)} />
        <IconButton small icon={Trash2} label={`Remove ${name}`} onClick={() => remove(entry)} />
      </>
    );
    return (
      <Item
        key={`${place} ${id}`}
        title={details ? <strong>{name}</strong> : name}
        badges={badges}
        actions={actions}
      >
        {details?.(entry)}
        {place === "file" && file && <p className="muted small">Kept in {file}</p>}
        {misfit && (
          <Notice tone="warn" title="It no longer fits the data">
            {sentence(misfit.message)}
          </Notice>
        )}
      </Item>
    );
  };

  const actions = (
    <>
      {(all.length > 5 || search) && (
        <SearchField
          label={`Search ${title.toLowerCase()}`}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      {source.can_manage && (
        <Button
          variant={kind === "document" ? "secondary" : "primary"}
          icon={Plus}
          onClick={() => edit()}
        >
          Add a {noun}
        </Button>
      )}
    </>
  );
  return (
    <Section title={title} description={props.description} actions={actions}>
      <Loaded query={knowledge}>
        {() =>
          all.length === 0 ? (
            <EmptyCard icon={props.icon} title={`No ${title.toLowerCase()} yet`}>
              {source.can_manage ? props.example : "Those who manage this source can add them."}
            </EmptyCard>
          ) : shown.length === 0 ? (
            <NoMatch />
          ) : (
            <Items>{shown.map(item)}</Items>
          )
        }
      </Loaded>
      {more}
      {dialog}
    </Section>
  );
}
