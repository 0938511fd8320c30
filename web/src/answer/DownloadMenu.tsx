import { useMutation } from "@tanstack/react-query";
import { Download, FileSpreadsheet, FileText, Image } from "lucide-react";
import { api, unwrap } from "../api/client";
import { usePhone } from "../lib/media";
import { Menu, toast, toastError } from "../ui";

interface DownloadMenuProps {
  title: string;
  source: string;
  sql: string;
  /** The person has already let this query past the cost gate. */
  allowCostly?: boolean;
  image: () => Promise<Blob>;
}

export function DownloadMenu({ title, source, sql, allowCostly, image }: DownloadMenuProps) {
  const exported = async (format: "csv" | "xlsx") => {
    const call = api.POST("/api/v1/export", {
      body: { source, sql, format, allow_costly: allowCostly },
      parseAs: "blob",
    });
    const file = await unwrap(call);
    const notes = (await call).response.headers.get("x-querent-note");
    if (notes) toast(notes.split(",").map(decodeURIComponent).join(" "));
    return file;
  };
  const { mutate, isPending } = useMutation({
    mutationFn: async (format: "csv" | "xlsx" | "png") =>
      save(await (format === "png" ? image() : exported(format)), `${fileStem(title)}.${format}`),
    onError: toastError,
  });
  const items = [
    { label: "CSV", icon: FileText, onSelect: () => mutate("csv") },
    { label: "Excel", icon: FileSpreadsheet, onSelect: () => mutate("xlsx") },
    { label: "Image", icon: Image, onSelect: () => mutate("png") },
  ];
  return (
    <Menu label="Download" small variant="ghost" icon={Download} busy={isPending} items={items}>
      {!usePhone() && "Download"}
    </Menu>
  );
}

const fileStem = (title: string) =>
  (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["result"]).slice(0, 8).join("-").slice(0, 80);

function save(file: Blob, download: string) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
