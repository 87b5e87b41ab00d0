import clsx from "clsx";
import { Ellipsis, Reply, SmilePlus } from "lucide-react";
import { ContextMenu, Toolbar } from "radix-ui";
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type TouchEvent,
  useEffect,
  useRef,
  useState,
} from "react";
import { useTranslation } from "react-i18next";
import type { Message } from "@/api/types";
import { quoteInComposer } from "@/composer/intents";
import { useLull } from "@/lib/useLull";
import { IconButton } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { Items, ReactionItems } from "./MenuItems";
import { useToggleReaction } from "./Reactions";
import { mayQuote, mayReact } from "./rules";

function openMenuAt(element: Element): void {
  const { left: clientX, bottom: clientY } = element.getBoundingClientRect();
  element.dispatchEvent(new window.MouseEvent("contextmenu", { bubbles: true, cancelable: true, clientX, clientY }));
}

/** A right-click on a link, a picture or selected words is meant for the browser's own menu. */
function leaveToBrowser(event: MouseEvent): void {
  const target = event.target as Element;
  const selection = getSelection();
  // A Mac selects the word under a right-click, so one word is not a selection.
  const selected = /\S\s+\S|.{12}/.test(String(selection)) && selection?.containsNode(target, true);
  if (event.button === 2 && (selected || target.closest("a, img"))) event.stopPropagation();
}

/** Lifting the finger after a long press would count as a click outside the menu. */
function keepMenuOpen(event: TouchEvent<HTMLElement>): void {
  if (event.currentTarget.dataset.state === "open") event.preventDefault();
}

function Bar({ message, pickReaction }: { message: Message; pickReaction: (event: MouseEvent) => void }) {
  const { t } = useTranslation();
  return (
    <Toolbar.Root
      aria-label={t("message.actions")}
      className={clsx(
        "absolute -top-3 right-3 z-10 flex rounded-lg border bg-raised p-0.5 opacity-0 shadow-xs md:right-5",
        "focus-within:opacity-100 group-hover:opacity-100 group-data-[state=open]:opacity-100",
        "pointer-coarse:pointer-events-none pointer-coarse:group-focus-within:pointer-events-auto pointer-coarse:group-focus-within:opacity-100",
      )}
    >
      {mayReact(message) && (
        <Toolbar.Button asChild aria-haspopup="menu" onClick={pickReaction}>
          <IconButton small icon={SmilePlus} label={t("message.addReaction")} />
        </Toolbar.Button>
      )}
      {mayQuote(message) && (
        <Toolbar.Button asChild onClick={() => quoteInComposer(message.group, message)}>
          <IconButton small icon={Reply} label={t("message.quote")} />
        </Toolbar.Button>
      )}
      {message.text && (
        <Toolbar.Button asChild>
          <CopyButton text={message.text} label={t("timeline.copy")} />
        </Toolbar.Button>
      )}
      <Toolbar.Button asChild aria-haspopup="menu" onClick={({ currentTarget }) => openMenuAt(currentTarget)}>
        <IconButton small icon={Ellipsis} label={t("message.more")} />
      </Toolbar.Button>
    </Toolbar.Root>
  );
}

interface ActionsProps {
  message: Message;
  /** The reader has just jumped here, so the focus follows. */
  marked: boolean;
  className: string;
  children: ReactNode;
}

/** A message's row, with its action bar and its menu. */
export function Actions({ message, marked, className, children }: ActionsProps) {
  const { t } = useTranslation();
  const row = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement>(null);
  const [onlyReactions, setOnlyReactions] = useState(false);
  // The bar is most of a row's elements, and nobody uses that of a row which is flying past.
  const [hasBar, addBar] = useLull();
  const toggle = useToggleReaction(message);

  useEffect(() => {
    if (!marked) return;
    // The list hides a row until it has been measured, and what is hidden cannot take the focus.
    const observer = new IntersectionObserver(([entry]) => {
      if (!entry?.isIntersecting) return;
      if (!document.activeElement?.closest("[role=dialog], aside")) row.current?.focus({ preventScroll: true });
      observer.disconnect();
    });
    observer.observe(row.current as HTMLElement);
    return () => observer.disconnect();
  }, [marked]);

  function onOpenChange(open: boolean) {
    if (!open) return setOnlyReactions(false);
    opener.current = row.current?.contains(document.activeElement) ? (document.activeElement as HTMLElement) : null;
  }

  function leave(): HTMLElement {
    const element = opener.current ?? (row.current as HTMLElement);
    element.focus({ preventScroll: true });
    return element;
  }

  // Only some systems turn these keys into a right-click.
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "F10" || !event.shiftKey) return;
    event.preventDefault();
    openMenuAt(event.target === row.current ? (row.current.lastElementChild as Element) : (event.target as Element));
  }

  function pickReaction({ currentTarget }: MouseEvent) {
    setOnlyReactions(true);
    openMenuAt(currentTarget);
  }

  return (
    <ContextMenu.Root modal={false} onOpenChange={onOpenChange}>
      <ContextMenu.Trigger
        asChild
        onContextMenuCapture={leaveToBrowser}
        onKeyDown={onKeyDown}
        onTouchEnd={keepMenuOpen}
      >
        <article
          ref={row}
          aria-label={message.kind === "notice" ? t("message.notice") : message.author.name}
          // A touch screen has no hover, so there a tap brings up the actions.
          tabIndex={-1}
          onFocus={addBar}
          onPointerMove={addBar}
          className={clsx(
            "group outline-none transition-colors pointer-coarse:select-none hover:bg-side/70 data-[state=open]:bg-side",
            className,
          )}
        >
          {children}
          {hasBar && <Bar message={message} pickReaction={pickReaction} />}
        </article>
      </ContextMenu.Trigger>
      <ContextMenu.Portal>
        <ContextMenu.Content
          aria-label={t("message.actions")}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (document.activeElement === document.body && row.current) leave();
          }}
          className="popup w-60 max-w-(--radix-context-menu-content-available-width) p-1"
        >
          {mayReact(message) && <ReactionItems message={message} toggle={toggle} />}
          {mayReact(message) && !onlyReactions && <ContextMenu.Separator className="my-1 border-t" />}
          {!onlyReactions && <Items message={message} leave={leave} />}
        </ContextMenu.Content>
      </ContextMenu.Portal>
    </ContextMenu.Root>
  );
}
