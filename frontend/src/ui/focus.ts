import { useState } from "react";

/** What is in a menu or a popover is gone by the time that the focus returns, so its button stands in for it. */
export function currentOpener(): HTMLElement | null {
  const focused = document.activeElement as HTMLElement | null;
  const popup = focused?.closest("[data-radix-popper-content-wrapper] > [id]");
  return (popup && document.querySelector<HTMLElement>(`[aria-controls="${popup.id}"]`)) ?? focused;
}

/** Gives the focus back to what opened a dialog, unless something else has taken it. */
export function useReturnFocus() {
  const [opener] = useState(currentOpener);
  return (event: Event) => {
    event.preventDefault();
    if (document.activeElement === document.body) opener?.focus({ preventScroll: true });
  };
}

/** As `onOpenAutoFocus`, puts the focus on the popup itself. */
export function focusPopup(event: Event): void {
  event.preventDefault();
  (event.target as HTMLElement).focus({ preventScroll: true });
}
