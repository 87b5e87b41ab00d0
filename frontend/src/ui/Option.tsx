import clsx from "clsx";
import type { ComponentProps, KeyboardEvent } from "react";

/** Safari ends the composition before the Enter that picks a candidate, which then differs only by its keyCode. */
export const isImeKey = (event: globalThis.KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Runs the action of the key that was pressed, unless the key belongs to an input method. */
export function handleKey(event: KeyboardEvent, actions: Record<string, () => void>): void {
  if (isImeKey(event.nativeEvent) || event.shiftKey || !(event.key in actions)) return;
  event.preventDefault();
  actions[event.key]?.();
}

/** As a ref, scrolls its element into view. */
export const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

/** An item of a listbox. The focus stays in the text field, which handles the keys. */
export function Option({ active, className, ...props }: ComponentProps<"button"> & { active: boolean }) {
  return (
    <button
      ref={active ? reveal : undefined}
      type="button"
      role="option"
      tabIndex={-1}
      aria-selected={active}
      onMouseDown={(event) => event.preventDefault()}
      className={clsx("flex w-full gap-2 rounded-lg px-2 text-left hover:bg-hover aria-selected:bg-tint", className)}
      {...props}
    />
  );
}
