import { FileSpreadsheet } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api, unwrap, type Schemas } from "../api/client";
import { formatBytes, sentence, withoutFlags } from "../lib/words";
import { FormDialog, Notice, Progress, Select, TextField } from "../ui";
import { nameFor } from "./location";
import { upload } from "./upload";

type SourceDetail = Schemas["SourceDetail"];

interface UploadDialogProps {
  files: File[];
  taken: string[];
  onAdded: (source: SourceDetail) => Promise<void>;
  onDoubts: (source: SourceDetail) => void;
  onClose: () => void;
}

export function UploadDialog({ files, taken, onAdded, onDoubts, onClose }: UploadDialogProps) {
  const [name, setName] = useState(nameFor(files[0]?.name ?? "", taken));
  const [description, setDescription] = useState("");
  const [sent, setSent] = useState<{ done: number; total: number }>();
  const aborter = useRef<AbortController>(null);
  useEffect(() => () => aborter.current?.abort(), []);

  const submit = async () => {
    const form = new FormData();
    form.set("name", name.trim());
    form.set("description", description.trim());
    files.forEach((it) => form.append("file", it));
    aborter.current = new AbortController();
    try {
      const source = await upload(
        form,
        (done, total) => setSent({ done, total }),
        aborter.current.signal,
      );
      if (source.doubts.length > 0) onDoubts(source);
      else await onAdded(source);
    } finally {
      setSent(undefined);
    }
  };
  const isSending = sent && sent.done < sent.total;
  return (
    <FormDialog
      title={files.length > 1 ? `Upload ${files.length} files` : "Upload a file"}
      submitLabel="Upload"
      onSubmit={submit}
      onClose={onClose}
    >
      <ul className="files">
        {files.map((file, place) => (
          <li key={place} className="row">
            <FileSpreadsheet aria-hidden />
            <span className="grow truncate">{file.name}</span>
            <span className="muted small">{formatBytes(file.size)}</span>
          </li>
        ))}
      </ul>
      <TextField
        label="Name"
        hint="Letters, digits, - and _"
        required
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
      <TextField
        label="Description"
        placeholder="Optional"
        value={description}
        onChange={(event) => setDescription(event.target.value)}
      />
      {sent && (
        <div className="stack tight small muted">
          {isSending
            ? `Uploading: ${formatBytes(sent.done)} of ${formatBytes(sent.total)}`
            : "Reading the tables"}
          <Progress label="Upload" {...(isSending && sent)} />
        </div>
      )}
    </FormDialog>
  );
}

/** A file can be read in more than one way, and only its owner knows which is right. */
export function DoubtsDialog({ source, onClose }: { source: SourceDetail; onClose: () => void }) {
  const [order, setOrder] = useState("");
  const [mark, setMark] = useState("");
  const submit = async () => {
    if (!order && !mark) return;
    const options = {
      date_order: (order || undefined) as Schemas["DateOrder"] | undefined,
      decimal_mark: mark || undefined,
    };
    await unwrap(
      api.PATCH("/api/v1/sources/{source}", {
        params: { path: { source: source.name } },
        body: { import: options },
      }),
    );
  };
  return (
    <FormDialog
      title="Check how it was read"
      description={`Your data is uploaded, but some of it could be read in another way.`}
      submitLabel="Continue"
      cancelLabel="Skip"
      onSubmit={submit}
      onClose={onClose}
    >
      <Notice tone="warn">
        {source.doubts.map((it, place) => (
          <p key={place}>{sentence(withoutFlags(it))}</p>
        ))}
      </Notice>
      <div className="field-pair">
        <Select label="Dates" value={order} onChange={(event) => setOrder(event.target.value)}>
          <option value="">As read</option>
          <option value="dmy">Day first: 31/12</option>
          <option value="mdy">Month first: 12/31</option>
        </Select>
        <Select label="Decimals" value={mark} onChange={(event) => setMark(event.target.value)}>
          <option value="">As read</option>
          <option value=".">Point: 1,234.5</option>
          <option value=",">Comma: 1.234,5</option>
        </Select>
      </div>
    </FormDialog>
  );
}
