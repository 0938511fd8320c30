import { Code, EyeOff, Plus, X } from "lucide-react";
import { useId, useState } from "react";
import type { Source, TableDetail } from "../../api/sources";
import { Suggestions, useMore } from "../../manage";
import { SqlEditor } from "../../sql/SqlEditor";
import { Button, Checkbox, IconButton, Notice } from "../../ui";
import { useDirectory } from "../people/directory";
import { conditionsOf, filterOf, OPERATORS, type Condition } from "./conditions";
import {
  isHidden,
  rulesAt,
  SHOWN,
  shownOf,
  withFilter,
  withHidden,
  withShown,
  type Mentions,
  type Policy,
  type Shown,
} from "./policy";

interface TableRulesProps {
  source: Source;
  table: TableDetail;
  policy: Policy;
  mentions?: Mentions;
  onChange: (policy: Policy) => void;
}

export function TableRules({ source, table, policy, mentions, onChange }: TableRulesProps) {
  const key = mentions?.key ?? table.name;
  const [rules, hidden] = [rulesAt(policy, key), isHidden(table, mentions)];
  const [columns, more] = useMore(table.columns, 100);
  return (
    <>
      <div className="row wrap policy-heading">
        <h3 className="grow">{table.name}</h3>
        <Checkbox
          label={`Hide this ${table.is_view ? "view" : "table"}`}
          checked={hidden}
          onChange={({ target }) => onChange(withHidden(policy, table, target.checked, mentions))}
        />
      </div>
      {table.is_view && (
        <Notice tone={hidden ? "neutral" : "warn"}>
          A view reads its tables whole, whatever their rules say. So it is hidden unless you show
          it, and then it needs rules of its own.
        </Notice>
      )}
      {hidden ? (
        !table.is_view && <Notice icon={EyeOff}>To them, this table does not exist.</Notice>
      ) : (
        <>
          <RowFilter
            source={source}
            table={table}
            filter={rules.row_filter ?? ""}
            onChange={(filter) => onChange(withFilter(policy, key, filter))}
          />
          <div className="stack tight">
            <h4>Columns</h4>
            <ul className="card policy-columns">
              {columns.map(({ name, samples }) => (
                <li key={name}>
                  <span className="truncate" title={name}>
                    {name}
                  </span>
                  <span className="muted small truncate">{samples[0]}</span>
                  <select
                    className={shownOf(rules, name) === "whole" ? "input" : "input limited"}
                    aria-label={`How ${name} is shown`}
                    value={shownOf(rules, name)}
                    onChange={({ target }) =>
                      onChange(withShown(policy, key, name, target.value as Shown))
                    }
                  >
                    <Options of={SHOWN} />
                  </select>
                </li>
              ))}
            </ul>
            {more}
          </div>
        </>
      )}
    </>
  );
}

function Options({ of }: { of: Record<string, string> }) {
  return Object.entries(of).map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

interface RowFilterProps {
  source: Source;
  table: TableDetail;
  filter: string;
  onChange: (filter: string) => void;
}

function RowFilter({ source, table, filter, onChange }: RowFilterProps) {
  const conditions = conditionsOf(filter, table.columns, source.dialect);
  const [prefersSql, setPrefersSql] = useState(!conditions);
  const [first] = table.columns;
  const change = (next: Condition[]) => onChange(filterOf(next, source.dialect));

  if (prefersSql || !conditions)
    return (
      <div className="stack tight">
        <h4>Rows</h4>
        <SqlEditor label="Row filter" source={source.name} value={filter} onChange={onChange} />
        <p className="field-hint">
          A condition that each visible row meets. <code>:login</code>, <code>:groups</code> and{" "}
          <code>:region</code> stand for the user’s name, their groups and an attribute of theirs.
        </p>
        {conditions && (
          <div className="row">
            <Button small onClick={() => setPrefersSql(false)}>
              Use simple conditions
            </Button>
          </div>
        )}
      </div>
    );
  return (
    <div className="stack tight">
      <div>
        <h4>Rows</h4>
        <p className="muted small">
          {conditions.length === 0 ? "They see every row." : "They see only the rows where:"}
        </p>
      </div>
      {conditions.map((condition, place) => (
        <ConditionFields
          key={place}
          table={table}
          place={place}
          condition={condition}
          onChange={(next) => change(conditions.toSpliced(place, 1, ...(next ? [next] : [])))}
        />
      ))}
      {conditions.length > 0 && (
        <p className="field-hint">
          {conditions.length > 1 && "A row must meet them all. "}
          {conditions.some((it) => it.operator === "IN") &&
            "A user who lacks the attribute sees no rows. "}
          Related tables are not filtered with it: give them conditions of their own.
        </p>
      )}
      <div className="row wrap">
        {first && (
          <Button
            small
            icon={Plus}
            onClick={() => change([...conditions, { column: first, operator: "=", value: "" }])}
          >
            Add a condition
          </Button>
        )}
        <Button small variant="ghost" icon={Code} onClick={() => setPrefersSql(true)}>
          Write SQL
        </Button>
      </div>
    </div>
  );
}

interface ConditionFieldsProps {
  table: TableDetail;
  place: number;
  condition: Condition;
  /** With nothing, it is removed. */
  onChange: (condition?: Condition) => void;
}

function ConditionFields({ table, place, condition, onChange }: ConditionFieldsProps) {
  const [list, { attributes }] = [useId(), useDirectory()];
  const { column, operator, value } = condition;
  const named = (name: string) => table.columns.find((it) => it.name === name);
  const isPersonal = operator === "IN";
  return (
    <div className="condition" role="group" aria-label={`Condition ${place + 1}`}>
      <select
        className="input"
        aria-label="Column"
        value={column.name}
        onChange={({ target }) => onChange({ ...condition, column: named(target.value) ?? column })}
      >
        {table.columns.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
      <select
        className="input"
        aria-label="Comparison"
        value={operator}
        onChange={({ target }) => {
          const next = target.value as Condition["operator"];
          onChange({ column, operator: next, value: isPersonal === (next === "IN") ? value : "" });
        }}
      >
        <Options of={OPERATORS} />
      </select>
      <input
        className="input"
        aria-label={isPersonal ? "Attribute" : "Value"}
        placeholder={isPersonal ? "login, groups or an attribute" : "Value"}
        list={list}
        autoComplete="off"
        autoCapitalize="none"
        value={value}
        onChange={({ target }) => onChange({ ...condition, value: target.value })}
      />
      <IconButton small icon={X} label="Remove the condition" onClick={() => onChange()} />
      <Suggestions
        id={list}
        values={
          isPersonal ? [...attributes, "login", "groups"] : (named(column.name)?.samples ?? [])
        }
      />
    </div>
  );
}
