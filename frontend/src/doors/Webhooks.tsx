import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import type { IncomingWebhook, OutgoingWebhook } from "@/api/types";
import { fullTime } from "@/lib/time";
import { Button } from "@/ui/Button";
import { confirm, Dialog, openDialog } from "@/ui/Dialog";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { AddIncoming, AddOutgoing } from "./WebhookDialogs";

type Direction = "incoming" | "outgoing";
type Webhook = IncomingWebhook | OutgoingWebhook;
const TONES = { pending: "warn", delivered: "good", failed: "bad" } as const;

function Progress({ webhook: { allowed, last_callback: last } }: { webhook: OutgoingWebhook }) {
  const { t } = useTranslation();
  if (!allowed) return <Tag tone="bad">{t("webhooks.notAllowed")}</Tag>;
  return last && <Tag tone={TONES[last.state]}>{t(`webhooks.state.${last.state}`)}</Tag>;
}

function Facts({ webhook }: { webhook: Webhook }) {
  const { t } = useTranslation();
  const by = t("webhooks.by", { name: webhook.creator_name });
  if (!("target" in webhook))
    return `${by} · ${webhook.last_used_at ? t("tokens.used", { at: fullTime(webhook.last_used_at) }) : t("tokens.unused")}`;
  const last = webhook.last_callback;
  return (
    <>
      <p>{`${by} · ${webhook.target}`}</p>
      <p>{webhook.states.map((state) => t(`run.state.${state}`)).join(" · ")}</p>
      {last?.reason_text && (
        <p className="text-warn">
          {last.reason_text} {last.due && t("webhooks.retry", { at: fullTime(last.due) })}
        </p>
      )}
    </>
  );
}

function WebhookRow({ webhook, direction }: { webhook: Webhook; direction: Direction }) {
  const { t } = useTranslation();
  const { id, name, group } = webhook;
  const revoke = () => api.delete(`/${direction}-webhooks/${id}`).then(() => refresh("webhooks", group));
  const ask = () => confirm(t("webhooks.revokeTitle", { name }), t("webhooks.revokeText"), t("common.revoke"), revoke);
  const left = <Tag tone="bad">{t("webhooks.creatorLeft")}</Tag>;
  return (
    <Row
      title={name}
      tags={webhook.working ? "target" in webhook && <Progress webhook={webhook} /> : left}
      text={<Facts webhook={webhook} />}
    >
      {webhook.may_remove && (
        <Button small aria-label={t("webhooks.revoke", { name })} onClick={ask}>
          {t("common.revoke")}
        </Button>
      )}
    </Row>
  );
}

/** Without `adding`, the server allows none. */
function List({ group, direction, adding }: { group: string; direction: Direction; adding: ReactNode }) {
  const { t } = useTranslation();
  const webhooks = useQuery({
    queryKey: ["webhooks", group, direction],
    queryFn: () => api.all<Webhook>(`/groups/${group}/${direction}-webhooks`),
    refetchInterval: 3000, // no event tells of a delivery
  });
  const none = <p className="px-4 py-3 text-muted text-sm">{t(adding ? "webhooks.none" : "webhooks.noTargets")}</p>;
  const add = adding && (
    <Button small icon={Plus} onClick={() => openDialog(adding)}>
      {t("common.add")}
    </Button>
  );
  return (
    <Section title={t(`webhooks.${direction}`)} text={t(`webhooks.${direction}Text`)} action={add}>
      <Loaded query={webhooks} empty={none}>
        {(all) => (
          <Rows>
            {all.map((webhook) => (
              <WebhookRow key={webhook.id} webhook={webhook} direction={direction} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}

export function Webhooks({ group }: { group: string }) {
  const { t } = useTranslation();
  const targets = useList<string>("webhook-targets").data;
  return (
    <Dialog wide title={t("webhooks.title")}>
      <List group={group} direction="incoming" adding={<AddIncoming group={group} />} />
      {targets && (
        <List
          group={group}
          direction="outgoing"
          adding={targets.length > 0 && <AddOutgoing group={group} targets={targets} />}
        />
      )}
    </Dialog>
  );
}
