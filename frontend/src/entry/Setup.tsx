import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { useSearchParams } from "wouter";
import { api } from "@/api/client";
import type { Arrival, Machine } from "@/api/types";
import { AgentChoices, mostReady, needsKey } from "@/bots/agents";
import { CredentialFields, credentialsFrom } from "@/bots/Credentials";
import { WorkspaceFields, workspaceFrom } from "@/chats/Workspace";
import { OWN_ZONE } from "@/lib/time";
import { Form, Input, type Values } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { AccountFields, arrive, Entry } from "./Entry";

function Part({ number, title, children }: { number: number; title: string; children: ReactNode }) {
  return (
    <section className="flex flex-col gap-4 not-first:border-t not-first:pt-5 pb-1">
      <h2 className="flex items-center gap-2 font-semibold">
        <span className="grid size-5 place-items-center rounded-full bg-tint text-link text-xs">{number}</span>
        {title}
      </h2>
      {children}
    </section>
  );
}

function SetupForm({ token, machine }: { token: string; machine: Machine }) {
  const { t, i18n } = useTranslation();
  const [agentName, setAgentName] = useState(mostReady(machine.agents));
  const agent = machine.agents.find(({ name }) => name === agentName);

  async function submit(values: Values) {
    const { username, password } = values;
    const credentials = values.key || values.base_url ? credentialsFrom(values) : undefined;
    const bot = { name: values.name, agent: agentName, credentials, workspace: workspaceFrom(values) };
    arrive(
      await api.post<Arrival>("/setup", {
        token,
        username,
        password,
        language: i18n.language,
        group: values.group,
        bot: { ...bot, time_zone: OWN_ZONE },
      }),
    );
  }

  return (
    <Form wide action={t("setup.finish")} submit={submit}>
      <Part number={1} title={t("setup.you")}>
        <div className="grid gap-4 sm:grid-cols-2">
          <AccountFields isNew />
        </div>
      </Part>
      <Part number={2} title={t("setup.groupAndBot")}>
        <div className="grid gap-4 sm:grid-cols-2">
          <Input
            key={i18n.language}
            name="group"
            label={t("group.name")}
            defaultValue={t("setup.defaultGroup")}
            required
          />
          <Input name="name" label={t("setup.botName")} defaultValue="Bot" required />
        </div>
        <AgentChoices agents={machine.agents} value={agentName} onChange={setAgentName} />
        {agent?.state === "missing" && (
          <p className="text-muted text-sm">{t("setup.willInstall", { agent: agent.label })}</p>
        )}
        {agent && needsKey(agent) && <CredentialFields key={agent.name} optional machine={machine} agent={agent} />}
      </Part>
      <Part number={3} title={t("setup.where")}>
        <WorkspaceFields />
      </Part>
    </Form>
  );
}

export function Setup() {
  const { t } = useTranslation();
  const token = useSearchParams()[0].get("token") ?? "";
  const machine = useQuery({
    queryKey: ["setup", token],
    queryFn: () => api.get<Machine>(`/setup?${new URLSearchParams({ token })}`),
    enabled: !!token,
  });
  if (!token || machine.error?.refused) {
    return (
      <Entry title={t(token ? "setup.wrongLink" : "setup.noLink")} text={t("setup.findLink")}>
        <code className="code block break-all rounded-lg border bg-sunken px-3 py-2">
          {location.origin}/setup?token=…
        </code>
      </Entry>
    );
  }
  return (
    <Entry wide title={t("setup.title")} text={t("setup.text")}>
      <Loaded query={machine}>{(data) => <SetupForm token={token} machine={data} />}</Loaded>
    </Entry>
  );
}
