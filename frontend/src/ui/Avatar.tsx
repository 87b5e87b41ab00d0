import clsx from "clsx";
import { Bot, Hash } from "lucide-react";

const COLOURS = ["#3b5bdb", "#0b7285", "#23773a", "#b4480b", "#a61e4d", "#7048c8", "#1864ab", "#862e9c"];

const SIZES = {
  small: "size-6 rounded-md text-xs [&>svg]:size-3.5",
  medium: "size-9 rounded-[10px] text-lg [&>svg]:size-5",
  large: "size-10 rounded-xl text-lg [&>svg]:size-5",
};

interface AvatarProps {
  name: string;
  kind?: "user" | "bot" | "group";
  emoji?: string;
  size?: keyof typeof SIZES;
}

/** People are round; bots and groups are square. */
export function Avatar({ name, kind = "user", emoji, size = "medium" }: AvatarProps) {
  const letters = [...name];
  const colour = COLOURS[letters.reduce((sum, letter) => sum + (letter.codePointAt(0) ?? 0), 0) % COLOURS.length];
  return (
    <span
      aria-hidden
      style={kind === "bot" ? undefined : { background: colour, borderRadius: kind === "user" ? "50%" : undefined }}
      className={clsx(
        "grid shrink-0 select-none place-items-center overflow-hidden font-semibold leading-none",
        SIZES[size],
        kind === "bot" ? "bg-tint text-link" : "text-white",
      )}
    >
      {kind === "bot" ? emoji || <Bot /> : kind === "group" ? <Hash /> : letters[0]?.toUpperCase()}
    </span>
  );
}
