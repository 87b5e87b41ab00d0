import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import type { Grant } from "@/api/types";
import { reveal } from "@/asks/reveal";
import { fullTime } from "@/lib/time";
import { ActionButton } from "@/ui/Action";
import { Choices } from "@/ui/Choices";
import { Tag } from "@/ui/Note";
import { Loaded } from "@/ui/States";

function Granted({ grant, revoke }: { grant: Grant; revoke: () => Promise<unknown> }) {
  const { t } = useTranslation();
  const { scope, requester_name: name } = grant;
  const facts = [
    grant.group_name || t("chats.direct"),
    name ? t("grant.requester", { name }) : t("grant.everyone"),
    t("grant.by", { name: grant.given_by_name, at: fullTime(grant.created_at) }),
  ];
  return (
    <div className="flex items-center gap-3 px-3 py-2 text-sm">
      <div className="wrap-anywhere min-w-0 flex-1">
        {scope ? (
          <p>
            <Tag>{t(`rule.kind.${scope.kind}`, scope.kind)}</Tag>{" "}
            <code className="code whitespace-pre-wrap">{reveal(scope.label)}</code>
          </p>
        ) : (
          <p>{t("grant.session")}</p>
        )}
        <p className="text-muted text-xs">{facts.join(" · ")}</p>
      </div>
      <ActionButton small act={revoke}>
        {t("common.revoke")}
      </ActionButton>
    </div>
  );
}

export function Grants({ bot }: { bot: string }) {
  const { t } = useTranslation();
  const list = `bots/${bot}/grants`;
  const revoke = (id: string) => () => api.delete(`/${list}/${id}`).finally(() => refresh(list));
  const none = <p className="px-3 py-2.5 text-muted text-sm">{t("grant.empty")}</p>;
  return (
    <Choices label={t("grant.title")} hint={t("grant.text")}>
      <Loaded query={useList<Grant>(list)} empty={none}>
        {(grants) => grants.map((grant) => <Granted key={grant.id} grant={grant} revoke={revoke(grant.id)} />)}
      </Loaded>
    </Choices>
  );
}
