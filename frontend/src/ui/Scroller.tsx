import clsx from "clsx";
import type { ComponentProps } from "react";

/** A box that scrolls, by keyboard too. */
export function Scroller({ className, ...props }: ComponentProps<"div">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: Safari scrolls by keyboard only what can take the focus
  return <div tabIndex={0} className={clsx("relative overflow-auto -outline-offset-2", className)} {...props} />;
}
