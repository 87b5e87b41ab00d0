import clsx from "clsx";
import { ArrowRight, CheckCheck } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useGroups, useMemberName } from "@/api/queries";
import type { InboxItem, Run } from "@/api/types";
import { Asks } from "@/asks/Asks";
import { Offers, useOffers } from "@/bots/Offers";
import { briefTime } from "@/lib/time";
import { useRun } from "@/live/runs";
import { withoutMarks } from "@/markdown/plain";
import { useSeatOf } from "@/runs/RunCard";
import { ActionButton, useAction } from "@/ui/Action";
import { Avatar } from "@/ui/Avatar";
import { Tag } from "@/ui/Note";
import { Page } from "@/ui/Page";
import { Empty, Loaded, More } from "@/ui/States";
import { NotificationSwitch } from "./NotificationSwitch";
import { headline, placeOf } from "./notifications";
import { blocksRun, markSeen, openItem, useInbox } from "./queries";

/** A request, to be settled right here. */
function Request({ item, run }: { item: InboxItem; run: Run }) {
  const { t } = useTranslation();
  const requester = useMemberName(run.group, run.requester);
  return (
    <li className="flex flex-col gap-3 p-4">
      <div className="flex items-center gap-3">
        <Avatar kind="bot" name={item.author.name} emoji={useSeatOf(run)?.avatar} />
        <div className="min-w-0 flex-1">
          <p className="truncate font-semibold">{headline(item)}</p>
          <p className="truncate text-muted text-sm">
            {placeOf(item)} · {t("inbox.from", { requester })}
          </p>
        </div>
        <ActionButton small look="ghost" icon={ArrowRight} act={() => openItem(item)}>
          <span className="max-sm:sr-only">{t("inbox.open")}</span>
        </ActionButton>
      </div>
      <Asks run={run} only={item.id} />
    </li>
  );
}

function Alert({ item }: { item: InboxItem }) {
  const { t } = useTranslation();
  const { mutate } = useAction();
  return (
    <li>
      <button
        type="button"
        onClick={() => mutate(() => openItem(item))}
        className="flex w-full gap-3 px-4 py-3 text-left -outline-offset-2 hover:bg-hover"
      >
        <Avatar kind={item.author.kind} name={item.author.name} />
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-2">
            <span className={clsx("truncate", !item.seen && "font-semibold")}>{headline(item)}</span>
            {!item.seen && <Tag tone="busy">{t("inbox.new")}</Tag>}
            <time className="ml-auto shrink-0 text-muted text-xs">{briefTime(item.created_at)}</time>
          </span>
          <span className="wrap-anywhere line-clamp-2 text-muted text-sm">
            {placeOf(item)} · {withoutMarks(item.text)}
          </span>
        </span>
      </button>
    </li>
  );
}

function Item({ item }: { item: InboxItem }) {
  const run = useRun(blocksRun(item) ? item.run : null);
  return run ? <Request item={item} run={run} /> : <Alert item={item} />;
}

export function Inbox() {
  const { t } = useTranslation();
  const inbox = useInbox();
  const groups = useGroups();
  const offers = useOffers();
  const { items = [], count = 0 } = inbox.data ?? {};
  const markAll = count > items.filter(blocksRun).length && (
    <ActionButton small look="ghost" icon={CheckCheck} act={() => markSeen()}>
      {t("inbox.markAll")}
    </ActionButton>
  );
  const list = items.length ? (
    <ul className="divide-y overflow-hidden rounded-xl border bg-surface">
      {items.map((item) => (
        <Item key={item.id} item={item} />
      ))}
    </ul>
  ) : (
    !offers.length && <Empty icon={CheckCheck} title={t("inbox.empty")} text={t("inbox.emptyText")} />
  );
  return (
    <Page title={t("shell.inbox")} actions={markAll}>
      <div className="flex flex-1 flex-col gap-4">
        <NotificationSwitch />
        <Offers />
        <Loaded query={groups}>{() => <Loaded query={inbox}>{() => list}</Loaded>}</Loaded>
        <More query={inbox} />
      </div>
    </Page>
  );
}
