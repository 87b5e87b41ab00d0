import { FolderGit2 } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useMemberName, useSeatAgent } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Seat } from "@/api/types";
import { BotDialog } from "@/bots/BotDialog";
import { InstallButton, SetUpButton } from "@/bots/Credentials";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import type { Tone } from "@/ui/Note";
import { WorkspaceDialog } from "./Workspace";

/** Something that keeps a bot from working. Whoever can fix it gets `fix`; others are told whom to `ask`. */
interface Problem {
  tone: Tone;
  text: string;
  fix?: ReactNode;
  ask?: string;
}

export function WorkspaceButton({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  return (
    <Button small icon={FolderGit2} onClick={() => openDialog(<WorkspaceDialog seat={seat} />)}>
      {t(seat.workspace.state === "none" ? "workspace.set" : "workspace.change")}
    </Button>
  );
}

/** Nothing, unless the bot is the reader's own. */
export function EditBotButton({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const bot = useBots().data?.find(({ id }) => id === seat.bot);
  return (
    bot && (
      <Button small onClick={() => openDialog(<BotDialog bot={bot} />)}>
        {t("bot.settings")}
      </Button>
    )
  );
}

export function useProblems(seat: Seat): Problem[] {
  const { t } = useTranslation();
  const me = useMe();
  const owner = useMemberName(seat.group, seat.owner);
  const { machine, agent } = useSeatAgent(seat);
  const { name, workspace } = seat;
  const forOwner = (fix: ReactNode) => (seat.owner === me.id ? { fix } : { ask: t("problem.askOwner", { owner }) });
  const forKeeper = (fix: ReactNode) =>
    machine?.kind === "bound" ? forOwner(fix) : me.is_admin ? { fix } : { ask: t("problem.askAdmin") };

  function ofAbsence(): Problem {
    const text = t("problem.offline", { name });
    if (machine?.upgrade) return { tone: "warn", text, ask: t(`machines.upgrade.${machine.upgrade}`) };
    if (machine?.kind === "hosted") return { tone: "warn", text, ask: me.is_admin ? "" : t("problem.askAdmin") };
    const start = t("machines.startOn", { machine: machine?.name ?? "" });
    return { tone: "warn", text, ask: seat.owner === me.id ? start : t("problem.askOwner", { owner }) };
  }

  function ofAgent(): Problem | undefined {
    const edit = forOwner(<EditBotButton seat={seat} />);
    if (!seat.machine) return { tone: "warn", text: t("problem.noMachine", { name }), ...edit };
    if (seat.machine_revoked) return { tone: "warn", text: t("machines.revoked", { name }), ...edit };
    if (!seat.online) return ofAbsence();
    if (!machine) return undefined;
    const words = { name, agent: agent?.label ?? seat.agent, machine: machine.name };
    if (!agent) return { tone: "warn", text: t("problem.unknownAgent", words), ...edit };
    if (agent.state === "installing") return { tone: "busy", text: t("problem.installing", words) };
    if (agent.state === "missing") {
      const text = [t("problem.missing", words), agent.problem_text].filter(Boolean).join(" ");
      return {
        tone: "warn",
        text,
        ...(agent.installable ? forKeeper(<InstallButton machine={machine} agent={agent} />) : edit),
      };
    }
    if (agent.signed_in !== false) return undefined;
    const setUp = agent.providers.length > 0 && <SetUpButton machine={machine} agent={agent} />;
    return { tone: "warn", text: t("problem.signedOut", words), ...forKeeper(setUp) };
  }

  function ofWorkspace(): Problem | undefined {
    const choose = forOwner(<WorkspaceButton seat={seat} />);
    if (workspace.state === "none") return { tone: "warn", text: t("problem.noWorkspace", { name }), ...choose };
    if (workspace.state === "failed")
      return { tone: "bad", text: t("problem.workspaceFailed", { name, reason: workspace.reason_text }), ...choose };
    if (workspace.state !== "preparing") return undefined;
    const cancel = () =>
      api
        .post(`/groups/${seat.group}/bots/${seat.bot}/workspace/cancel`)
        .then(() => refresh("group", seat.group, "seats"));
    const text = t(workspace.kind === "clone" ? "problem.cloning" : "problem.preparing", { name });
    return {
      tone: "busy",
      text: workspace.progress === null ? text : `${text} ${workspace.progress}%`,
      fix: seat.owner === me.id && (
        <ActionButton small act={cancel}>
          {t("common.cancel")}
        </ActionButton>
      ),
    };
  }

  return [ofAgent(), seat.machine && !seat.machine_revoked ? ofWorkspace() : undefined].filter(
    (problem) => problem !== undefined,
  );
}
