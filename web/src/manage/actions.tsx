import { useMutation, type QueryKey } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { queryClient } from "../api/client";
import { Button, FormDialog, TextField, toast, toastError, type ButtonProps } from "../ui";

/** Resolves once the lists on the page are up to date. */
export async function reload(...keys: QueryKey[]) {
  await Promise.all(keys.map((queryKey) => queryClient.invalidateQueries({ queryKey })));
}

/** One dialog at a time. It belongs to the page, so it outlives the row that it removes. */
export function useDialog() {
  const [dialog, setDialog] = useState<ReactNode>();
  return { dialog, open: setDialog, close: () => setDialog(undefined) };
}

/** Does its work at a press, and says `done` or why it failed. */
export function ActionButton({
  action,
  done,
  ...button
}: ButtonProps & { action: () => Promise<unknown>; done: string }) {
  const { mutate, isPending } = useMutation({
    mutationFn: action,
    onSuccess: () => toast(done),
    onError: toastError,
  });
  return <Button small busy={isPending} onClick={() => mutate()} {...button} />;
}

interface ConfirmProps {
  title: string;
  verb: string;
  /** What is about to go, as its author wrote it. */
  quote?: string;
  /** For what takes other things with it: the name to type first. */
  typed?: string;
  action: () => Promise<unknown>;
  done: string;
  onClose: () => void;
  children: ReactNode;
}

export function Confirm({ verb, quote, typed, action, done, children, ...dialog }: ConfirmProps) {
  const [text, setText] = useState("");
  return (
    <FormDialog
      {...dialog}
      danger
      description={children}
      submitLabel={verb}
      disabled={typed !== undefined && text.trim() !== typed}
      onSubmit={() => action().then(() => toast(done))}
    >
      {quote && (
        <blockquote className="quoted">
          {quote.length > 300 ? `${quote.slice(0, 300)}…` : quote}
        </blockquote>
      )}
      {typed !== undefined && (
        <TextField
          label={`Type “${typed}” to confirm`}
          autoComplete="off"
          autoCapitalize="none"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      )}
    </FormDialog>
  );
}
