import { ArrowRight, CheckCheck } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useGroups } from "@/api/queries";
import type { Group, Run } from "@/api/types";
import { useMemberName } from "@/chats/problems";
import { jumpToCard } from "@/chats/view";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { PendingApprovals } from "./Approvals";
import { useSeatOf } from "./RunCard";
import { useRunsAwaitingMe } from "./status";

function Item({ run, group }: { run: Run; group?: Group }) {
  const { t } = useTranslation();
  const name = useMemberName(run.group, run.bot);
  const requester = useMemberName(run.group, run.requester);
  return (
    <li className="flex flex-col gap-3 rounded-xl border bg-surface p-4">
      <div className="flex items-center gap-3">
        <Avatar kind="bot" name={name} emoji={useSeatOf(run)?.avatar} />
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-semibold">{name}</h2>
          <p className="truncate text-muted text-sm">
            {group?.kind === "group" ? t("inbox.from", { requester, group: group.name }) : t("chats.direct")}
          </p>
        </div>
        <Button small look="ghost" icon={ArrowRight} onClick={() => jumpToCard(run)}>
          {t("inbox.open")}
        </Button>
      </div>
      <PendingApprovals run={run} />
    </li>
  );
}

export function Inbox() {
  const { t } = useTranslation();
  const runs = useRunsAwaitingMe();
  return (
    <Page title={t("shell.inbox")}>
      <Loaded query={useGroups()}>
        {(groups) =>
          runs.length ? (
            <ul className="flex flex-col gap-4">
              {runs.map((run) => (
                <Item key={run.id} run={run} group={groups.find(({ id }) => id === run.group)} />
              ))}
            </ul>
          ) : (
            <Empty icon={CheckCheck} title={t("inbox.empty")} text={t("inbox.emptyText")} />
          )
        }
      </Loaded>
    </Page>
  );
}
