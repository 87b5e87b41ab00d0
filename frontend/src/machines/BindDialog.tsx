import { useQuery } from "@tanstack/react-query";
import { CircleCheck, Link2, Plus, RotateCw } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { usePostOnce } from "@/api/queries";
import type { Machine, MachineCode, NewMachineCode } from "@/api/types";
import { BotDialog } from "@/bots/BotDialog";
import { clockTime } from "@/lib/time";
import { ActionButton } from "@/ui/Action";
import { Button, type ButtonProps } from "@/ui/Button";
import { Secret } from "@/ui/CopyButton";
import { closeDialog, Dialog, openDialog } from "@/ui/Dialog";
import { Note } from "@/ui/Note";
import { Scroller } from "@/ui/Scroller";
import { Loaded } from "@/ui/States";
import { AgentList } from "./AgentList";
import { MachineNotes } from "./MachineNotes";

function Command({ code }: { code: NewMachineCode }) {
  const { t } = useTranslation();
  return (
    <>
      <div className="flex flex-col gap-2">
        <p>{t("bind.paste")}</p>
        <Secret value={code.command} label={t("bind.copy")} />
        <p className="text-muted text-sm">{t("bind.lasts", { time: clockTime(code.expires_at) })}</p>
      </div>
      {code.plain_http && <Note tone="warn">{t("bind.plainHttp")}</Note>}
      {code.loopback && <Note tone="quiet">{t("bind.loopback", { url: code.url })}</Note>}
    </>
  );
}

function Connected({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  function makeBot() {
    closeDialog();
    openDialog(<BotDialog machine={machine.id} />);
  }
  return (
    <>
      <MachineNotes machine={machine} />
      <section aria-label={t("bind.found")}>
        <h3 className="mb-2 font-medium text-sm">{t("bind.found")}</h3>
        <Scroller className="max-h-[40dvh] rounded-xl border">
          <AgentList machine={machine} />
        </Scroller>
      </section>
      <p className="text-muted text-sm">{t("bind.keepRunning")}</p>
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={closeDialog}>{t("bind.done")}</Button>
        <Button look="primary" icon={Plus} onClick={makeBot}>
          {t("machines.newBot")}
        </Button>
      </div>
    </>
  );
}

function Progress({ code, renew }: { code: NewMachineCode; renew: () => Promise<unknown> }) {
  const { t } = useTranslation();
  // Under "machines", so that every machine.updated fetches it. No event tells of its expiry.
  const { state, machine } = useQuery({
    queryKey: ["machines", "code", code.id],
    queryFn: () => api.get<MachineCode>(`/machine-codes/${code.id}`),
    initialData: code,
    refetchInterval: ({ state }) => state.data?.state === "waiting" && 5000,
  }).data;
  const connected = machine?.online && machine.agents.length > 0;
  const again = (
    <ActionButton small icon={RotateCw} act={renew}>
      {t("bind.renew")}
    </ActionButton>
  );
  return (
    <>
      {state === "waiting" && <Command code={code} />}
      <div role="status">
        {state === "waiting" && <Note tone="busy">{t("bind.waiting")}</Note>}
        {state === "expired" && (
          <Note tone="warn" actions={again}>
            {t("bind.expired")}
          </Note>
        )}
        {machine && !connected && <Note tone="busy">{t("bind.connecting", { name: machine.name })}</Note>}
        {connected && (
          <p className="wrap-anywhere flex items-center gap-2 rounded-lg bg-good-tint px-3 py-2.5 font-medium text-good">
            <CircleCheck />
            {t("bind.connected", { name: machine.name })}
          </p>
        )}
      </div>
      {connected && <Connected machine={machine} />}
    </>
  );
}

export function BindDialog() {
  const { t } = useTranslation();
  const code = usePostOnce<NewMachineCode>("/machine-codes");
  return (
    <Dialog wide title={t("bind.title")} description={t("bind.text")}>
      <Loaded query={code}>
        {(data) => <Progress key={data.id} code={data} renew={() => code.refetch({ throwOnError: true })} />}
      </Loaded>
    </Dialog>
  );
}

export function BindButton({ children, ...props }: ButtonProps) {
  const { t } = useTranslation();
  return (
    <Button icon={Link2} onClick={() => openDialog(<BindDialog />)} {...props}>
      {children ?? t("bind.title")}
    </Button>
  );
}
