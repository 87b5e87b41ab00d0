import clsx from "clsx";
import { CircleAlert, Clock, Info, SquareSlash } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Author, Message } from "@/api/types";
import { resend, takeBack, type Unsent, withdraw } from "@/composer/outbox";
import { clockTime, dayName, fullTime, sameDay } from "@/lib/time";
import { Markdown } from "@/markdown/Markdown";
import { RunCard } from "@/runs/RunCard";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { CopyButton } from "@/ui/CopyButton";
import { Tag } from "@/ui/Note";

const JOINS_WITHIN_MS = 5 * 60_000;

/** Whether a text goes under the name on the one before it. */
function follows(previous: Message | undefined, author: string | undefined, at: number): boolean {
  if (previous?.kind !== "text" || previous.author.id !== author) return false;
  return at - Date.parse(previous.created_at) < JOINS_WITHIN_MS && sameDay(at, previous.created_at);
}

interface FrameProps {
  group: string;
  author: Author;
  at: string | number;
  joined: boolean;
  className?: string;
  children: ReactNode;
}

function Frame({ group, author, at, joined, className, children }: FrameProps) {
  const emoji = useSeats(group).data?.find(({ bot }) => bot === author.id)?.avatar;
  return (
    <article
      aria-label={author.name}
      // A touch screen has no hover, so there a tap brings up the actions.
      tabIndex={-1}
      className={clsx(
        "group relative flex gap-2.5 px-3 py-1 outline-none transition-colors hover:bg-side/70 md:gap-3 md:px-5",
        !joined && "mt-2",
        className,
      )}
    >
      <div className="w-9 shrink-0">{!joined && <Avatar name={author.name} kind={author.kind} emoji={emoji} />}</div>
      <div className="min-w-0 max-w-4xl flex-1">
        {!joined && (
          <div className="-mt-0.5 flex items-center gap-2">
            <span className="truncate font-semibold">{author.name}</span>
            {author.kind === "bot" && <Tag>Bot</Tag>}
            <time title={fullTime(at)} className="shrink-0 text-muted text-xs">
              {clockTime(at)}
            </time>
          </div>
        )}
        {children}
      </div>
    </article>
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

function QuietLine({ message }: { message: Message }) {
  const command = message.kind === "command";
  const Icon = command ? SquareSlash : Info;
  return (
    <p className="flex gap-2.5 px-3 py-1.5 text-muted text-sm md:gap-3 md:px-5">
      <Icon className="mx-2.5 mt-0.5" />
      <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">
        {command && <span className="mr-2 font-medium">{message.author.name}</span>}
        <span className={clsx(command && "code")}>{message.text}</span>
        <time className="ml-2 text-xs">{clockTime(message.created_at)}</time>
      </span>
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
  const { group, author, kind, text, created_at: at } = message;
  const joined = kind === "text" && !firstUnread && follows(previous, author.id, Date.parse(at));
  return (
    <div className="flow-root">
      {!(previous && sameDay(previous.created_at, at)) && <Divider>{dayName(at)}</Divider>}
      {firstUnread && <Divider unread>{t("timeline.unread")}</Divider>}
      {kind === "command" || kind === "notice" ? (
        <QuietLine message={message} />
      ) : (
        <Frame group={group} author={author} at={at} joined={joined} className={clsx(marked && "bg-tint!")}>
          {message.run ? <RunCard id={message.run} /> : <Markdown text={text} />}
          {text && (
            <div className="absolute -top-2 right-3 flex rounded-lg border bg-raised p-0.5 opacity-0 shadow-xs focus-within:opacity-100 group-hover:opacity-100 pointer-coarse:group-focus-within:opacity-100 md:right-5">
              <CopyButton text={text} label={t("timeline.copy")} />
            </div>
          )}
        </Frame>
      )}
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
    <div className="flow-root">
      <Frame group={item.group} author={{ id: me.id, name: me.username, kind: "user" }} at={item.at} joined={joined}>
        <div className="text-muted">
          <Markdown text={item.text} />
        </div>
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
    </div>
  );
}
