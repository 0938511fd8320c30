import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Shield, Trash2 } from "lucide-react";
import { Link } from "wouter";
import { api, unwrap, type Schemas } from "../../api/client";
import type { Source } from "../../api/sources";
import { counted } from "../../lib/words";
import { Confirm, Item, Items, reload, Section, useDialog } from "../../manage";
import { IconButton, Loaded } from "../../ui";
import { rulesOf, type Policy, type Rule } from "./policy";

export const EVERYONE = "everyone";

const POLICY = "/api/v1/sources/{source}/policies/{group}";
const RULES_SHOWN = 4;

export function usePolicies(source: Source) {
  return useQuery({
    queryKey: ["policies", source.id],
    queryFn: async () => {
      const params = { path: { source: source.id } };
      return (await unwrap(api.GET("/api/v1/sources/{source}/policies", { params }))).policies;
    },
  });
}

export async function savePolicy(source: Source, group: string, body: Policy) {
  await unwrap(api.PUT(POLICY, { params: { path: { source: source.id, group } }, body }));
  await reload(["policies", source.id]);
}

async function removePolicy(source: Source, group: string) {
  await unwrap(api.DELETE(POLICY, { params: { path: { source: source.id, group } } }));
  await reload(["policies", source.id]);
}

export const whom = (group: string) => (group === EVERYONE ? group : `the group ${group}`);

export function RuleText({ rule: { table, column, effect, filter } }: { rule: Rule }) {
  return (
    <>
      <span className="rule-name">{column === undefined ? table : `${table}.${column}`}</span>{" "}
      {effect} {filter && <code>{filter}</code>}
    </>
  );
}

export function Policies({ source }: { source: Source }) {
  const { dialog, open, close } = useDialog();
  const editor = `/sources/${source.id}/policy`;
  const item = ({ group, policy }: Schemas["GroupPolicy"]) => {
    const rules = rulesOf(policy);
    const confirm = (
      <Confirm
        title={`Remove the policy for ${whom(group)}?`}
        verb="Remove"
        action={() => removePolicy(source, group)}
        done="The policy is removed"
        onClose={close}
      >
        They will at once see all that it hides, unless another policy hides it too.
      </Confirm>
    );
    const actions = (
      <>
        <Link
          href={`${editor}?${new URLSearchParams({ group })}`}
          className="button ghost icon small"
          aria-label={`Edit the policy for ${whom(group)}`}
          title="Edit"
        >
          <Pencil aria-hidden />
        </Link>
        <IconButton
          small
          icon={Trash2}
          label={`Remove the policy for ${whom(group)}`}
          onClick={() => open(confirm)}
        />
      </>
    );
    return (
      <Item key={group} icon={Shield} title={<strong>For {whom(group)}</strong>} actions={actions}>
        <ul className="muted small">
          {rules.length === 0 && <li>Only views are hidden</li>}
          {rules.slice(0, RULES_SHOWN).map((rule, place) => (
            <li key={place}>
              <RuleText rule={rule} />
            </li>
          ))}
          {rules.length > RULES_SHOWN && (
            <li>and {counted(rules.length - RULES_SHOWN, "more rule")}</li>
          )}
        </ul>
      </Item>
    );
  };
  return (
    <Section
      title="Policies"
      description="Keep tables, columns or rows from a group, or from everyone. Policies add up, and none binds those who manage the source."
      actions={
        <Link href={editor} className="button">
          <Plus aria-hidden />
          Add a policy
        </Link>
      }
    >
      <Loaded query={usePolicies(source)} lines={2}>
        {(policies) => (
          <Items empty="None yet. Whoever can ask this source sees all of it.">
            {policies.map(item)}
          </Items>
        )}
      </Loaded>
      {dialog}
    </Section>
  );
}
