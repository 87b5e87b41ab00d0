import { Bot, LogOut, Shield, SlidersHorizontal, UserMinus, UserPlus, Webhook } from "lucide-react";
import { useTranslation } from "react-i18next";
import { navigate } from "wouter/use-browser-location";
import { GroupParameters } from "@/admin/Parameters";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useGroups, useMembers, useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group, Member } from "@/api/types";
import { Webhooks } from "@/doors/Webhooks";
import { LANGUAGES } from "@/entry/Entry";
import { LinkedChats } from "@/im/LinkedChats";
import { useAction } from "@/ui/Action";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { confirm, Dialog, openDialog } from "@/ui/Dialog";
import { Form, Input, Select, type Values } from "@/ui/Form";
import { Menu, MenuItem } from "@/ui/Menu";
import { Tag } from "@/ui/Note";
import { Row, Rows } from "@/ui/Page";
import { Scroller } from "@/ui/Scroller";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";
import { AddBotDialog, AddPersonDialog } from "./AddMember";

function MemberRow({ group, member }: { group: Group; member: Member }) {
  const { t } = useTranslation();
  const me = useMe();
  const { mutate } = useAction();
  const seat = useSeats(group.id).data?.find(({ bot }) => bot === member.id);
  const { name, kind, is_admin } = member;
  const path = `/groups/${group.id}/members/${member.id}`;
  const reload = () => refresh("group", group.id, "members");
  const remove = () => api.delete(path).then(reload);
  return (
    <Row
      lead={<Avatar name={name} kind={kind} emoji={seat?.avatar} />}
      title={name}
      tags={
        <>
          {member.id === me.id && <Tag>{t("common.you")}</Tag>}
          {kind === "bot" && <Tag>Bot</Tag>}
          {is_admin && <Tag tone="busy">{t("group.admin")}</Tag>}
        </>
      }
    >
      {(group.is_admin || seat?.owner === me.id) && (
        <Menu label={t("common.actionsFor", { name })}>
          {kind === "user" && (
            <MenuItem
              icon={Shield}
              onSelect={() => mutate(() => api.patch(path, { is_admin: !is_admin }).then(reload))}
            >
              {t(is_admin ? "people.demote" : "people.promote")}
            </MenuItem>
          )}
          {member.id !== me.id && (
            <MenuItem
              danger
              icon={UserMinus}
              onSelect={() =>
                confirm(t("group.removeTitle", { name }), t(`group.removeText.${kind}`), t("group.remove"), remove)
              }
            >
              {t("group.remove")}
            </MenuItem>
          )}
        </Menu>
      )}
    </Row>
  );
}

function AgentLanguage({ group }: { group: Group }) {
  const { t } = useTranslation();
  const save = (values: Values) => api.patch(`/groups/${group.id}`, values).then(() => toast(t("common.saved")));
  return (
    <Form inline look="plain" action={t("common.save")} submit={save}>
      <Select name="language" label={t("rules.language")} hint={t("rules.languageHint")} defaultValue={group.language}>
        {Object.entries(LANGUAGES).map(([code, name]) => (
          <option key={code} value={code}>
            {name}
          </option>
        ))}
      </Select>
    </Form>
  );
}

export function GroupSettings({ id }: { id: string }) {
  const { t } = useTranslation();
  const me = useMe();
  const members = useMembers(id);
  const group = useGroups().data?.find((candidate) => candidate.id === id);
  const rename = (values: Values) => api.patch(`/groups/${id}`, values).then(() => toast(t("common.saved")));
  const leave = () =>
    api
      .delete(`/groups/${id}/members/${me.id}`)
      .then(() => refresh("groups"))
      .then(() => navigate("/chats"));
  if (!group) return null;
  return (
    <Dialog wide toRead title={t("group.settings")}>
      {group.is_admin && (
        <Form inline look="plain" action={t("group.rename")} submit={rename}>
          <Input name="name" label={t("group.name")} defaultValue={group.name} required />
        </Form>
      )}
      <section>
        <div className="mb-2 flex flex-wrap items-center gap-2">
          <h3 className="mr-auto font-medium text-sm">{t("group.members")}</h3>
          {group.is_admin && (
            <Button small icon={UserPlus} onClick={() => openDialog(<AddPersonDialog group={id} />)}>
              {t("group.addPerson")}
            </Button>
          )}
          <Button small icon={Bot} onClick={() => openDialog(<AddBotDialog group={id} />)}>
            {t("group.addBot")}
          </Button>
        </div>
        <Scroller className="max-h-80 rounded-lg border">
          <Loaded query={members}>
            {(data) => (
              <Rows>
                {data.map((member) => (
                  <MemberRow key={member.id} group={group} member={member} />
                ))}
              </Rows>
            )}
          </Loaded>
        </Scroller>
      </section>
      <LinkedChats group={group} />
      {group.is_admin && <AgentLanguage group={group} />}
      <div className="flex flex-wrap gap-2 border-t pt-5">
        {group.is_admin && (
          <Button icon={SlidersHorizontal} onClick={() => openDialog(<GroupParameters group={id} />)}>
            {t("parameters.ofGroup")}
          </Button>
        )}
        <Button icon={Webhook} onClick={() => openDialog(<Webhooks group={id} />)}>
          {t("webhooks.title")}
        </Button>
        <Button
          icon={LogOut}
          className="text-bad! sm:ml-auto"
          onClick={() =>
            confirm(t("group.leaveTitle", { name: group.name }), t("group.leaveText"), t("group.leave"), leave)
          }
        >
          {t("group.leave")}
        </Button>
      </div>
    </Dialog>
  );
}
