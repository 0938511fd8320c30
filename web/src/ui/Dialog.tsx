import { useMutation } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, type ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { ErrorNotice } from "./states";

interface DialogProps {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  onClose: () => void;
  children?: ReactNode;
}

/** Open while it is rendered. The browser traps the focus, and gives it back. */
export function Dialog({ title, description, wide, onClose, children }: DialogProps) {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={id}
      // A dismissed file chooser's `cancel` bubbles up here too.
      onCancel={(event) => event.target === ref.current && onClose()}
    >
      <div className="stack">
        <div className="dialog-heading">
          <h2 id={id}>{title}</h2>
          {description && <p className="muted">{description}</p>}
        </div>
        {children}
      </div>
      <IconButton className="dialog-close" small icon={X} label="Close" onClick={onClose} />
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  submitLabel: string;
  cancelLabel?: string;
  danger?: boolean;
  disabled?: boolean;
  /** The dialog closes if it succeeds. If not, it shows why and keeps what was typed. */
  onSubmit: () => Promise<unknown>;
  /** More buttons, at the start of the row. */
  actions?: ReactNode;
}

/** With no children, a confirmation. */
export function FormDialog({
  submitLabel,
  cancelLabel = "Cancel",
  danger,
  disabled,
  onSubmit,
  actions,
  children,
  ...dialog
}: FormDialogProps) {
  const submit = useMutation({ mutationFn: onSubmit });
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          submit.mutate(undefined, { onSuccess: () => dialog.onClose() });
        }}
      >
        {children}
        <ErrorNotice error={submit.error} />
        <div className="dialog-actions">
          {actions && <div className="row grow">{actions}</div>}
          <Button onClick={dialog.onClose}>{cancelLabel}</Button>
          <Button
            type="submit"
            variant={danger ? "danger" : "primary"}
            busy={submit.isPending}
            disabled={disabled}
          >
            {submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
