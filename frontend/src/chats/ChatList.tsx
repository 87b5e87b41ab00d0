import clsx from "clsx";
import i18next from "i18next";
import { LoaderCircle, MessageSquare, MessagesSquare, Plus, ShieldAlert, Users } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import { Link } from "wouter";
import { useGroups } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Attachment, Group, Message } from "@/api/types";
import { useDraft } from "@/composer/drafts";
import { useUnsent } from "@/composer/outbox";
import { useAwaitingMe } from "@/inbox/queries";
import { briefTime } from "@/lib/time";
import { hiddenFrom } from "@/live/reducers";
import { useActiveRuns, useRun } from "@/live/runs";
import { withoutMarks } from "@/markdown/plain";
import { stateLabel } from "@/runs/status";
import { SearchButton } from "@/search/Search";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Count } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { ChatAvatar, useIdentity } from "./identity";
import { DirectChatDialog, NewGroupDialog } from "./NewChat";

/** The opening words, or else the first file. */
function gist({ text, files }: { text: string; files?: Attachment[] }): string {
  const file = files?.[0];
  return (
    withoutMarks(text.slice(0, 200)).trim() ||
    (file ? `[${i18next.t(file.image ? "files.image" : "files.attachment")}] ${file.name}` : "")
  );
}

function LastMessage({ message, named }: { message: Message; named: boolean }) {
  const { t } = useTranslation();
  const me = useMe();
  const run = useRun(message.run);
  if (hiddenFrom(me.id, message)) return null;
  const text = message.recalled ? t("chats.recalled") : gist(message) || (run ? stateLabel(run) : t("run.card"));
  return named && message.kind !== "notice" ? t("chats.said", { name: message.author.name, text }) : text;
}

const ChatRow = memo(function ChatRow({ group, current }: { group: Group; current: boolean }) {
  const { t } = useTranslation();
  const { name } = useIdentity(group);
  const draft = gist(useDraft(group.id));
  const failed = useUnsent(group.id).some(({ state }) => state !== "sending");
  const running = useActiveRuns((runs) => runs.some((run) => run.group === group.id && run.state !== "paused"));
  const needsMe = useAwaitingMe().some((item) => item.group === group.id);
  const last = group.last_message;
  const mark = failed ? t("outbox.failed") : draft && !current ? t("chats.draft") : undefined;
  return (
    <li>
      <Link
        to={`/chats/${group.id}`}
        aria-current={current ? "page" : undefined}
        className={clsx(
          "flex items-center gap-3 rounded-xl p-2.5 -outline-offset-2",
          current ? "bg-tint" : "hover:bg-hover",
        )}
      >
        <ChatAvatar group={group} size="large" />
        <div className="min-w-0 flex-1">
          <div className="flex items-baseline justify-between gap-2">
            <span className={clsx("truncate", group.unread ? "font-semibold" : "font-medium")}>{name}</span>
            {last && <time className="shrink-0 text-muted text-xs">{briefTime(last.created_at)}</time>}
          </div>
          <div className="flex items-center gap-1.5 text-muted text-sm">
            {mark && <span className="shrink-0 font-medium text-bad">[{mark}]</span>}
            <span className="flex-1 truncate">
              {mark && !failed ? (
                draft
              ) : last ? (
                <LastMessage message={last} named={group.kind === "group"} />
              ) : (
                t("timeline.empty")
              )}
            </span>
            {needsMe && <ShieldAlert role="img" aria-label={t("inbox.needsYou")} className="text-warn" />}
            {running && !needsMe && (
              <LoaderCircle
                role="img"
                aria-label={t("run.state.running")}
                className="size-3.5 animate-spin text-link"
              />
            )}
            <Count count={group.unread} label={t("chats.unread", { n: group.unread })} />
          </div>
        </div>
      </Link>
    </li>
  );
});

const activity = (group: Group) => Date.parse((group.last_message ?? group).created_at);

export function ChatList({ current }: { current?: string }) {
  const { t } = useTranslation();
  const groups = useGroups();
  const newGroup = () => openDialog(<NewGroupDialog />);
  const Title = current ? "h2" : "h1";
  const empty = (
    <Empty icon={MessagesSquare} title={t("chats.empty")} text={t("chats.emptyText")}>
      <Button icon={Users} onClick={newGroup}>
        {t("chats.newGroup")}
      </Button>
    </Empty>
  );
  return (
    <nav
      aria-label={t("shell.chats")}
      className={clsx("flex w-full shrink-0 flex-col bg-side md:w-64 md:border-r xl:w-72", current && "max-md:hidden")}
    >
      <div className="flex h-14 shrink-0 items-center justify-between pr-2.5 pl-4.5">
        <Title className="font-semibold text-lg">{t("shell.chats")}</Title>
        <Menu icon={Plus} label={t("chats.new")}>
          <MenuItem icon={Users} onSelect={newGroup}>
            {t("chats.newGroup")}
          </MenuItem>
          <MenuItem icon={MessageSquare} onSelect={() => openDialog(<DirectChatDialog />)}>
            {t("chats.direct")}
          </MenuItem>
        </Menu>
      </div>
      <SearchButton />
      <Loaded query={groups} empty={empty}>
        {(data) => (
          <ul className="flex flex-col gap-0.5 overflow-y-auto px-2 pb-2">
            {data
              .toSorted((a, b) => activity(b) - activity(a))
              .map((group) => (
                <ChatRow key={group.id} group={group} current={group.id === current} />
              ))}
          </ul>
        )}
      </Loaded>
    </nav>
  );
}
