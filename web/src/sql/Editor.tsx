import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Wrench } from "lucide-react";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import { api, unwrap } from "../api/client";
import { useSources, useTables } from "../api/sources";
import { useDebounced } from "../lib/debounced";
import { messageOf, sentence } from "../lib/words";
import { Button, Spinner } from "../ui";
import { editorTheme } from "./editorTheme";
import { Findings } from "./Findings";
import { language } from "./language";
import type { SqlEditorProps } from "./SqlEditor";
import { laidOut, rangeOf } from "./tokens";

const schema = new Compartment();

// Left to itself, Chromium carries the replaced text's colour over in an inline style, which the
// content security policy forbids.
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput(event, editor) {
    // In a shadow root the event names no range, and the editor's own selection may lag.
    const selection = (editor.root as Partial<Document>).getSelection?.();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (event.inputType !== "insertText" || !event.data || !range || range.collapsed) return false;
    const from = editor.posAtDOM(range.startContainer, range.startOffset);
    const to = editor.posAtDOM(range.endContainer, range.endOffset);
    const insert = editor.state.toText(event.data);
    editor.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
    });
    return true;
  },
});

export default function Editor({
  label,
  value,
  onChange,
  source,
  checked,
  autoFocus,
  onRun,
}: SqlEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const dialect = useSources().data?.find((it) => it.name === source)?.dialect;
  const tables = useTables(source).data?.tables;
  const isChecked = Boolean(checked && source && value.trim());
  const { report, error } = useCheck(source, value, isChecked);

  const edited = useEffectEvent((sql: string) => sql !== value && onChange(sql));
  const run = useEffectEvent(() => {
    onRun?.();
    return true;
  });
  const create = useEffectEvent((root: ShadowRoot) => {
    const editor = new EditorView({
      root,
      parent: root,
      doc: value,
      selection: { anchor: value.replaceAll("\r\n", "\n").length },
      extensions: [
        history(),
        keymap.of([
          { key: "Mod-Enter", run: () => run() },
          { key: "Tab", run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        autocompletion({ icons: false, maxRenderedOptions: 8 }),
        schema.of([]),
        editorTheme,
        typingOverSelection,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.updateListener.of((it) => it.docChanged && edited(it.state.doc.toString())),
      ],
    });
    if (autoFocus) editor.focus();
    return editor;
  });

  useLayoutEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adopts its style sheet. Elsewhere it adds a style element, which
    // the content security policy forbids.
    const editor = create(host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" }));
    view.current = editor;
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    editor.dispatch({ changes: { from: 0, to: editor.state.doc.length, insert: value } });
  }, [value]);

  useEffect(() => {
    view.current?.dispatch({ effects: schema.reconfigure(language(dialect, tables ?? [])) });
  }, [dialect, tables]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !report) return;
    const sql = editor.state.doc.toString();
    const diagnostics = report.findings.flatMap(({ span, severity, message }) =>
      span
        ? {
            ...rangeOf(sql, span),
            severity: severity === "note" ? ("info" as const) : severity,
            message: sentence(message),
          }
        : [],
    );
    editor.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [report]);

  const mended = report?.fixed_sql;
  return (
    <div className="stack tight">
      <div ref={host} className="sql-editor" />
      {checked && (
        <div className="check-status row" role="status">
          <div className="grow">
            {report?.findings.length ? (
              // Here `fixed` speaks of the mended query, which is not yet the person's.
              <Findings findings={report.findings.map((it) => ({ ...it, fixed: false }))} />
            ) : error ? (
              <p className="muted">Not checked. {messageOf(error)}</p>
            ) : (
              isChecked && (
                <p className="row muted">
                  {report ? <CircleCheck aria-hidden /> : <Spinner />}
                  {report ? "The checker found nothing wrong" : "Checking"}
                </p>
              )
            )}
          </div>
          {mended && (
            <Button
              small
              icon={Wrench}
              onClick={() => {
                onChange(laidOut(mended));
                view.current?.focus();
              }}
            >
              Mend
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

/** The checker's report on exactly this text, once typing pauses. */
function useCheck(source: string | undefined, sql: string, enabled: boolean) {
  const isSettled = useDebounced(sql, 600) === sql;
  const { data, error } = useQuery({
    queryKey: ["check", source, sql],
    enabled: enabled && isSettled,
    gcTime: 10_000,
    refetchOnWindowFocus: false,
    queryFn: ({ signal }) => unwrap(api.POST("/api/v1/check", { body: { source, sql }, signal })),
  });
  return { report: data, error };
}
