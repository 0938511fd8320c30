import { useMutation } from "@tanstack/react-query";
import { Database, Disc3, Upload } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useLocation } from "wouter";
import { api, queryClient, unwrap, type Schemas } from "../api/client";
import { useCurrentSource, useSources } from "../api/sources";
import { ModelReadiness } from "../conversation/Readiness";
import { ErrorNotice, Spinner, toast, useTitle } from "../ui";
import "./connect.css";
import { DatabaseDialog } from "./DatabaseDialog";
import { DoubtsDialog, UploadDialog } from "./UploadDialog";

export function ConnectPage() {
  const taken = useSources().data?.map((it) => it.name) ?? [];
  const [, choose] = useCurrentSource();
  const [, navigate] = useLocation();
  const [files, setFiles] = useState<File[]>([]);
  const [doubted, setDoubted] = useState<Schemas["SourceDetail"]>();
  const [isConnecting, setConnecting] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);
  const isDragging = useDroppedFiles(setFiles);
  useTitle("Add data");

  const onAdded = async ({ name }: { name: string }) => {
    choose(name);
    await queryClient.invalidateQueries({ queryKey: ["sources"] });
    if (!taken.includes(name)) toast(`Added ${name}`);
    navigate("/");
  };
  const demo = useMutation({
    mutationFn: async () => onAdded(await unwrap(api.POST("/api/v1/demo"))),
  });

  return (
    <div className="home connect">
      <header>
        <h1>{taken.length > 0 ? "Add data" : "Welcome to Querent"}</h1>
        <p className="muted">
          {taken.length > 0
            ? "Querent reads your data, and never changes it."
            : "Ask in plain words, and get answers that are checked against your data."}
        </p>
      </header>
      <button
        type="button"
        className={isDragging ? "dropzone dragging" : "dropzone"}
        onClick={() => chooser.current?.click()}
      >
        <span className="option-icon">
          <Upload aria-hidden />
        </span>
        <strong>Drop a file here, or choose one</strong>
        <span className="muted small">CSV, Excel, Parquet, JSON or SQLite</span>
      </button>
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={(event) => {
          setFiles([...(event.target.files ?? [])]);
          event.target.value = "";
        }}
      />
      <div className="options">
        <button type="button" className="option card" onClick={() => setConnecting(true)}>
          <span className="option-icon">
            <Database aria-hidden />
          </span>
          <span>
            <strong>Connect a database</strong>
            <span className="muted small">PostgreSQL, MySQL, SQL Server, Oracle</span>
          </span>
        </button>
        <button
          type="button"
          className="option card"
          onClick={() => !demo.isPending && demo.mutate()}
        >
          <span className="option-icon">
            {demo.isPending ? <Spinner /> : <Disc3 aria-hidden />}
          </span>
          <span>
            <strong>Try the demo</strong>
            <span className="muted small">A music store’s customers and sales</span>
          </span>
        </button>
      </div>
      <ErrorNotice error={demo.error} />
      <ModelReadiness />
      {files.length > 0 && (
        <UploadDialog
          {...{ files, taken, onAdded }}
          onDoubts={setDoubted}
          onClose={() => setFiles([])}
        />
      )}
      {doubted && <DoubtsDialog source={doubted} onClose={() => void onAdded(doubted)} />}
      {isConnecting && (
        <DatabaseDialog {...{ taken, onAdded }} onClose={() => setConnecting(false)} />
      )}
    </div>
  );
}

/** Takes files that are dropped anywhere on the page, and says whether some are being dragged over it. */
function useDroppedFiles(onDrop: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const aborter = new AbortController();
    const listener = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setDragging(
        event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null),
      );
      if (event.type === "drop") onDrop([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, listener, { signal: aborter.signal });
    return () => aborter.abort();
  }, [onDrop]);
  return isDragging;
}
