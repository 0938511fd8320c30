import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useId, useMemo, useState } from "react";
import { Redirect, useLocation, useSearchParams } from "wouter";
import type { Schemas } from "../../api/client";
import type { Source, TableDetail } from "../../api/sources";
import { useStored } from "../../lib/stored";
import { counted } from "../../lib/words";
import {
  BackLink,
  Confirm,
  isSameName,
  Section,
  Suggestions,
  TableBrowser,
  tablesNamed,
  useAllTables,
  useDialog,
  useMore,
} from "../../manage";
import { Badge, Button, ErrorNotice, IconButton, Loaded, Select, TextField, toast } from "../../ui";
import { useDirectory } from "../people/directory";
import { EVERYONE, RuleText, savePolicy, usePolicies, whom } from "./Policies";
import { isHidden, mentionsOf, rulesOf, type Policy, type Rule } from "./policy";
import { TableRules } from "./TableRules";

export function PolicyPage({ source }: { source: Source }) {
  if (!source.can_manage) return <Redirect to={`/sources/${source.id}`} replace />;
  return <ManagedPolicy source={source} />;
}

function ManagedPolicy({ source }: { source: Source }) {
  const group = useSearchParams()[0].get("group");
  const [policies, tables] = [usePolicies(source), useAllTables(source.name)];
  return (
    <>
      <BackLink href={`/sources/${source.id}`}>{source.name}</BackLink>
      <Loaded query={policies} lines={8}>
        {(policies) => (
          <Loaded query={tables} lines={8}>
            {(tables) => (
              <PolicyEditor
                key={group}
                {...{ source, tables, policies }}
                saved={policies.find((it) => it.group === group)}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}

interface Draft {
  group: string;
  policy: Policy;
}

interface PolicyEditorProps {
  source: Source;
  tables: TableDetail[];
  policies: Schemas["GroupPolicy"][];
  /** Absent for a new one. */
  saved?: Schemas["GroupPolicy"];
}

function PolicyEditor({ source, tables, policies, saved }: PolicyEditorProps) {
  const [, navigate] = useLocation();
  const { dialog, open, close } = useDialog();
  const [chosen, setChosen] = useState<string>();
  const [taken] = useState(() => (saved ? [] : policies.map((it) => it.group)));

  // Unsaved work outlives a look at another page, but not someone else's change to the policy.
  const [version] = useState(saved ? `${saved.group}.${saved.updated_at}` : "");
  const [stored, store] = useStored(`policy.${source.id}.${version}`, "tab");
  const draft = useMemo(
    () =>
      stored
        ? (JSON.parse(stored) as Draft)
        : (saved ?? { group: taken.includes(EVERYONE) ? "" : EVERYONE, policy: {} }),
    [stored, saved, taken],
  );
  const { group, policy }: Draft = draft;
  const mentions = useMemo(() => mentionsOf(policy, tables), [policy, tables]);
  const rules = rulesOf(policy);

  const leave = () => {
    store("");
    navigate(`/sources/${source.id}`);
  };
  const save = useMutation({
    mutationFn: () => savePolicy(source, group.trim(), policy),
    onSuccess: () => {
      toast("The policy is in force");
      leave();
    },
  });
  const change = (change: Partial<Draft>) => {
    if (save.isError) save.reset();
    store(JSON.stringify({ group, policy, ...change }));
  };
  const discard = (
    <Confirm
      title="Discard your changes?"
      verb="Discard"
      action={() => Promise.resolve(leave())}
      done="Discarded"
      onClose={close}
    >
      What people may see stays as it was.
    </Confirm>
  );

  const mark = (table: TableDetail) =>
    isHidden(table, mentions.get(table.name)) ? (
      <Badge tone="bad">Hidden</Badge>
    ) : (
      mentions.get(table.name)?.key !== undefined && <Badge tone="warn">Limited</Badge>
    );
  const isTaken = taken.some((it) => isSameName(it, group.trim()));
  const lack = !group.trim() ? "Name the group" : isTaken && "They have a policy already";
  return (
    <>
      <Section
        title={saved ? `The policy for ${whom(saved.group)}` : "Add a policy"}
        description="Choose a table, then what they may see of it. What is hidden never reaches them, or the model that answers them."
      >
        {!saved && (
          <GroupFields group={group} isTaken={isTaken} onChange={(group) => change({ group })} />
        )}
      </Section>
      <div className="policy-tables">
        <TableBrowser tables={tables} chosen={chosen} onChoose={setChosen} mark={mark}>
          {(table) => (
            <TableRules
              key={table.name}
              {...{ source, table, policy }}
              mentions={mentions.get(table.name)}
              onChange={(policy) => change({ policy })}
            />
          )}
        </TableBrowser>
      </div>
      {rules.length > 0 && (
        <Summary rules={rules} tables={tables} onChange={(policy) => change({ policy })} />
      )}
      <div className="save-bar card stack tight">
        <ErrorNotice error={save.error} />
        <div className="row">
          <p className="grow muted small" role="status">
            {lack || `${counted(rules.length, "rule")}${stored && ", not saved"}`}
          </p>
          <Button onClick={() => (stored ? open(discard) : leave())}>Cancel</Button>
          <Button
            variant="primary"
            disabled={Boolean(lack)}
            busy={save.isPending}
            onClick={() => save.mutate()}
          >
            Save the policy
          </Button>
        </div>
      </div>
      {dialog}
    </>
  );
}

interface GroupFieldsProps {
  group: string;
  isTaken: boolean;
  onChange: (group: string) => void;
}

function GroupFields({ group, isTaken, onChange }: GroupFieldsProps) {
  const [list, { groups }] = [useId(), useDirectory()];
  const [isGroup, setIsGroup] = useState(group !== EVERYONE);
  const error = isTaken ? "They have a policy already. Go back, and edit it." : undefined;
  return (
    <div className="policy-whom">
      <Select
        label="Applies to"
        error={isGroup ? undefined : error}
        value={isGroup ? "group" : EVERYONE}
        onChange={({ target }) => {
          setIsGroup(target.value !== EVERYONE);
          onChange(target.value === EVERYONE ? EVERYONE : "");
        }}
      >
        <option value={EVERYONE}>Everyone</option>
        <option value="group">A group</option>
      </Select>
      {isGroup && (
        <TextField
          label="Group"
          error={error}
          list={list}
          autoComplete="off"
          autoCapitalize="none"
          value={group}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
      <Suggestions id={list} values={groups} />
    </div>
  );
}

interface SummaryProps {
  rules: Rule[];
  tables: TableDetail[];
  onChange: (policy: Policy) => void;
}

/** Also the only way to a rule whose table or column is gone, and which blocks saving. */
function Summary({ rules, tables, onChange }: SummaryProps) {
  const [shown, more] = useMore(rules);
  const isGone = ({ table, column }: Rule) =>
    !tablesNamed(table, tables).some(
      ({ columns }) => column === undefined || columns.some((it) => isSameName(it.name, column)),
    );
  return (
    <Section title="All its rules">
      <ul className="card policy-rules">
        {shown.map((rule, place) => (
          <li key={place} className="row">
            <p className="grow muted">
              <RuleText rule={rule} />
            </p>
            {isGone(rule) && <Badge tone="bad">No longer exists</Badge>}
            <IconButton
              small
              icon={X}
              label={`Drop the rule that ${rule.column ?? rule.table} ${rule.effect} ${rule.filter ?? ""}`}
              onClick={() => onChange(rule.dropped())}
            />
          </li>
        ))}
      </ul>
      {more}
    </Section>
  );
}
