import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/api/client";
import type { Run } from "@/api/types";
import { loadRun } from "@/live/runs";
import { jumpToCard } from "@/timeline/jump";
import { useAction } from "@/ui/Action";

interface FactProps {
  icon: LucideIcon;
  onClick?: () => void;
  expanded?: boolean;
  children: ReactNode;
}

export function Fact({ icon: Icon, onClick, expanded, children }: FactProps) {
  const Tag = onClick ? "button" : "span";
  return (
    <Tag
      type={onClick && "button"}
      onClick={onClick}
      aria-expanded={expanded}
      className="flex min-h-6 items-center gap-1.5 rounded text-left text-muted text-xs underline-offset-2 enabled:hover:text-link enabled:hover:underline"
    >
      <Icon className="size-3.5" />
      <span className="wrap-anywhere">{children}</span>
    </Tag>
  );
}

/** Jumps to a run's card, which may be outside the loaded history. */
export function RunLink({ run, icon, children }: { run: string | null; icon: LucideIcon; children: ReactNode }) {
  const { mutate } = useAction();
  const jump = () => mutate(() => loadRun(() => api.get<Run>(`/runs/${run}`)).then(jumpToCard));
  return (
    <Fact icon={icon} onClick={run ? jump : undefined}>
      {children}
    </Fact>
  );
}
