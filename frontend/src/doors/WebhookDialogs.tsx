import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Run } from "@/api/types";
import { toggled } from "@/bots/settings";
import { Choice, Choices } from "@/ui/Choices";
import { Secret } from "@/ui/CopyButton";
import { Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";

const ENDS: Run["state"][] = ["completed", "failed", "stopped", "voided", "refused"];
const OFFERED: Run["state"][] = ["running", "waiting_approval", "waiting_answer", "paused", ...ENDS];

export function AddIncoming({ group }: { group: string }) {
  const { t } = useTranslation();

  async function add(values: Values) {
    const { url } = await api.post<{ url: string }>(`/groups/${group}/incoming-webhooks`, values);
    void refresh("webhooks", group);
    const address = new URL(url, location.origin).href;
    const example = `curl '${address}' -H 'Content-Type: application/json' -d '{"text": "Hello"}'`;
    openDialog(
      <Dialog wide title={t("webhooks.address")} description={t("common.shownOnce")}>
        <Secret value={address} label={t("webhooks.copyAddress")} />
        <div>
          <p className="mb-1.5 font-medium text-sm">{t("webhooks.example")}</p>
          <Secret value={example} label={t("webhooks.copyExample")} />
        </div>
      </Dialog>,
    );
  }

  return (
    <Dialog title={t("webhooks.addIncoming")} description={t("webhooks.addIncomingText")}>
      <DialogForm action={t("common.add")} submit={add}>
        <Input name="name" label={t("webhooks.name")} required />
      </DialogForm>
    </Dialog>
  );
}

export function AddOutgoing({ group, targets }: { group: string; targets: string[] }) {
  const { t } = useTranslation();
  const [states, setStates] = useState(ENDS);

  async function add(values: Values) {
    const { secret } = await api.post<{ secret: string }>(`/groups/${group}/outgoing-webhooks`, { ...values, states });
    void refresh("webhooks", group);
    openDialog(
      <Dialog wide title={t("webhooks.secret")} description={t("common.shownOnce")}>
        <Secret value={secret} label={t("webhooks.copySecret")} />
        <p className="text-muted text-sm">{t("webhooks.secretText")}</p>
      </Dialog>,
    );
  }

  return (
    <Dialog title={t("webhooks.addOutgoing")} description={t("webhooks.addOutgoingText")}>
      <DialogForm action={t("common.add")} submit={add}>
        <Input name="name" label={t("webhooks.name")} required />
        <Input
          name="url"
          type="url"
          label={t("webhooks.url")}
          hint={t("webhooks.urlHint", { allowed: targets.join(", ") })}
          required
        />
        <Choices whole label={t("webhooks.states")}>
          {OFFERED.map((state) => (
            <Choice
              key={state}
              type="checkbox"
              checked={states.includes(state)}
              onChange={() => setStates(toggled(states, state))}
            >
              {t(`run.state.${state}`)}
            </Choice>
          ))}
        </Choices>
      </DialogForm>
    </Dialog>
  );
}
