import i18next from "i18next";
import { Check, Copy } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { type ButtonProps, IconButton } from "./Button";
import { toast } from "./Toasts";

/** navigator.clipboard exists only in a secure context, which a plain-HTTP LAN address is not. */
export function copy(text: string, button: HTMLElement): boolean {
  const field = Object.assign(document.createElement("textarea"), {
    value: text,
    readOnly: true,
    className: "sr-only",
  });
  // Beside the button, since a dialog lets nothing outside it take the focus.
  button.after(field);
  field.focus({ preventScroll: true });
  field.select();
  const copied = document.execCommand("copy");
  button.focus({ preventScroll: true });
  field.remove();
  if (!copied) toast(i18next.t("error.copy"), "bad");
  return copied;
}

export function CopyButton({ text, label, ...props }: ButtonProps & { text: string; label: string }) {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), 2000);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      {...props}
      small
      icon={copied ? Check : Copy}
      label={copied ? t("common.copied") : label}
      onClick={({ currentTarget }) => setCopied(copy(text, currentTarget))}
    />
  );
}

/** A link or token that the server shows only once. */
export function Secret({ value, label }: { value: string; label: string }) {
  return (
    <div className="flex items-center gap-2 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
      <code className="code min-w-0 flex-1 wrap-anywhere select-all">{value}</code>
      <CopyButton text={value} label={label} />
    </div>
  );
}
