import { useQuery } from "@tanstack/react-query";
import { RotateCw } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { cache } from "@/api/cache";
import { api } from "@/api/client";
import { usePostOnce } from "@/api/queries";
import type { Group, Link, LinkCode, LinkCodeState } from "@/api/types";
import { clockTime } from "@/lib/time";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Secret } from "@/ui/CopyButton";
import { closeDialog, Dialog } from "@/ui/Dialog";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/States";
import { linksQuery } from "./queries";

const EXPIRY_CHECK_MS = 15_000;

/** A group's code can be used and its link still be refused, so the group's links tell how it went. */
function useOutcome(code: LinkCode, group?: Group) {
  const [before] = useState(() => group && cache.getQueryData<Link[]>(linksQuery(group.id).queryKey));
  async function fetchOutcome(): Promise<LinkCodeState["state"] | "refused"> {
    const { state } = await api.get<LinkCodeState>(`/link-codes/${code.id}`);
    if (state !== "used" || !group) return state;
    const links = await linksQuery(group.id).queryFn();
    return links.some((link) => !before?.some(({ id }) => id === link.id)) ? "used" : "refused";
  }
  const { data } = useQuery({
    queryKey: ["im", "code", code.id],
    queryFn: fetchOutcome,
    refetchInterval: ({ state }) => state.data === "waiting" && EXPIRY_CHECK_MS,
  });
  return data ?? "waiting";
}

function Command({ code, group }: { code: LinkCode; group?: Group }) {
  const { t } = useTranslation();
  const where = !group ? "linkCode.forMe" : group.is_admin ? "linkCode.forAnyChat" : "linkCode.forMyChat";
  return (
    <div className="flex flex-col gap-2">
      <p>{t(where)}</p>
      <Secret value={`/link ${code.code}`} label={t("linkCode.copy")} />
      <p className="text-muted text-sm">{t("linkCode.lasts", { time: clockTime(code.expires_at) })}</p>
      {code.connections.length ? (
        <p className="wrap-anywhere text-muted text-sm">
          {t("linkCode.apps", { names: code.connections.map(({ name }) => name).join(" · ") })}
        </p>
      ) : (
        <Note tone="warn">{t("linkCode.noApps")}</Note>
      )}
    </div>
  );
}

function Progress({ code, group, renew }: { code: LinkCode; group?: Group; renew: () => Promise<unknown> }) {
  const { t } = useTranslation();
  const outcome = useOutcome(code, group);
  const again = (
    <ActionButton small icon={RotateCw} act={renew}>
      {t("linkCode.renew")}
    </ActionButton>
  );
  return (
    <>
      {outcome === "waiting" && <Command code={code} group={group} />}
      <div role="status">
        {outcome === "waiting" && <Note tone="busy">{t("linkCode.waiting")}</Note>}
        {outcome === "used" && <Note tone="good">{t(group ? "linkCode.chatLinked" : "linkCode.accountLinked")}</Note>}
        {(outcome === "expired" || outcome === "refused") && (
          <Note tone="warn" actions={again}>
            {t(`linkCode.${outcome}`)}
          </Note>
        )}
      </div>
      {outcome === "used" && (
        <Button look="primary" className="self-end" onClick={closeDialog}>
          {t("im.done")}
        </Button>
      )}
    </>
  );
}

/** Without a group, it links only the reader's account. */
export function LinkDialog({ group }: { group?: Group }) {
  const { t } = useTranslation();
  const code = usePostOnce<LinkCode>("/link-codes", { group: group?.id });
  return (
    <Dialog title={t(group ? "links.add" : "imAccounts.link")}>
      <Loaded query={code}>
        {(data) => (
          <Progress key={data.id} code={data} group={group} renew={() => code.refetch({ throwOnError: true })} />
        )}
      </Loaded>
    </Dialog>
  );
}
