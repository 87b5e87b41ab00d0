import { Link2, Mail } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useGroups, useList } from "@/api/queries";
import { publicUrl } from "@/api/session";
import type { CreatedInvitation, Invitation } from "@/api/types";
import { fullTime } from "@/lib/time";
import { ActionButton } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { Secret } from "@/ui/CopyButton";
import { Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input, Select, type Values } from "@/ui/Form";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";

export function InvitationDialog({ group }: { group?: string }) {
  const { t } = useTranslation();
  const groups = useGroups().data?.filter(({ kind, is_admin }) => kind === "group" && is_admin);

  async function create(values: Values) {
    const body = { group: values.group || undefined, days: Number(values.days), max_uses: Number(values.max_uses) };
    const { code } = await api.post<CreatedInvitation>("/invitations", body);
    void refresh("invitations");
    openDialog(
      <Dialog title={t("invitations.created")} description={t("common.shownOnce")}>
        <Secret value={`${publicUrl()}/invite/${code}`} label={t("invitations.copy")} />
      </Dialog>,
    );
  }

  return (
    <Dialog title={t("invitations.new")}>
      <DialogForm action={t("invitations.create")} submit={create}>
        <Select name="group" label={t("invitations.group")} defaultValue={group ?? groups?.[0]?.id}>
          <option value="">{t("invitations.noGroup")}</option>
          {groups?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
        <div className="grid grid-cols-2 gap-4">
          <Input name="days" label={t("invitations.days")} type="number" min={1} defaultValue={7} required />
          <Input name="max_uses" label={t("invitations.maxUses")} type="number" min={1} defaultValue={1} required />
        </div>
      </DialogForm>
    </Dialog>
  );
}

export function Invitations() {
  const { t } = useTranslation();
  const invitations = useList<Invitation>("invitations");
  return (
    <Section
      title={t("invitations.title")}
      text={t("invitations.text")}
      action={
        <Button look="primary" icon={Link2} onClick={() => openDialog(<InvitationDialog />)}>
          {t("invitations.new")}
        </Button>
      }
    >
      <Loaded query={invitations} empty={<Empty icon={Mail} title={t("invitations.empty")} />}>
        {(data) => (
          <Rows>
            {data.map(({ id, uses, max_uses, expires_at }) => (
              <Row
                key={id}
                title={t("invitations.uses", { uses, max_uses })}
                text={t("invitations.expires", { at: fullTime(expires_at) })}
              >
                <ActionButton small act={() => api.delete(`/invitations/${id}`).then(() => refresh("invitations"))}>
                  {t("common.revoke")}
                </ActionButton>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
