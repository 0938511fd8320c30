import { lazy, Suspense } from "react";

export interface SqlEditorProps {
  label: string;
  value: string;
  onChange: (sql: string) => void;
  /** Its schema gives the completions. */
  source?: string;
  /** Underlines what the checker finds, which needs a whole query and a source. */
  checked?: boolean;
  autoFocus?: boolean;
  /** Ctrl or Cmd with Enter. */
  onRun?: () => void;
}

const Editor = lazy(() => import("./Editor"));

export function SqlEditor(props: SqlEditorProps) {
  return (
    <Suspense fallback={<pre className="sql-editor code">{props.value}</pre>}>
      <Editor {...props} />
    </Suspense>
  );
}
