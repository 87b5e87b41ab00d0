import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

export const TAB =
  "-mb-px h-10 border-transparent border-b-2 px-3 font-medium text-muted text-sm -outline-offset-2 hover:text-ink aria-selected:border-link aria-selected:text-link";

interface TabsProps<T extends string> {
  label: string;
  value: T;
  options: Partial<Record<T, string>>;
  onChange: (value: T) => void;
  /** The chosen tab's content. */
  children: ReactNode;
}

export function Tabs<T extends string>({ label, value, options, onChange, children }: TabsProps<T>) {
  return (
    <Radix.Root value={value} onValueChange={(to) => onChange(to as T)} className="flex min-h-0 flex-1 flex-col">
      <Radix.List aria-label={label} className="flex shrink-0 border-b px-1">
        {(Object.keys(options) as T[]).map((option) => (
          <Radix.Trigger key={option} value={option} className={TAB}>
            {options[option]}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
