import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

const LOOKS = {
  primary: "bg-accent text-white enabled:hover:brightness-90",
  plain: "border border-edge bg-raised text-ink enabled:hover:bg-sunken",
  ghost: "text-muted enabled:hover:bg-hover enabled:hover:text-ink",
  danger: "bg-alert text-white enabled:hover:brightness-90",
};

export interface ButtonProps extends ComponentProps<"button"> {
  look?: keyof typeof LOOKS;
  icon?: LucideIcon;
  small?: boolean;
  /** Ignores clicks, but unlike `disabled` keeps the focus. */
  busy?: boolean;
}

export function Button({
  look = "plain",
  icon: Icon,
  small,
  busy,
  className,
  children,
  onClick,
  ...props
}: ButtonProps) {
  return (
    <button
      type="button"
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      className={clsx(
        "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap font-medium disabled:opacity-50",
        small ? "h-7 rounded-md text-sm pointer-coarse:h-8 [&>svg]:size-3.5" : "h-9 rounded-lg",
        children ? (small ? "px-2.5" : "px-3.5") : "aspect-square",
        LOOKS[look],
        className,
      )}
      {...props}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { label: string }) {
  return <Button look="ghost" aria-label={label} title={label} {...props} />;
}
