import clsx from "clsx";
import { Check, CircleAlert, CircleHelp, Clock } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import type { Link, Message } from "@/api/types";
import { ActionButton } from "@/ui/Action";
import { type Mark, useMarks } from "./marks";
import { isUp, Reason } from "./parts";
import { useLinks } from "./queries";

const LOOKS = {
  pending: { icon: Clock, colour: "text-muted" },
  held: { icon: Clock, colour: "text-warn" },
  unknown: { icon: CircleHelp, colour: "text-warn" },
  failed: { icon: CircleAlert, colour: "text-bad" },
};

interface Trouble {
  state: keyof typeof LOOKS;
  place: string;
  reason: string;
  /** A run's card also carries its approvals and questions, so several deliveries may share a fate. */
  ids: string[];
}

function TroubleLine({ state, place, reason, ids }: Trouble) {
  const { t } = useTranslation();
  const { icon: Icon, colour } = LOOKS[state];
  return (
    <div className="mt-1 flex flex-wrap items-center gap-x-2 gap-y-1 text-sm">
      <p className="flex min-w-0 gap-1.5">
        <Icon className={clsx("mt-0.5", colour)} />
        <span className="wrap-anywhere min-w-0 text-muted">
          <span className={clsx("font-medium", colour)}>{t(`delivery.${state}`, { place })}</span>{" "}
          <Reason text={reason} />
        </span>
      </p>
      {(state === "failed" || state === "unknown") && (
        <ActionButton small act={() => Promise.all(ids.map((id) => api.post(`/deliveries/${id}/resend`)))}>
          {t("outbox.resend")}
        </ActionButton>
      )}
    </div>
  );
}

function Marks({ message, links }: { message: Message; links: Link[] }) {
  const { t } = useTranslation();
  const troubles = new Map<string, Trouble>();
  const well = new Map<string, Mark["state"]>();
  const marks = useMarks(message);
  for (const { id, chat, state, reason_text } of marks) {
    if (state === "skipped") continue;
    const link = links.find((each) => each.chat === chat);
    const place = link
      ? t("im.chatOn", { chat: link.chat_name, platform: t(`im.${link.platform}`) })
      : t("im.formerChat");
    const down = link && !isUp(link.state) && t("delivery.down", { state: t(`im.state.${link.state}`) });
    const reason = reason_text || down || "";
    if (state === "sent" || (state === "pending" && !reason)) {
      if (well.get(place) !== "pending") well.set(place, state);
      continue;
    }
    const key = [chat, state, reason].join();
    troubles.set(key, { state, place, reason, ids: [...(troubles.get(key)?.ids ?? []), id] });
  }
  if (troubles.size) return [...troubles].map(([key, trouble]) => <TroubleLine key={key} {...trouble} />);
  if (!well.size) return null;
  const Icon = [...well.values()].includes("pending") ? Clock : Check;
  const label = [...well].map(([place, state]) => t(`delivery.${state}`, { place })).join("\n");
  return (
    <span role="img" aria-label={label} title={label} className="absolute right-0 bottom-1 p-1 text-muted">
      <Icon className="size-3" />
    </span>
  );
}

/** How a message has fared in the group's linked chats. */
export function Deliveries({ message }: { message: Message }) {
  const links = useLinks(message.group).data;
  return links?.length ? <Marks message={message} links={links} /> : null;
}
