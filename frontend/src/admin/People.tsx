import { KeyRound, Plus, Server, Shield, UserCheck, UserX } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { User } from "@/api/types";
import { AccountFields } from "@/entry/Entry";
import { useAction } from "@/ui/Action";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { confirm, Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";

function Person({ user }: { user: User }) {
  const { t } = useTranslation();
  const me = useMe();
  const { mutate } = useAction();
  const name = user.username;
  const change = (fields: object) => () =>
    api.patch(`/users/${user.id}`, fields).then(() => Promise.all([refresh("users"), refresh("session")]));
  const grantHosting = () =>
    confirm(t("people.grantTitle", { name }), t("people.grantText"), t("people.grant"), change({ can_host: true }));
  const disable = () =>
    confirm(
      t("people.disableTitle", { name }),
      t("people.disableText"),
      t("people.disable"),
      change({ is_active: false }),
    );
  const resetDialog = (
    <Dialog title={t("people.resetTitle", { name })}>
      <DialogForm
        action={t("people.reset")}
        submit={(values) => change(values)().then(() => toast(t("account.passwordChanged")))}
      >
        <Input name="password" label={t("account.newPassword")} type="password" autoComplete="new-password" required />
      </DialogForm>
    </Dialog>
  );
  return (
    <Row
      lead={<Avatar name={name} />}
      title={name}
      tags={
        <>
          {user.id === me.id && <Tag>{t("common.you")}</Tag>}
          {user.is_admin && <Tag tone="busy">{t("people.admin")}</Tag>}
          {user.can_host && !user.is_admin && <Tag tone="good">{t("people.canHost")}</Tag>}
          {user.is_guest && <Tag>{t("im.guest")}</Tag>}
          {!user.is_active && <Tag tone="bad">{t("people.disabled")}</Tag>}
        </>
      }
    >
      <Menu label={t("common.actionsFor", { name })}>
        <MenuItem icon={KeyRound} onSelect={() => openDialog(resetDialog)}>
          {t("people.reset")}
        </MenuItem>
        <MenuItem icon={Shield} onSelect={() => mutate(change({ is_admin: !user.is_admin }))}>
          {t(user.is_admin ? "people.demote" : "people.promote")}
        </MenuItem>
        {!user.is_admin && (
          <MenuItem icon={Server} onSelect={user.can_host ? () => mutate(change({ can_host: false })) : grantHosting}>
            {t(user.can_host ? "people.withdraw" : "people.grant")}
          </MenuItem>
        )}
        {!user.is_active && (
          <MenuItem icon={UserCheck} onSelect={() => mutate(change({ is_active: true }))}>
            {t("people.enable")}
          </MenuItem>
        )}
        {user.is_active && user.id !== me.id && (
          <MenuItem danger icon={UserX} onSelect={disable}>
            {t("people.disable")}
          </MenuItem>
        )}
      </Menu>
    </Row>
  );
}

export function People() {
  const { t } = useTranslation();
  const users = useUsers();
  const dialog = (
    <Dialog title={t("people.new")}>
      <DialogForm
        action={t("common.create")}
        submit={(values) => api.post("/users", values).then(() => refresh("users"))}
      >
        <AccountFields isNew />
      </DialogForm>
    </Dialog>
  );
  return (
    <Section
      title={t("people.title")}
      action={
        <Button icon={Plus} onClick={() => openDialog(dialog)}>
          {t("people.new")}
        </Button>
      }
    >
      <Loaded query={users}>
        {(data) => (
          <Rows>
            {data.map((user) => (
              <Person key={user.id} user={user} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
