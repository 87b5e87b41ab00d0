import { Check, Clock, ShieldAlert } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useApprovals } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Approval, Run } from "@/api/types";
import { useMemberName } from "@/chats/problems";
import { ActionButton } from "@/ui/Action";
import { Scroller } from "@/ui/Scroller";
import { Loaded } from "@/ui/States";
import { Diff, isDiff } from "./Diff";

function Request({ run, approval }: { run: Run; approval: Approval }) {
  const { t } = useTranslation();
  const me = useMe();
  const owner = useMemberName(run.group, run.owner);
  const { id, number, kind, title, preview } = approval;
  const decide = (decision: "once" | "deny") => () =>
    api.post(`/approvals/${id}/decision`, { decision }).finally(() => refresh("group", run.group, "approvals", run.id));
  return (
    <div className="rounded-lg bg-warn-tint p-3">
      <p className="flex gap-2 text-sm">
        <ShieldAlert className="mt-0.5 text-warn" />
        <span className="wrap-anywhere min-w-0 flex-1">
          <span className="mr-2 font-semibold">
            {t(kind === "execute" ? "approval.execute" : kind === "edit" ? "approval.edit" : "approval.other")}
          </span>
          {!preview.startsWith(title) && title}
        </span>
        <span className="text-muted">#{number}</span>
      </p>
      {preview && (
        <Scroller className="mt-2 max-h-72 rounded-md border bg-surface">
          {kind !== "execute" && isDiff(preview) ? (
            <Diff patch={preview} />
          ) : (
            <pre className="code wrap-anywhere whitespace-pre-wrap px-3 py-2">{preview}</pre>
          )}
        </Scroller>
      )}
      {run.owner === me.id ? (
        <div className="mt-3 flex gap-2">
          <ActionButton small look="primary" icon={Check} act={decide("once")}>
            {t("approval.allow")}
          </ActionButton>
          <ActionButton small act={decide("deny")}>
            {t("approval.deny")}
          </ActionButton>
        </div>
      ) : (
        <p className="mt-2.5 flex items-center gap-1.5 text-muted text-sm">
          <Clock className="size-3.5" />
          {t("approval.waiting", { owner })}
        </p>
      )}
    </div>
  );
}

export function PendingApprovals({ run }: { run: Run }) {
  return (
    <Loaded query={useApprovals(run.group, run.id)}>
      {(approvals) =>
        approvals
          .filter(({ state }) => state === "pending")
          .map((approval) => <Request key={approval.id} run={run} approval={approval} />)
      }
    </Loaded>
  );
}
