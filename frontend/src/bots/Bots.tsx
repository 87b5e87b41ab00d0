import { Bot as BotIcon, MessageSquare, Pencil, Plus, Trash2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useMachines } from "@/api/queries";
import type { Bot } from "@/api/types";
import { DirectChatDialog } from "@/chats/NewChat";
import { MyMachines } from "@/machines/Machines";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { confirm, openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Tag } from "@/ui/Note";
import { Page, Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { AgentState, agentLabel } from "./agents";
import { BotDialog } from "./BotDialog";
import { Offers } from "./Offers";
import { ModeTag } from "./SeatMode";

function BotRow({ bot }: { bot: Bot }) {
  const { t } = useTranslation();
  const machines = useMachines().data;
  const machine = machines?.find(({ id }) => id === bot.machine);
  const agent = machine?.agents.find(({ name }) => name === bot.agent);
  const remove = () => api.delete(`/bots/${bot.id}`).then(() => refresh("bots"));
  return (
    <Row
      lead={<Avatar kind="bot" name={bot.name} emoji={bot.avatar} size="large" />}
      title={bot.name}
      tags={
        <>
          {machine?.online && agent && <AgentState agent={agent} />}
          {machines && !machine?.online && (
            <Tag tone="warn">{t(machine ? "presence.offline" : "admin.bots.unbound")}</Tag>
          )}
          <ModeTag mode={bot.approval_mode} />
          {bot.offered_by && <Tag tone="warn">{t("offer.waiting")}</Tag>}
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

export function Bots() {
  const { t } = useTranslation();
  const bots = useBots();
  return (
    <Page title={t("bot.page")}>
      <Offers />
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
      <MyMachines />
    </Page>
  );
}
