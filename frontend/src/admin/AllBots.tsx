import { Bot } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useList } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { Avatar } from "@/ui/Avatar";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";

function BotRow({ bot }: { bot: Schemas["OverseenBot"] }) {
  const { t } = useTranslation();
  const facts = [
    t("admin.bots.owner", { name: bot.owner_name }),
    bot.machine_name ? t("admin.bots.on", { agent: bot.agent, machine: bot.machine_name }) : bot.agent,
    t("admin.bots.chats", { count: bot.chats }),
  ];
  return (
    <Row
      lead={<Avatar kind="bot" name={bot.name} emoji={bot.avatar} />}
      title={bot.name}
      text={facts.join(" · ")}
      tags={
        <>
          {bot.approval_modes.map((mode) => (
            <Tag key={mode} tone={mode === "yolo" ? "warn" : "quiet"}>
              {t(`mode.${mode}`, mode)}
            </Tag>
          ))}
          {!bot.online && <Tag tone="warn">{t(bot.machine_name ? "presence.offline" : "admin.bots.unbound")}</Tag>}
          {bot.active_runs > 0 && <Tag tone="busy">{t("admin.bots.runs", { count: bot.active_runs })}</Tag>}
        </>
      }
    />
  );
}

export function AllBots() {
  const { t } = useTranslation();
  return (
    <Section title={t("admin.bots.title")} text={t("admin.bots.text")}>
      <Loaded
        query={useList<Schemas["OverseenBot"]>("admin/bots")}
        empty={<Empty icon={Bot} title={t("admin.bots.empty")} />}
      >
        {(bots) => (
          <Rows>
            {bots.map((bot) => (
              <BotRow key={bot.id} bot={bot} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
