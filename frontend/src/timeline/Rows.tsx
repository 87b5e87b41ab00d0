import clsx from "clsx";
import { CircleAlert, Clock } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Author, Message } from "@/api/types";
import { Files } from "@/attachments/Files";
import { resend, takeBack, type Unsent, withdraw } from "@/composer/outbox";
import { Deliveries } from "@/im/Deliveries";
import { Origin } from "@/im/Origin";
import { clockTime, dayName, fullTime, sameDay } from "@/lib/time";
import { Markdown } from "@/markdown/Markdown";
import { Actions } from "@/messages/Actions";
import { Body, Quote } from "@/messages/Body";
import { isQuiet, QuietLine } from "@/messages/QuietLine";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Tag } from "@/ui/Note";

const JOINS_WITHIN_MS = 5 * 60_000;

const ROW = "relative flex gap-2.5 px-3 py-1 md:gap-3 md:px-5";

/** Whether a text goes under the name on the one before it. */
function follows(previous: Message | undefined, author: string | undefined, at: number, origin = ""): boolean {
  if (previous?.kind !== "text" || previous.author.id !== author || previous.recalled) return false;
  if (previous.origin !== origin) return false;
  return at - Date.parse(previous.created_at) < JOINS_WITHIN_MS && sameDay(at, previous.created_at);
}

interface FrameProps {
  group: string;
  author: Author;
  at: string | number;
  origin?: string;
  joined: boolean;
  children: ReactNode;
}

function Frame({ group, author, at, origin, joined, children }: FrameProps) {
  const emoji = useSeats(group).data?.find(({ bot }) => bot === author.id)?.avatar;
  return (
    <>
      <div className="w-9 shrink-0">{!joined && <Avatar name={author.name} kind={author.kind} emoji={emoji} />}</div>
      <div className="min-w-0 max-w-4xl flex-1">
        {!joined && (
          <div className="-mt-0.5 flex items-center gap-2">
            <span className="truncate font-semibold">{author.name}</span>
            {author.kind === "bot" && <Tag>Bot</Tag>}
            <time title={fullTime(at)} className="shrink-0 text-muted text-xs">
              {clockTime(at)}
            </time>
            <Origin platform={origin} />
          </div>
        )}
        {children}
      </div>
    </>
  );
}

function Divider({ unread, children }: { unread?: boolean; children: string }) {
  const line = <span className={clsx("h-px flex-1", unread ? "bg-link" : "bg-line")} />;
  return (
    <p
      className={clsx(
        "flex items-center gap-3 px-3 pt-3 pb-1 font-medium text-xs md:px-5",
        unread ? "text-link" : "text-muted",
      )}
    >
      {line}
      {children}
      {line}
    </p>
  );
}

interface MessageRowProps {
  message: Message;
  previous?: Message;
  firstUnread: boolean;
  marked: boolean;
}

export const MessageRow = memo(function MessageRow({ message, previous, firstUnread, marked }: MessageRowProps) {
  const { t } = useTranslation();
  const me = useMe();
  const { group, author, kind, mentions, origin, created_at: at } = message;
  const quiet = isQuiet(message);
  const forMe = author.id !== me.id && mentions.includes(me.id);
  const joined = kind === "text" && !firstUnread && follows(previous, author.id, Date.parse(at), origin);
  return (
    <div className="flow-root">
      {!(previous && sameDay(previous.created_at, at)) && <Divider>{dayName(at)}</Divider>}
      {firstUnread && <Divider unread>{t("timeline.unread")}</Divider>}
      <Actions
        marked={marked}
        message={message}
        className={clsx(
          ROW,
          !(joined || quiet) && "mt-2",
          forMe && "bg-warn-tint/60 shadow-[inset_3px_0_var(--color-warn)] hover:bg-warn-tint",
          marked && "bg-tint!",
        )}
      >
        {quiet ? (
          <QuietLine message={message} />
        ) : (
          <Frame group={group} author={author} at={at} origin={origin} joined={joined}>
            <Body message={message} />
            <Deliveries message={message} />
          </Frame>
        )}
      </Actions>
    </div>
  );
});

interface UnsentRowProps {
  item: Unsent;
  previous?: Message | Unsent;
  /** An earlier message has failed, and this one waits behind it. */
  held: boolean;
}

export function UnsentRow({ item, previous, held }: UnsentRowProps) {
  const { t } = useTranslation();
  const me = useMe();
  const joined = !!previous && (!("id" in previous) || follows(previous, me.id, item.at));
  const failed = item.state !== "sending";

  return (
    <article aria-label={me.username} className={clsx(ROW, !joined && "pt-3")}>
      <Frame group={item.group} author={{ id: me.id, name: me.username, kind: "user" }} at={item.at} joined={joined}>
        {item.quote && <Quote group={item.group} quoted={item.quote} />}
        <div className="text-muted">{item.text && <Markdown text={item.text} />}</div>
        <Files files={item.files} />
        {failed || held ? (
          <div className="mt-1 flex flex-wrap items-center gap-2 text-sm">
            {failed ? (
              <p role="alert" className="flex gap-1.5 text-bad">
                <CircleAlert className="mt-0.5" />
                {t("outbox.failedBecause", { reason: item.problem })}
              </p>
            ) : (
              <p className="flex gap-1.5 text-muted">
                <Clock className="mt-0.5" />
                {t("outbox.held")}
              </p>
            )}
            <div className="flex gap-1">
              {failed && (
                <Button small onClick={() => resend(item)}>
                  {t("outbox.resend")}
                </Button>
              )}
              <Button small look="ghost" onClick={() => takeBack(item)}>
                {t("common.edit")}
              </Button>
              <Button small look="ghost" onClick={() => withdraw(item)}>
                {t("outbox.discard")}
              </Button>
            </div>
          </div>
        ) : (
          <Clock role="img" aria-label={t("outbox.sending")} className="absolute right-1 bottom-2 size-3 text-muted" />
        )}
      </Frame>
    </article>
  );
}
