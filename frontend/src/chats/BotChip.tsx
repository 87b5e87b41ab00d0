import clsx from "clsx";
import { FileDiff, FolderGit2, FolderOpen, GitBranch } from "lucide-react";
import { Popover } from "radix-ui";
import { useTranslation } from "react-i18next";
import { useMemberName, useSeatAgent } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Seat } from "@/api/types";
import { agentLabel } from "@/bots/agents";
import { ModeTag, SeatMode } from "@/bots/SeatMode";
import { isWaiting } from "@/live/reply";
import { useActiveRuns } from "@/live/runs";
import { ProjectsDialog } from "@/projects/Projects";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { focusPopup } from "@/ui/focus";
import { ContextPanel, ContextRing } from "./Context";
import { EditBotButton, useProblems, WorkspaceButton } from "./problems";
import { QueueMode } from "./QueueMode";
import { usageOf } from "./usage";
import { showWorkspace } from "./view";

const PRESENCE = { idle: "bg-good", working: "animate-pulse bg-link", offline: "bg-edge", notReady: "bg-warn" };

function SeatActions({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const me = useMe();
  return (
    <div className="flex flex-wrap gap-2 empty:hidden">
      {seat.workspace.state === "ready" && (
        <>
          <Popover.Close asChild>
            <Button small icon={FolderOpen} onClick={() => showWorkspace(seat.bot, "files")}>
              {t("browser.open")}
            </Button>
          </Popover.Close>
          <Popover.Close asChild>
            <Button small icon={FileDiff} onClick={() => showWorkspace(seat.bot, "changes")}>
              {t("changes.open")}
            </Button>
          </Popover.Close>
        </>
      )}
      {[seat.owner, ...seat.project_users].includes(me.id) && (
        <Button small icon={FolderGit2} onClick={() => openDialog(<ProjectsDialog seat={seat} />)}>
          {t("projects.open")}
        </Button>
      )}
      {seat.owner === me.id && <WorkspaceButton seat={seat} />}
      <EditBotButton seat={seat} />
    </div>
  );
}

function SeatDetails({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const { machine, agent } = useSeatAgent(seat);
  const { workspace } = seat;
  const usage = usageOf(seat.context);
  const facts = [
    [t("seat.owner"), useMemberName(seat.group, seat.owner)],
    [t("bot.agent"), agent ? agentLabel(agent) : seat.agent],
    [t("bot.model"), seat.model || agent?.model],
    [t("bot.machine"), machine?.name],
    [t("workspace.url"), workspace.url],
    [t("workspace.title"), workspace.path],
    [t("seat.branch"), workspace.branch],
  ];
  return (
    <>
      <p className="flex items-center gap-2.5 font-semibold">
        <Avatar kind="bot" name={seat.name} emoji={seat.avatar} />
        {seat.name}
      </p>
      <SeatActions seat={seat} />
      {usage && <ContextPanel seat={seat} usage={usage} />}
      <SeatMode seat={seat} />
      <QueueMode seat={seat} />
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1.5 text-sm">
        {facts
          .filter(([, value]) => value)
          .map(([label, value]) => (
            <div key={label} className="contents">
              <dt className="text-muted">{label}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ))}
      </dl>
    </>
  );
}

export function BotChip({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const troubled = useProblems(seat).length > 0;
  const working = useActiveRuns((runs) =>
    runs.some((run) => run.group === seat.group && run.bot === seat.bot && !isWaiting(run)),
  );
  const usage = usageOf(seat.context);
  const presence = seat.machine && !seat.online ? "offline" : working ? "working" : troubled ? "notReady" : "idle";
  return (
    <Popover.Root>
      <Popover.Trigger className="flex h-8 shrink-0 items-center gap-2 rounded-lg border pr-2.5 pl-1 text-xs -outline-offset-2 hover:bg-hover">
        <Avatar kind="bot" name={seat.name} emoji={seat.avatar} size="small" />
        <span className="max-w-32 truncate font-medium text-sm">{seat.name}</span>
        <span className="flex items-center gap-1 text-muted">
          <span className={clsx("size-1.5 rounded-full", PRESENCE[presence])} />
          {t(`presence.${presence}`)}
        </span>
        <ModeTag mode={seat.approval_mode} />
        {seat.workspace.branch && (
          <span className="flex items-center gap-0.5 text-muted @max-xl:hidden">
            <GitBranch role="img" aria-label={t("seat.branch")} className="size-3" />
            <span className="max-w-28 truncate">{seat.workspace.branch}</span>
          </span>
        )}
        {usage && <ContextRing usage={usage} />}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={seat.name}
          // Not its first button, where a second Enter would send a command.
          onOpenAutoFocus={focusPopup}
          align="start"
          sideOffset={6}
          collisionPadding={8}
          className="popup z-30 flex max-h-(--radix-popover-content-available-height) w-96 max-w-[calc(100vw-1rem)] flex-col gap-4 overflow-y-auto p-4"
        >
          <SeatDetails seat={seat} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
