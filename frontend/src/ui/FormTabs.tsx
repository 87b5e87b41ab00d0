import clsx from "clsx";
import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { TAB } from "./Tabs";

/** Parts of one form. All stay mounted, so that they keep their values, and a field that is wrong opens its own. */
export function FormTabs({ tabs }: { tabs: Record<string, ReactNode> }) {
  const [open, setOpen] = useState(0);
  const parts = Object.entries(tabs);
  return (
    <Tabs.Root value={String(open)} onValueChange={(value) => setOpen(Number(value))} className="-mt-3">
      <Tabs.List className="flex flex-wrap border-b max-sm:justify-between">
        {parts.map(([label], index) => (
          <Tabs.Trigger
            key={label}
            value={String(index)}
            className={clsx(TAB, "whitespace-nowrap max-sm:px-0.5 max-sm:text-xs")}
          >
            {label}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {parts.map(([label, content], index) => (
        <Tabs.Content
          key={label}
          value={String(index)}
          forceMount
          hidden={index !== open}
          onInvalid={() => flushSync(() => setOpen(index))}
          // One height for all, or the tabs would move from under the pointer.
          className="relative -mx-5 flex h-[clamp(14rem,100dvh-17rem,36rem)] flex-col gap-4 overflow-y-auto border-b px-5 py-4 md:-mx-6 md:px-6 -outline-offset-2"
        >
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
