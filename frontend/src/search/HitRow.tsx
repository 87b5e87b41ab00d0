import { Bot, MessageSquare, Paperclip } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useGroups } from "@/api/queries";
import type { Group, Hit } from "@/api/types";
import { useIdentity } from "@/chats/identity";
import { briefTime } from "@/lib/time";
import { withoutMarks } from "@/markdown/plain";
import { splitAtHits } from "./highlight";

const ICONS = { message: MessageSquare, file: Paperclip, run: Bot };

const ChatName = ({ group }: { group: Group }) => ` · ${useIdentity(group).name}`;

export const Marked = ({ text, query }: { text: string; query: string }) =>
  splitAtHits(text, query).map((piece, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the pieces have no identity but their place
      <mark key={index} className="rounded-xs bg-warn-tint font-semibold text-warn">
        {piece}
      </mark>
    ) : (
      piece
    ),
  );

export function HitRow({ hit, query }: { hit: Hit; query: string }) {
  const { t } = useTranslation();
  const group = useGroups().data?.find(({ id }) => id === hit.group);
  const Icon = ICONS[hit.kind] ?? MessageSquare;
  return (
    <>
      <span className="mt-0.5 mr-0.5 grid size-8 shrink-0 place-items-center rounded-lg bg-chip text-muted">
        <Icon role="img" aria-label={t(`search.kinds.${hit.kind}`)} />
      </span>
      <span className="min-w-0 flex-1">
        <span className="flex justify-between gap-2 text-muted text-xs">
          <span className="truncate">
            <span className="font-medium text-ink">{hit.author.name}</span>
            {group && <ChatName group={group} />}
          </span>
          <time className="shrink-0">{briefTime(hit.created_at)}</time>
        </span>
        <span className="wrap-anywhere line-clamp-2">
          <Marked text={withoutMarks(query) === query ? withoutMarks(hit.snippet) : hit.snippet} query={query} />
        </span>
      </span>
    </>
  );
}
