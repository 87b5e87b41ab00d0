import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";

/** Parts of one form. All stay mounted, so that they keep their values, and a field that is wrong opens its own. */
export function FormTabs({ tabs }: { tabs: Record<string, ReactNode> }) {
  const [open, setOpen] = useState(0);
  const parts = Object.entries(tabs);
  return (
    <Tabs.Root value={String(open)} onValueChange={(value) => setOpen(Number(value))} className="-mt-2">
      <Tabs.List className="flex justify-between overflow-x-auto border-b sm:justify-start sm:gap-4">
        {parts.map(([label], index) => (
          <Tabs.Trigger
            key={label}
            value={String(index)}
            className="h-9 shrink-0 border-transparent border-b-2 px-1 font-medium text-muted text-sm -outline-offset-2 hover:text-ink aria-selected:border-link aria-selected:text-link"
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
          className="relative -mx-2 flex h-[clamp(14rem,100dvh-17rem,36rem)] flex-col gap-4 overflow-y-auto px-2 pt-4 pb-1 -outline-offset-2"
        >
          {content}
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
