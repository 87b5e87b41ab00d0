import { Download, KeyRound } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Agent, Machine } from "@/api/types";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input, Select, type Values } from "@/ui/Form";

interface AgentProps {
  machine: Machine;
  agent: Agent;
}

export const credentialsFrom = ({ provider, key, base_url, model }: Values) => ({ provider, key, base_url, model });

export function CredentialFields({ machine, agent, optional }: AgentProps & { optional?: boolean }) {
  const { t } = useTranslation();
  const providers = agent.providers.flatMap((name) => machine.providers.filter((provider) => provider.name === name));
  const [chosen, setChosen] = useState(agent.provider || providers[0]?.name);
  const [key, setKey] = useState("");
  const [address, setAddress] = useState("");
  const provider = providers.find(({ name }) => name === chosen);
  const ownAddress = !provider?.base_url;
  const needed = ownAddress && (!optional || !!key || !!address);
  return (
    <div className="grid gap-4 sm:grid-cols-2">
      <Select
        name="provider"
        label={t("agent.provider")}
        value={chosen}
        onChange={(event) => setChosen(event.target.value)}
      >
        {providers.map(({ name, label }) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </Select>
      <Input
        name="key"
        label={t("agent.key")}
        hint={ownAddress ? t("agent.keyless") : optional ? t("agent.keyLater") : undefined}
        type="password"
        // Keeps a password manager from filling in the account's password.
        autoComplete="one-time-code"
        required={!optional && !ownAddress}
        onChange={(event) => setKey(event.target.value)}
      />
      {ownAddress && (
        <Input
          name="base_url"
          label={t("agent.address")}
          type="url"
          placeholder="https://api.example.com/v1"
          required={needed}
          value={address}
          onChange={(event) => setAddress(event.target.value)}
        />
      )}
      <Input
        key={chosen}
        name="model"
        label={t("bot.model")}
        defaultValue={chosen === agent.provider ? agent.model : ""}
        placeholder={provider?.model || (ownAddress ? "" : t("bot.defaultModel"))}
        required={needed}
      />
    </div>
  );
}

async function ask({ machine, agent }: AgentProps, what: "install" | "setup", body?: object): Promise<void> {
  await api.post(`/machines/${machine.id}/agents/${encodeURIComponent(agent.name)}/${what}`, body);
  await refresh("machines");
}

export function InstallButton(props: AgentProps) {
  const { t } = useTranslation();
  return (
    <ActionButton small icon={Download} act={() => ask(props, "install")}>
      {t("agent.install")}
    </ActionButton>
  );
}

export function SetUpButton(props: AgentProps) {
  const { t } = useTranslation();
  const dialog = (
    <Dialog
      wide
      title={t("agent.setUpTitle", { agent: props.agent.label })}
      description={t("agent.setUpText", { machine: props.machine.name })}
    >
      <DialogForm action={t("common.save")} submit={(values) => ask(props, "setup", credentialsFrom(values))}>
        <CredentialFields {...props} />
      </DialogForm>
    </Dialog>
  );
  return (
    <Button small icon={KeyRound} onClick={() => openDialog(dialog)}>
      {t("agent.setUp")}
    </Button>
  );
}
