import type { SqlEditorProps } from "./SqlEditor";

export default function Editor({ label, value, onChange }: SqlEditorProps) {
  return (
    <textarea
      className="input mono"
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
