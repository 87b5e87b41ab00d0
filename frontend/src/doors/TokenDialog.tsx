import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useGroups } from "@/api/queries";
import type { CreatedToken, Group, Token } from "@/api/types";
import { toggled } from "@/bots/settings";
import { useIdentity } from "@/chats/identity";
import { Choice, Choices, Segments } from "@/ui/Choices";
import { Secret } from "@/ui/CopyButton";
import { Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";
import { Note, Tag } from "@/ui/Note";

const ChatName = ({ group }: { group: Group }) => <span className="truncate">{useIdentity(group).name}</span>;

export function TokenLimits({ token }: { token: Pick<Token, "groups" | "read_only"> }) {
  const { t } = useTranslation();
  const chats = useGroups().data?.filter(({ id }) => token.groups?.includes(id));
  return (
    <>
      {token.read_only && <Tag>{t("doors.readOnly")}</Tag>}
      {token.groups && (
        <Tag>
          {chats?.length === 1 && chats[0] ? (
            <ChatName group={chats[0]} />
          ) : (
            t("doors.chatCount", { count: chats?.length ?? token.groups.length })
          )}
        </Tag>
      )}
    </>
  );
}

export function TokenDialog() {
  const { t } = useTranslation();
  const chats = useGroups().data ?? [];
  const [access, setAccess] = useState<"write" | "read">("write");
  const [groups, setGroups] = useState<string[] | null>(null);

  async function create({ name }: Values) {
    if (groups?.length === 0) throw new Error(t("doors.chooseChat"));
    const { token } = await api.post<CreatedToken>("/tokens", { name, groups, read_only: access === "read" });
    void refresh("tokens");
    openDialog(
      <Dialog title={t("tokens.created")} description={t("common.shownOnce")}>
        <Secret value={token} label={t("tokens.copy")} />
      </Dialog>,
    );
  }

  return (
    <Dialog title={t("tokens.new")}>
      <DialogForm action={t("common.create")} submit={create}>
        <Input name="name" label={t("tokens.name")} required />
        <Segments
          label={t("doors.access")}
          value={access}
          options={{ write: t("doors.write"), read: t("doors.read") }}
          onChange={setAccess}
        />
        <Segments
          label={t("doors.reach")}
          value={groups ? "chosen" : "everywhere"}
          options={{ everywhere: t("doors.everywhere"), chosen: t("doors.chosen") }}
          onChange={(reach) => setGroups(reach === "chosen" ? [] : null)}
        />
        {groups && (
          <Choices label={t("doors.chats")}>
            {chats.map((chat) => (
              <Choice
                key={chat.id}
                type="checkbox"
                checked={groups.includes(chat.id)}
                onChange={() => setGroups(toggled(groups, chat.id))}
              >
                <ChatName group={chat} />
              </Choice>
            ))}
          </Choices>
        )}
        <Note tone="quiet">{t(groups || access === "read" ? "doors.limited" : "doors.unlimited")}</Note>
      </DialogForm>
    </Dialog>
  );
}
