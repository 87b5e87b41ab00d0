import { Bot as BotIcon, MessageSquare, Pencil, Plus, Server, Trash2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useMachines } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, Machine } from "@/api/types";
import { DirectChatDialog } from "@/chats/NewChat";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { confirm, openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Note, Tag } from "@/ui/Note";
import { Page, Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { AgentState, agentLabel, SHELL } from "./agents";
import { BotDialog } from "./BotDialog";
import { InstallButton, SetUpButton } from "./Credentials";
import { ModeTag } from "./SeatMode";

function BotRow({ bot }: { bot: Bot }) {
  const { t } = useTranslation();
  const machine = useMachines().data?.find(({ id }) => id === bot.machine);
  const agent = machine?.agents.find(({ name }) => name === bot.agent);
  const remove = () => api.delete(`/bots/${bot.id}`).then(() => refresh("bots"));
  return (
    <Row
      lead={<Avatar kind="bot" name={bot.name} emoji={bot.avatar} size="large" />}
      title={bot.name}
      tags={
        <>
          {agent && <AgentState agent={agent} />}
          <ModeTag mode={bot.approval_mode} />
        </>
      }
      text={[agent ? agentLabel(agent) : bot.agent, bot.model, machine?.name, t(`bot.scope.${bot.trigger_scope}`)]
        .filter(Boolean)
        .join(" · ")}
    >
      <Menu label={t("common.actionsFor", { name: bot.name })}>
        <MenuItem icon={MessageSquare} onSelect={() => openDialog(<DirectChatDialog initial={bot.id} />)}>
          {t("chats.direct")}
        </MenuItem>
        <MenuItem icon={Pencil} onSelect={() => openDialog(<BotDialog bot={bot} />)}>
          {t("common.edit")}
        </MenuItem>
        <MenuItem
          danger
          icon={Trash2}
          onSelect={() =>
            confirm(t("bot.deleteTitle", { name: bot.name }), t("bot.deleteText"), t("common.delete"), remove)
          }
        >
          {t("common.delete")}
        </MenuItem>
      </Menu>
    </Row>
  );
}

function MachineCard({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const me = useMe();
  return (
    <div className="not-first:border-t">
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-3">
        <Server className="text-muted" />
        <h3 className="font-semibold">{machine.name}</h3>
        <Tag>{t(`machines.${machine.kind}`)}</Tag>
        <Tag tone={machine.online ? "good" : "warn"}>{t(machine.online ? "machines.online" : "presence.offline")}</Tag>
        {machine.problem_text && (
          <Note tone="bad" className="w-full">
            {machine.problem_text}
          </Note>
        )}
      </div>
      <Rows>
        {machine.agents.map((agent) => {
          const provider = machine.providers.find(({ name }) => name === agent.provider);
          const facts = [agent.version, provider?.label, agent.model, agent.source === "custom" && "machine.toml"];
          return (
            <Row
              key={agent.name}
              title={agentLabel(agent)}
              tags={<AgentState agent={agent} />}
              text={
                <>
                  <p>{agent.name === SHELL ? t("agent.shell") : facts.filter(Boolean).join(" · ")}</p>
                  <p className="whitespace-pre-line text-warn">{agent.problem_text}</p>
                </>
              }
            >
              {me.is_admin && agent.state === "missing" && agent.installable && (
                <InstallButton machine={machine} agent={agent} />
              )}
              {me.is_admin && agent.providers.length > 0 && <SetUpButton machine={machine} agent={agent} />}
            </Row>
          );
        })}
      </Rows>
    </div>
  );
}

export function Bots() {
  const { t } = useTranslation();
  const me = useMe();
  const bots = useBots();
  const machines = useMachines();
  return (
    <Page title={t("bot.page")}>
      {!me.is_admin && !me.can_host && <Note tone="warn">{t("bot.noHosting")}</Note>}
      <Section
        title={t("bot.mine")}
        text={t("bot.mineText")}
        action={
          <Button look="primary" icon={Plus} onClick={() => openDialog(<BotDialog />)}>
            {t("bot.new")}
          </Button>
        }
      >
        <Loaded query={bots} empty={<Empty icon={BotIcon} title={t("bot.empty")} text={t("bot.emptyText")} />}>
          {(data) => (
            <Rows>
              {data.map((bot) => (
                <BotRow key={bot.id} bot={bot} />
              ))}
            </Rows>
          )}
        </Loaded>
      </Section>
      <Section title={t("machines.title")} text={t("machines.text")}>
        <Loaded query={machines} empty={<Empty icon={Server} title={t("machines.empty")} />}>
          {(data) => data.map((machine) => <MachineCard key={machine.id} machine={machine} />)}
        </Loaded>
      </Section>
    </Page>
  );
}
