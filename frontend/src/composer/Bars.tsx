import { CornerDownRight, type LucideIcon, Reply, X } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { useMessage } from "@/api/queries";
import { useRun } from "@/live/runs";
import { IconButton } from "@/ui/Button";
import { changeDraft, type Draft, focusComposer } from "./drafts";
import { quoteOf } from "./intents";

export const BAR_ID = "composer-bar";

export function cancelBar(group: string): void {
  changeDraft(group, { quote: undefined, append: undefined });
  focusComposer();
}

interface BarProps {
  group: string;
  icon: LucideIcon;
  title: string;
  hint: string;
  cancel: string;
  excerpt?: string;
}

function Bar({ group, icon: Icon, title, hint, cancel, excerpt }: BarProps) {
  return (
    <div className="flex items-start gap-2 rounded-t-[11px] border-b bg-side py-1.5 pr-1.5 pl-3.5 text-sm">
      <Icon className="mt-1.5 text-link" />
      <div id={BAR_ID} className="min-w-0 flex-1 py-1">
        <p className="wrap-anywhere">
          <span className="font-medium">{title}</span>
          <span className="text-muted"> · {hint}</span>
        </p>
        {excerpt && <p className="truncate text-muted">{excerpt}</p>}
      </div>
      <IconButton small icon={X} label={cancel} onClick={() => cancelBar(group)} />
    </div>
  );
}

export function QuoteBar({ group, quote }: { group: string; quote: NonNullable<Draft["quote"]> }) {
  const { t } = useTranslation();
  const original = useMessage(group, quote.id).data;
  const reply = useRun(original?.run)?.reply;

  // Recalled words must not live on in a stored draft.
  useEffect(() => {
    if (original?.recalled && quote.text) changeDraft(group, { quote: quoteOf(original) });
  }, [group, original, quote.text]);

  return (
    <Bar
      group={group}
      icon={Reply}
      title={t("composer.quoting", { name: quote.author.name })}
      hint={t(quote.author.kind === "bot" ? "composer.quoteOfBot" : "composer.quoteOfPerson")}
      cancel={t("composer.cancelQuote")}
      excerpt={original?.recalled ? t("chats.recalled") : quote.text || reply?.slice(0, 300) || t("run.card")}
    />
  );
}

export function AppendBar({ group, name }: { group: string; name: string }) {
  const { t } = useTranslation();
  return (
    <Bar
      group={group}
      icon={CornerDownRight}
      title={t("composer.appending", { name })}
      hint={t("composer.appendHint")}
      cancel={t("composer.cancelAppend")}
    />
  );
}
