import { X } from "lucide-react";
import { useId, useRef, useState } from "react";

interface TagsFieldProps {
  label: string;
  hint?: string;
  value: string[];
  onChange: (value: string[]) => void;
  suggestions?: string[];
}

/** Enter starts another tag. Text that is still being typed counts as the last one. */
export function TagsField({ label, hint, value, onChange, suggestions = [] }: TagsFieldProps) {
  const id = useId();
  const input = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const tags = typed.trim() ? value.slice(0, -1) : value;
  const change = (tags: string[], typed: string) => {
    setTyped(typed);
    onChange(typed.trim() ? [...tags, typed.trim()] : tags);
  };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <div className="input tags">
        {tags.map((tag, place) => (
          <span key={place} className="chip">
            <span className="truncate">{tag}</span>
            <button
              type="button"
              aria-label={`Remove ${tag}`}
              onClick={() => {
                change(tags.toSpliced(place, 1), typed);
                input.current?.focus();
              }}
            >
              <X aria-hidden />
            </button>
          </span>
        ))}
        <input
          ref={input}
          id={id}
          list={suggestions.length > 0 ? `${id}-list` : undefined}
          aria-describedby={hint && `${id}-hint`}
          autoComplete="off"
          autoCapitalize="none"
          value={typed}
          onChange={(event) => change(tags, event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Backspace" && !typed) change(tags.slice(0, -1), "");
            if (event.key !== "Enter" || !typed.trim() || event.nativeEvent.isComposing) return;
            event.preventDefault();
            change([...new Set(value)], "");
          }}
        />
      </div>
      <Suggestions id={`${id}-list`} values={suggestions.filter((it) => !tags.includes(it))} />
      {hint && (
        <p id={`${id}-hint`} className="field-hint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {[...new Set(values)].map((it) => (
        <option key={it} value={it} />
      ))}
    </datalist>
  );
}
