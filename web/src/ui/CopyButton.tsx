import { Copy } from "lucide-react";
import { IconButton } from "./Button";
import { toast, toastError } from "./toast";

export function CopyButton({ label, text }: { label: string; text: string }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied");
    } catch {
      toastError(
        new Error("The browser does not let this page copy. Select the text, and copy it."),
      );
    }
  };
  return <IconButton small icon={Copy} label={label} onClick={() => void copy()} />;
}
