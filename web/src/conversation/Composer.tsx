import { ArrowUp, Square } from "lucide-react";
import { useLayoutEffect, useRef, type ReactNode } from "react";
import { useStored } from "../lib/stored";
import { IconButton } from "../ui";
import "./conversation.css";

const MOST_CHARACTERS = 4000;
const FIELD = "question";

export const focusComposer = () => document.getElementById(FIELD)?.focus({ preventScroll: true });

/** On a touch screen, focus brings up a keyboard that covers the answer. */
const isTouched = () => matchMedia("(pointer: coarse)").matches;

/** After a press on a button that then disappears. */
export function refocusComposer() {
  if (!isTouched()) focusComposer();
}

interface ComposerProps {
  /** Where what is typed is kept. */
  draftKey: string;
  placeholder: string;
  onAsk: (question: string) => void;
  /** Given while an answer is on its way. */
  onStop?: () => void;
  /** Shown in a row of its own, below the text. */
  children?: ReactNode;
}

export function Composer({ draftKey, placeholder, onAsk, onStop, children }: ComposerProps) {
  const [draft, setDraft] = useStored(draftKey, "tab");
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    if (!field.current) return;
    field.current.style.height = "0";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [draft]);

  const question = draft.trim();
  const excess = [...question].length - MOST_CHARACTERS;
  const canAsk = question !== "" && excess <= 0 && !onStop;
  const submit = () => {
    if (!canAsk) return;
    setDraft("");
    onAsk(question);
  };
  return (
    <form
      className={children ? "composer tall" : "composer"}
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <textarea
        ref={field}
        id={FIELD}
        rows={1}
        dir="auto"
        aria-label="Question"
        enterKeyHint="send"
        autoFocus={!isTouched()}
        placeholder={placeholder}
        value={draft}
        onChange={(event) => setDraft(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Escape") onStop?.();
          if (event.key !== "Enter" || event.shiftKey) return;
          event.preventDefault();
          submit();
        }}
      />
      {children}
      {onStop ? (
        <IconButton
          key="stop"
          className="send stop"
          variant="secondary"
          icon={Square}
          label="Stop"
          onClick={onStop}
        />
      ) : (
        <IconButton
          key="ask"
          className="send"
          type="submit"
          variant="primary"
          icon={ArrowUp}
          label="Ask"
          disabled={!canAsk}
        />
      )}
      {excess > 0 && (
        <p className="field-error" role="alert">
          This is too long. Shorten it by {excess.toLocaleString()} characters.
        </p>
      )}
    </form>
  );
}
