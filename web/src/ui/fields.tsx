import { Search } from "lucide-react";
import { useId, type ComponentProps, type ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: ReactNode;
  error?: string;
}

interface Wiring {
  id: string;
  className: string;
  "aria-describedby"?: string;
  "aria-invalid"?: boolean;
}

function Field({
  label,
  hint,
  error,
  children,
}: Labelled & { children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({
        id,
        className: "input",
        "aria-describedby": note ? `${id}-note` : undefined,
        "aria-invalid": error ? true : undefined,
      })}
      {note && (
        <p id={`${id}-note`} className={error ? "field-error" : "field-hint"}>
          {note}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, error, ...rest }: Labelled & ComponentProps<"input">) {
  return <Field {...{ label, hint, error }}>{(wiring) => <input {...wiring} {...rest} />}</Field>;
}

export function TextArea({ label, hint, error, ...rest }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field {...{ label, hint, error }}>
      {(wiring) => <textarea rows={3} {...wiring} {...rest} />}
    </Field>
  );
}

export function Select({ label, hint, error, ...rest }: Labelled & ComponentProps<"select">) {
  return <Field {...{ label, hint, error }}>{(wiring) => <select {...wiring} {...rest} />}</Field>;
}

export function Checkbox({ label, ...rest }: { label: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="checkbox">
      <input type="checkbox" {...rest} />
      {label}
    </label>
  );
}

export function SearchField({ label, ...rest }: { label: string } & ComponentProps<"input">) {
  return (
    <span className="search-field">
      <Search aria-hidden />
      <input type="search" className="input" aria-label={label} placeholder={label} {...rest} />
    </span>
  );
}
