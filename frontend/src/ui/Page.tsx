import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Scroller } from "./Scroller";

/** A screen other than a chat. */
export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <main className="flex min-h-0 min-w-0 flex-1 flex-col bg-side">
      <header className="flex h-14 shrink-0 items-center justify-between border-b bg-surface px-4 md:px-6">
        <h1 className="font-semibold text-lg">{title}</h1>
        {actions}
      </header>
      <Scroller className="flex-1">
        <div className="mx-auto flex min-h-full max-w-3xl flex-col gap-8 p-4 md:p-8">{children}</div>
      </Scroller>
    </main>
  );
}

/** A link among a page's `actions`. */
export function PageLink({ icon: Icon, children, ...props }: ComponentProps<"a"> & { icon: LucideIcon }) {
  return (
    <a className="flex h-9 items-center gap-1.5 rounded-lg px-3 font-medium text-link hover:bg-hover" {...props}>
      <Icon />
      {children}
    </a>
  );
}

interface SectionProps {
  title: string;
  text?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function Section({ title, text, action, children }: SectionProps) {
  return (
    <section aria-label={title}>
      <div className="mb-3 flex items-end justify-between gap-4">
        <div className="min-w-0">
          <h2 className="font-semibold">{title}</h2>
          {text && <p className="text-muted text-sm">{text}</p>}
        </div>
        {action}
      </div>
      <div className="rounded-xl border bg-surface">{children}</div>
    </section>
  );
}

export function Rows({ children }: { children: ReactNode }) {
  return <ul className="divide-y">{children}</ul>;
}

interface RowProps {
  lead?: ReactNode;
  title: string;
  tags?: ReactNode;
  text?: ReactNode;
  children?: ReactNode;
}

export function Row({ lead, title, tags, text, children }: RowProps) {
  return (
    <li className="flex min-h-14 items-center gap-3 px-4 py-2.5">
      {lead}
      <div className="min-w-0 flex-1">
        <div className="flex flex-wrap items-center gap-x-2">
          <span className="truncate font-medium">{title}</span>
          {tags}
        </div>
        {text && <div className="wrap-anywhere text-muted text-sm">{text}</div>}
      </div>
      {children}
    </li>
  );
}
