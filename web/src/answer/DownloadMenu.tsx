import { useMutation } from "@tanstack/react-query";
import { Download, FileSpreadsheet, FileText, Image } from "lucide-react";
import { useState } from "react";
import { api, ApiError, unwrap } from "../api/client";
import { usePhone } from "../lib/media";
import { sentence, withoutFlags } from "../lib/words";
import { FormDialog, Menu, toast, toastError } from "../ui";

interface DownloadMenuProps {
  title: string;
  source: string;
  sql: string;
  /** The person has already let this query past the cost gate. */
  allowCostly?: boolean;
  image: () => Promise<Blob>;
}

type Format = "csv" | "xlsx";

/** The cost gate's refusal has the guard's code, and differs only in its advice. */
const isCostly = (error: unknown) =>
  error instanceof ApiError && error.code === "refused" && error.message.includes("--max-cost");

export function DownloadMenu({ title, source, sql, allowCostly, image }: DownloadMenuProps) {
  const [heldBack, setHeldBack] = useState<Format>();
  const exported = async (format: Format, allow_costly = allowCostly) => {
    const call = api.POST("/api/v1/export", {
      body: { source, sql, format, allow_costly },
      parseAs: "blob",
    });
    const file = await unwrap(call);
    const notes = (await call).response.headers.get("x-querent-note");
    if (notes)
      toast(
        notes
          .split(",")
          .map((it) => sentence(withoutFlags(decodeURIComponent(it))))
          .join(" "),
      );
    return file;
  };
  const nameOf = (format: string) => `${fileStem(title)}.${format}`;
  const { mutate, isPending } = useMutation({
    mutationFn: async (format: Format | "png") =>
      save(await (format === "png" ? image() : exported(format)), nameOf(format)),
    onError: (error, format) =>
      format !== "png" && isCostly(error) ? setHeldBack(format) : toastError(error),
  });
  const items = [
    { label: "CSV", icon: FileText, onSelect: () => mutate("csv") },
    { label: "Excel", icon: FileSpreadsheet, onSelect: () => mutate("xlsx") },
    { label: "Image", icon: Image, onSelect: () => mutate("png") },
  ];
  return (
    <>
      <Menu label="Download" small variant="ghost" icon={Download} busy={isPending} items={items}>
        {!usePhone() && "Download"}
      </Menu>
      {heldBack && (
        <FormDialog
          title="This download would be heavy work"
          description="It runs the query again for every row, which may slow the database."
          submitLabel="Download anyway"
          onSubmit={async () => save(await exported(heldBack, true), nameOf(heldBack))}
          onClose={() => setHeldBack(undefined)}
        />
      )}
    </>
  );
}

const fileStem = (title: string) =>
  (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["result"]).slice(0, 8).join("-").slice(0, 80);

function save(file: Blob, download: string) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
