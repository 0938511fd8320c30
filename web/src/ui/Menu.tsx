import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { Fragment, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, IconButton, type ButtonProps } from "./Button";
import { moveFocus } from "./keys";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  onSelect: () => void;
  danger?: boolean;
  /** Set on every item of a choice among several. */
  checked?: boolean;
  /** Draws a line above it. */
  separated?: boolean;
}

const MARGIN = 8;

/** With children, a button that shows them. Without, an icon that `label` names. */
export function Menu({
  label,
  items,
  children,
  ...button
}: ButtonProps & { label: string; items: MenuItem[] }) {
  const id = useId();
  const trigger = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!isOpen || !trigger.current || !menu.current) return;
    const anchor = trigger.current.getBoundingClientRect();
    const { offsetWidth: width, offsetHeight: height, style } = menu.current;
    const fitsBelow = anchor.bottom + height + MARGIN < innerHeight;
    const fitsRight = anchor.left + width + MARGIN < innerWidth;
    style.top = `${Math.max(MARGIN, fitsBelow ? anchor.bottom + 4 : anchor.top - height - 4)}px`;
    style.left = `${Math.max(MARGIN, fitsRight ? anchor.left : anchor.right - width)}px`;
    menu.current.querySelector("button")?.focus({ preventScroll: true });
  }, [isOpen]);

  const close = () => {
    trigger.current?.focus();
    menu.current?.hidePopover();
  };
  const wiring = {
    ref: trigger,
    popoverTarget: id,
    "aria-haspopup": "menu",
    "aria-expanded": isOpen,
  } as const;
  return (
    <>
      {children ? (
        <Button {...wiring} {...button}>
          {children}
        </Button>
      ) : (
        <IconButton small label={label} {...wiring} {...button} icon={button.icon ?? Ellipsis} />
      )}
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        className={isOpen ? "menu" : "visually-hidden"}
        aria-label={label}
        onToggle={(event) => setOpen(event.newState === "open")}
        onKeyDown={(event) =>
          event.key === "Tab" ? close() : moveFocus(event, "ArrowUp", "ArrowDown")
        }
      >
        {isOpen &&
          items.map(({ label, icon: Icon, onSelect, danger, checked, separated }, place) => (
            <Fragment key={place}>
              {separated && place > 0 && <hr />}
              <button
                type="button"
                role={checked === undefined ? "menuitem" : "menuitemradio"}
                aria-checked={checked}
                className={danger ? "danger" : undefined}
                onClick={() => {
                  close();
                  onSelect();
                }}
              >
                {Icon && <Icon aria-hidden />}
                <span className="grow truncate">{label}</span>
                {checked && <Check aria-hidden />}
              </button>
            </Fragment>
          ))}
      </div>
    </>
  );
}
