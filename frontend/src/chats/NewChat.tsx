import { Users } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { navigate } from "wouter/use-browser-location";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useGroups, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group } from "@/api/types";
import { Dialog, DialogForm } from "@/ui/Dialog";
import { Input, type Values } from "@/ui/Form";
import { Empty, Loaded } from "@/ui/States";
import { botCandidates, type Candidate, Candidates, userCandidates } from "./Candidates";
import { setWorkspace, WorkspaceFields } from "./Workspace";

async function enter(group: Group): Promise<void> {
  await refresh("groups");
  navigate(`/chats/${group.id}`);
}

export function NewGroupDialog() {
  const { t } = useTranslation();
  return (
    <Dialog title={t("chats.newGroup")} description={t("chats.newGroupText")}>
      <DialogForm action={t("common.create")} submit={(values) => api.post<Group>("/groups", values).then(enter)}>
        <Input name="name" label={t("group.name")} required />
      </DialogForm>
    </Dialog>
  );
}

function DirectChatForm({ candidates, initial }: { candidates: Candidate[]; initial?: string }) {
  const { t } = useTranslation();
  const [id, setId] = useState(initial);
  const groups = useGroups().data;
  // As the dialog opened: a refused workspace leaves the chat made, and its fields must stay for another try.
  const [known] = useState(() => groups?.flatMap((group) => group.peers.map((peer) => peer.id)) ?? []);
  const chosen = candidates.find((candidate) => candidate.id === id);
  const newBot = chosen?.kind === "bot" && !known.includes(chosen.id);
  if (!candidates.length) return <Empty icon={Users} title={t("chats.nobody")} text={t("chats.nobodyText")} />;

  async function start(values: Values) {
    if (!chosen) return;
    const group = await api.post<Group>("/direct-chats", { [chosen.kind]: chosen.id });
    if (newBot) await setWorkspace(group.id, chosen.id, values);
    await enter(group);
  }

  return (
    <DialogForm action={t("chats.start")} submit={start}>
      <Candidates label={t("chats.with")} candidates={candidates} value={id} onChange={setId} />
      {newBot && <WorkspaceFields />}
    </DialogForm>
  );
}

export function DirectChatDialog({ initial }: { initial?: string }) {
  const { t } = useTranslation();
  const me = useMe();
  const [bots, users] = [useBots(), useUsers()];
  return (
    <Dialog title={t("chats.direct")}>
      <Loaded query={bots}>
        {(myBots) => (
          <Loaded query={users}>
            {(everyone) => (
              <DirectChatForm
                initial={initial}
                candidates={[...botCandidates(myBots), ...userCandidates(everyone).filter(({ id }) => id !== me.id)]}
              />
            )}
          </Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}
