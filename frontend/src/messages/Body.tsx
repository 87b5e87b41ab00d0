import clsx from "clsx";
import { AtSign, CornerDownRight, SendHorizontal } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { useTranslation } from "react-i18next";
import { useMemberName, useMembers, useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Message } from "@/api/types";
import { Files } from "@/attachments/Files";
import { mentionInComposer, sendAtOnce } from "@/composer/intents";
import { useRun } from "@/live/runs";
import { Markdown, MentionContext } from "@/markdown/Markdown";
import { RunLink } from "@/runs/Fact";
import { RunCard } from "@/runs/RunCard";
import { jumpToMessage } from "@/timeline/jump";
import { Button } from "@/ui/Button";
import { Folded } from "./Folded";
import { Reactions } from "./Reactions";
import { suggestedBots } from "./rules";

/** Highlights only those whom the server took to be mentioned. */
function Mentions({ message: { group, mentions }, children }: { message: Message; children: ReactNode }) {
  const me = useMe();
  const members = useMembers(group).data;
  const mentioned = useMemo(() => {
    const named = members?.filter(({ id }) => mentions.includes(id)) ?? [];
    return { names: named.map(({ name }) => name), me: named.find(({ id }) => id === me.id)?.name };
  }, [members, mentions, me.id]);
  return <MentionContext value={mentioned}>{children}</MentionContext>;
}

type Quoted = Pick<Message, "id" | "author" | "text"> & Partial<Message>;

export function Quote({ group, quoted }: { group: string; quoted: Quoted }) {
  const { t } = useTranslation();
  const { id, kind, author, text, recalled } = quoted;
  return (
    <button
      type="button"
      title={t("message.toOriginal")}
      onClick={() => jumpToMessage(group, id)}
      className="my-1 block max-w-full rounded-r-md border-edge border-l-3 py-0.5 pr-2 pl-2.5 text-left text-muted text-sm hover:bg-hover"
    >
      <span className="wrap-anywhere line-clamp-2">
        <span className="mr-1 font-medium">{author.name}</span>{" "}
        {recalled ? t("message.recalled") : text.slice(0, 400) || t(kind === "run" ? "run.card" : "message.files")}
      </span>
    </button>
  );
}

function Addition({ group, addition }: { group: string; addition: Message["additions"][number] }) {
  const { t } = useTranslation();
  const { run, bot, kind, state } = addition;
  const name = useMemberName(group, bot);
  return (
    <RunLink run={run} icon={CornerDownRight}>
      {t(`message.added.${kind}`, { name })} ·{" "}
      <span className={clsx(state === "dropped" && "text-warn")}>{t(`message.addition.${state}`)}</span>
    </RunLink>
  );
}

/** The text is always shown, so that a label cannot put other words in someone's mouth. */
function Buttons({ message }: { message: Message }) {
  const { t } = useTranslation();
  return message.buttons.map((text) => (
    <Button
      key={text}
      small
      icon={SendHorizontal}
      title={t("message.sendsAsYou")}
      onClick={({ detail }) => detail < 2 && sendAtOnce(message.group, { text, quote: message })}
      className="h-auto! min-h-7 max-w-full py-1 text-left"
    >
      <span className="wrap-anywhere whitespace-pre-wrap">{text}</span>
    </Button>
  ));
}

function Suggestions({ message }: { message: Message }) {
  const { t } = useTranslation();
  const seats = useSeats(message.group).data ?? [];
  return suggestedBots(message, seats, useRun(message.run)).map(({ bot, name }) => (
    <Button key={bot} small icon={AtSign} className="max-w-full" onClick={() => mentionInComposer(message.group, name)}>
      <span className="truncate">{t("message.letHandle", { name })}</span>
    </Button>
  ));
}

/** What hangs under a message's words. */
export function Extras({ message }: { message: Message }) {
  const { group, author, additions, files, reactions } = message;
  return (
    <>
      <Files files={files} />
      {author.kind === "bot" && (
        <div className="mt-1.5 flex flex-wrap gap-1.5 empty:hidden">
          <Buttons message={message} />
          <Suggestions message={message} />
        </div>
      )}
      {additions.length > 0 && (
        <div className="flex flex-wrap gap-x-4">
          {additions.map((addition) => (
            <Addition key={addition.run} group={group} addition={addition} />
          ))}
        </div>
      )}
      {reactions.length > 0 && <Reactions message={message} />}
    </>
  );
}

export function Body({ message }: { message: Message }) {
  const { id, group, author, text, run, quoted } = message;
  const words = text && <Markdown text={text} />;
  return (
    <Mentions message={message}>
      {quoted && <Quote group={group} quoted={quoted} />}
      {run ? <RunCard id={run} /> : author.kind === "bot" ? <Folded id={id}>{words}</Folded> : words}
      <Extras message={message} />
    </Mentions>
  );
}
