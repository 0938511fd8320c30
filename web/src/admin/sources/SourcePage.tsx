import { useMutation, useQuery } from "@tanstack/react-query";
import { Database, Pencil, RefreshCw, Table2, Trash2 } from "lucide-react";
import { useState, type ComponentType } from "react";
import { Link, useLocation } from "wouter";
import { api, queryClient, unwrap, type Schemas } from "../../api/client";
import { useCurrentSource, useSources, type Source } from "../../api/sources";
import { counted, formatBytes, formatMoment, sentence, withoutFlags } from "../../lib/words";
import { BackLink, Confirm, EmptyCard, Properties, reload, Section, useDialog } from "../../manage";
import {
  Button,
  ErrorNotice,
  FormDialog,
  Loaded,
  Menu,
  Notice,
  TextArea,
  TextField,
  toast,
} from "../../ui";
import { Policies } from "../policy/Policies";
import { Sharing } from "./Sharing";
import { engineOf, isServersOwn } from "./SourceList";

type SourceDetail = Schemas["SourceDetail"];

const MOST_CHANGES = 10;

const about = (source: Source) => ({ params: { path: { source: source.id } } });

export function WithSource({ id, View }: { id: string; View: ComponentType<{ source: Source }> }) {
  const back = (
    <Link href="/sources" className="button">
      See your sources
    </Link>
  );
  return (
    <Loaded query={useSources()}>
      {(sources) => {
        const source = sources.find((it) => it.id === id);
        return source ? (
          <View key={id} source={source} />
        ) : (
          <EmptyCard icon={Database} title="There is no such source" action={back}>
            It was removed, or it is not shared with you.
          </EmptyCard>
        );
      }}
    </Loaded>
  );
}

/** Another source may take the name. */
const forgetAbout = (name: string) =>
  queryClient.removeQueries({ type: "inactive", predicate: (it) => it.queryKey[1] === name });

export function SourcePage({ source }: { source: Source }) {
  const [, navigate] = useLocation();
  const [, choose] = useCurrentSource();
  const { dialog, open, close } = useDialog();
  const detail = useQuery({
    queryKey: ["source", source.id],
    queryFn: () => unwrap(api.GET("/api/v1/sources/{source}", about(source))),
    refetchInterval: ({ state }) => state.data?.indexing?.state === "indexing" && 2000,
  });
  const refresh = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/sources/{source}/refresh", about(source))),
    onSuccess: (refreshed) => {
      queryClient.setQueryData(["source", source.id], refreshed);
      void reload(["tables", source.name], ["misfits", source.name], ["suggestions", source.name]);
    },
  });

  const remove = async () => {
    await unwrap(api.DELETE("/api/v1/sources/{source}", about(source)));
    navigate("/sources", { replace: true });
    await reload(["sources"], ["history"], ["conversation"]);
    forgetAbout(source.name);
  };
  const confirm = (
    <Confirm
      title={`Remove ${source.name}?`}
      verb="Remove"
      typed={source.name}
      action={remove}
      done={`${source.name} is removed`}
      onClose={close}
    >
      Its uploaded files, knowledge and policies, and everyone’s conversations about it, are deleted
      for good. A connected database itself is not touched.
    </Confirm>
  );
  const form = <SourceForm source={source} detail={detail.data} onClose={close} />;

  const actions = (
    <>
      <Link href="~/data/tables" className="button" onClick={() => choose(source.name)}>
        <Table2 aria-hidden />
        Browse
      </Link>
      {source.can_manage && source.is_registered && (
        <>
          <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
            Refresh
          </Button>
          <Button icon={Pencil} onClick={() => open(form)}>
            Edit
          </Button>
          <Menu
            label={`More for ${source.name}`}
            items={[{ label: "Remove", icon: Trash2, danger: true, onSelect: () => open(confirm) }]}
          />
        </>
      )}
    </>
  );
  return (
    <>
      <BackLink href="/sources">All sources</BackLink>
      <Section title={source.name} description={source.description} actions={actions}>
        <ErrorNotice error={refresh.error} />
        {refresh.data && <Changes {...refresh.data} />}
        {source.is_restricted && (
          <Notice>A policy applies to you, so you may see only a part of this source.</Notice>
        )}
        <div className="card padded">
          <Loaded query={detail} lines={4}>
            {(detail) => <About source={source} detail={detail} />}
          </Loaded>
        </div>
      </Section>
      {source.can_manage && (
        <>
          <Sharing source={source} />
          <Policies source={source} />
        </>
      )}
      {dialog}
    </>
  );
}

function About({ source, detail }: { source: Source; detail: SourceDetail }) {
  const { tables, files, indexing, updated_at } = detail;
  const columns = tables.reduce((sum, it) => sum + it.columns.length, 0);
  const index = indexing && {
    ready: "Ready",
    indexing: `${indexing.done.toLocaleString()} of ${indexing.total.toLocaleString()} done. You can ask meanwhile.`,
    failed: (
      <>
        It could not be built. <Link href="/jobs">See the failed job</Link>
      </>
    ),
  };
  return (
    <Properties
      of={{
        Engine: engineOf(source),
        Location: files.length === 0 && source.location && <code>{source.location}</code>,
        Files: files.map((it) => `${it.name} (${formatBytes(it.bytes)})`).join(", "),
        Size: `${counted(tables.length, "table")}, ${counted(columns, "column")}`,
        "Search index": indexing && index?.[indexing.state],
        Owner: isServersOwn(source) ? "The server’s admins" : source.owner,
        Added: formatMoment(source.created_at),
        Updated: updated_at && formatMoment(updated_at),
      }}
    />
  );
}

function Changes({ changes, doubts }: SourceDetail) {
  const lines = [...doubts.map(withoutFlags), ...changes];
  return (
    <div role="status">
      <Notice tone={doubts.length > 0 ? "warn" : "good"} title="Refreshed">
        {lines.length === 0 && "The tables and columns are as they were."}
        {lines.slice(0, MOST_CHANGES).map((it, place) => (
          <p key={place}>{sentence(it)}</p>
        ))}
        {lines.length > MOST_CHANGES && `And ${lines.length - MOST_CHANGES} more.`}
      </Notice>
    </div>
  );
}

interface SourceFormProps {
  source: Source;
  detail?: SourceDetail;
  onClose: () => void;
}

function SourceForm({ source, detail, onClose }: SourceFormProps) {
  const [current, choose] = useCurrentSource();
  const [name, setName] = useState(source.name);
  const [description, setDescription] = useState(source.description);
  const [location, setLocation] = useState("");
  const save = async () => {
    const body = {
      name: name.trim() === source.name ? undefined : name.trim(),
      location: location.trim() || undefined,
      description,
    };
    const edited = await unwrap(api.PATCH("/api/v1/sources/{source}", { ...about(source), body }));
    queryClient.setQueryData(["source", source.id], edited);
    await reload(["sources"], ["tables"], ["suggestions"], ["conversation"]);
    if (edited.name !== source.name) forgetAbout(source.name);
    if (current?.id === source.id) choose(edited.name);
    toast("Saved");
  };
  return (
    <FormDialog title={`Edit ${source.name}`} submitLabel="Save" onSubmit={save} onClose={onClose}>
      <TextField
        label="Name"
        hint="Letters, digits, - and _. Programs that use the old name will need the new one."
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <TextArea
        label="Description"
        value={description}
        onChange={(event) => setDescription(event.target.value)}
      />
      {!detail?.files.length && (
        <details className="disclosure">
          <summary>Change its address or password</summary>
          <TextField
            label="New location"
            placeholder="postgres://user:password@host/database"
            hint="The whole address. It is tried before it is saved."
            autoComplete="off"
            autoCapitalize="none"
            spellCheck={false}
            value={location}
            onChange={(event) => setLocation(event.target.value)}
          />
        </details>
      )}
    </FormDialog>
  );
}
