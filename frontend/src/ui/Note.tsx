import clsx from "clsx";
import { CircleAlert, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const TONES = {
  quiet: { icon: Info, text: "text-muted", fill: "bg-chip" },
  busy: { icon: LoaderCircle, text: "text-link", fill: "bg-tint" },
  good: { icon: Info, text: "text-good", fill: "bg-good-tint" },
  warn: { icon: TriangleAlert, text: "text-warn", fill: "bg-warn-tint" },
  bad: { icon: CircleAlert, text: "text-bad", fill: "bg-bad-tint" },
};

export type Tone = keyof typeof TONES;

/** A sentence that stands out, with the buttons that act on it. */
export function Note({
  tone,
  actions,
  children,
  className,
  ...props
}: ComponentProps<"div"> & { tone: Tone; actions?: ReactNode }) {
  const { icon: Icon, text, fill } = TONES[tone];
  return (
    <div
      className={clsx("flex flex-wrap items-center gap-x-3 gap-y-1.5 rounded-lg px-3 py-2 text-sm", fill, className)}
      {...props}
    >
      <div className="flex min-w-0 flex-1 basis-52 gap-2">
        <Icon className={clsx("mt-0.5", text, tone === "busy" && "animate-spin")} />
        <div className="wrap-anywhere min-w-0 whitespace-pre-line">{children}</div>
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2 empty:hidden">{actions}</div>}
    </div>
  );
}

export function Tag({ tone = "quiet", children }: { tone?: Tone; children: ReactNode }) {
  const { text, fill } = TONES[tone];
  return (
    <span
      className={clsx(
        "inline-flex h-5 shrink-0 items-center gap-1 whitespace-nowrap rounded-md px-1.5 font-medium text-xs [&>svg]:size-3",
        text,
        fill,
      )}
    >
      {children}
    </span>
  );
}

export function Count({ count, label, className }: { count: number; label: string; className?: string }) {
  if (!count) return null;
  return (
    <span
      role="img"
      aria-label={label}
      className={clsx(
        "h-4.5 min-w-4.5 shrink-0 rounded-full bg-alert px-1.25 text-center font-semibold text-[11px] text-white leading-4.5",
        className,
      )}
    >
      {count > 99 ? "99+" : count}
    </span>
  );
}
