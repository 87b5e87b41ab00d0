import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useId, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Button, type ButtonProps } from "./Button";
import { Note } from "./Note";

const FieldErrors = createContext<Record<string, string>>({});

export type Values = Record<string, string>;

interface FormProps {
  submit: (values: Values, form: HTMLFormElement) => Promise<unknown>;
  action: string;
  look?: ButtonProps["look"];
  wide?: boolean;
  /** One field, with the button beside it. */
  inline?: boolean;
  onCancel?: () => void;
  children?: ReactNode;
}

/** Shows the server's sentence about a field under that field, and any other above the button. */
export function Form({ submit, action, look = "primary", wide, inline, onCancel, children }: FormProps) {
  const { t } = useTranslation();
  const ref = useRef<HTMLFormElement>(null);
  const control = (name: string) => ref.current?.querySelector<HTMLElement>(`.control[name="${CSS.escape(name)}"]`);
  const { mutate, error, isPending } = useMutation({
    mutationFn: (form: HTMLFormElement) => submit(Object.fromEntries(new FormData(form)) as Values, form),
    onError: ({ fields = {} }) => {
      const wrong = Object.keys(fields).map(control).find(Boolean);
      // As the browser's own check would, so that a tab that hides the field opens.
      wrong?.dispatchEvent(new Event("invalid"));
      wrong?.focus();
    },
  });
  const fields = Object.entries(error?.fields ?? {});
  const unplaced = fields.filter(([name]) => !control(name)).map(([, sentence]) => sentence);
  const problem = fields.length ? unplaced.join(" ") : error?.message;
  return (
    <form
      ref={ref}
      className={inline ? "grid grid-cols-[1fr_auto] items-start gap-2" : "flex flex-col gap-4"}
      onSubmit={(event) => {
        event.preventDefault();
        // React carries the event of a form in a dialog to any form that opened it.
        event.stopPropagation();
        if (!isPending) mutate(event.currentTarget);
      }}
    >
      <FieldErrors value={error?.fields ?? {}}>{children}</FieldErrors>
      {problem && (
        <Note tone="bad" role="alert">
          {problem}
        </Note>
      )}
      <div className={inline ? "col-start-2 row-start-1 pt-6.5" : "flex justify-end gap-2 pt-1"}>
        {onCancel && <Button onClick={onCancel}>{t("common.cancel")}</Button>}
        <Button type="submit" look={look} busy={isPending} className={clsx(wide && "w-full")}>
          {action}
        </Button>
      </div>
    </form>
  );
}

interface Labelled {
  name: string;
  label: string;
  hint?: string;
}

function Field({ name, label, hint, children }: Labelled & { children: (props: object) => ReactNode }) {
  const id = useId();
  const error = use(FieldErrors)[name];
  const note = error ?? hint;
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <label htmlFor={id} className="font-medium text-sm">
        {label}
      </label>
      {children({ id, name, "aria-invalid": !!error, "aria-describedby": note ? `${id}-note` : undefined })}
      {note && (
        <p id={`${id}-note`} role={error && "alert"} className={clsx("text-xs", error ? "text-bad" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ name, label, hint, ...props }: Labelled & ComponentProps<"input">) {
  return (
    <Field {...{ name, label, hint }}>
      {(field) => <input autoComplete="off" className="control" {...field} {...props} />}
    </Field>
  );
}

export function TextArea({ name, label, hint, ...props }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field {...{ name, label, hint }}>
      {(field) => <textarea rows={3} className="control" {...field} {...props} />}
    </Field>
  );
}

export function Select({ name, label, hint, ...props }: Labelled & ComponentProps<"select">) {
  return (
    <Field {...{ name, label, hint }}>
      {(field) => (
        <div className="relative">
          <select className="control appearance-none truncate pr-8" {...field} {...props} />
          <ChevronDown className="pointer-events-none absolute top-2.5 right-2.5 text-muted" />
        </div>
      )}
    </Field>
  );
}
