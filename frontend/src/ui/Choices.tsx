import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

interface SegmentsProps<T extends string> {
  label: string;
  hideLabel?: boolean;
  name?: string;
  value: T;
  options: Record<T, string>;
  onChange: (value: T) => void;
}

/** A few choices side by side. */
export function Segments<T extends string>({ label, hideLabel, name, value, options, onChange }: SegmentsProps<T>) {
  const id = useId();
  return (
    <fieldset className="min-w-0">
      <legend className={hideLabel ? "sr-only" : "mb-1.5 font-medium text-sm"}>{label}</legend>
      <div className="flex rounded-lg bg-rail p-0.5">
        {(Object.keys(options) as T[]).map((option) => (
          <label
            key={option}
            className={clsx(
              "relative flex min-h-8 flex-auto items-center justify-center rounded-md px-1.5 text-center text-sm outline-link sm:px-3 has-focus-visible:outline-2",
              option === value ? "bg-raised font-medium shadow-sm" : "text-muted hover:text-ink",
            )}
          >
            <input
              type="radio"
              name={name ?? id}
              value={option}
              checked={option === value}
              onChange={() => onChange(option)}
              className="absolute inset-0 size-full cursor-pointer opacity-0"
            />
            {options[option]}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

interface ChoicesProps {
  label: string;
  hint?: string;
  whole?: boolean;
  children: ReactNode;
}

/** A list of radio buttons or checkboxes, each a `Choice`. A long one scrolls, unless it must be seen `whole`. */
export function Choices({ label, hint, whole, children }: ChoicesProps) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium text-sm">{label}</legend>
      {hint && <p className="-mt-1.5 mb-1.5 text-muted text-xs">{hint}</p>}
      <div className={clsx("divide-y overflow-y-auto rounded-lg border", !whole && "max-h-72")}>{children}</div>
    </fieldset>
  );
}

export function Choice({ children, ...props }: ComponentProps<"input">) {
  return (
    <label className="flex min-h-10 cursor-pointer items-center gap-2.5 px-3 py-1.5 hover:bg-hover has-disabled:cursor-default has-checked:bg-tint/60">
      <input type="radio" className="size-4 shrink-0 accent-accent" {...props} />
      {children}
    </label>
  );
}

/** The name of a choice, over a line that says what it does. */
export function Explained({ name, text }: { name: string; text: string }) {
  return (
    <span className="text-sm">
      {name} <span className="block text-muted text-xs">{text}</span>
    </span>
  );
}
