import { ChevronDown, Database, Plus } from "lucide-react";
import { useLocation } from "wouter";
import { useCurrentSource, useSources } from "../api/sources";
import { Menu, type ButtonProps } from "../ui";

export function SourcePicker(button: ButtonProps) {
  const sources = useSources().data ?? [];
  const [current, choose] = useCurrentSource();
  const [, navigate] = useLocation();
  const choices = sources.map(({ name }) => ({
    label: name,
    icon: Database,
    checked: name === current?.name,
    onSelect: () => choose(name),
  }));
  const add = {
    label: "Add data",
    icon: Plus,
    separated: true,
    onSelect: () => navigate("~/connect"),
  };
  return (
    <Menu
      label="Sources"
      icon={Database}
      className="source-picker"
      items={[...choices, add]}
      {...button}
    >
      <span className="visually-hidden">Source: </span>
      <span className="truncate">{current?.name ?? "None"}</span>
      <ChevronDown aria-hidden />
    </Menu>
  );
}
