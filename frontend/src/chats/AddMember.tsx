import { Bot, Link2, Plus, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { InvitationDialog } from "@/admin/Invitations";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useBots, useMembers, useUsers } from "@/api/queries";
import { useMe } from "@/api/session";
import { BotDialog } from "@/bots/BotDialog";
import { Button } from "@/ui/Button";
import { Dialog, DialogForm, openDialog } from "@/ui/Dialog";
import type { Values } from "@/ui/Form";
import { Empty, Loaded } from "@/ui/States";
import { botCandidates, type Candidate, Candidates, userCandidates } from "./Candidates";
import { setWorkspace, WorkspaceFields } from "./Workspace";

interface AddFormProps {
  group: string;
  everyone: Candidate[];
  nobody: ReactNode;
}

function AddForm({ group, everyone, nobody }: AddFormProps) {
  const { t } = useTranslation();
  const members = useMembers(group).data;
  const [id, setId] = useState<string>();
  const isMember = (candidate: Candidate) => members?.some((member) => member.id === candidate.id);
  // A bot whose workspace was refused has joined already, and stays listed for another try.
  const candidates = everyone.filter((candidate) => candidate.id === id || !isMember(candidate));
  const chosen = candidates.find((candidate) => candidate.id === id) ?? candidates[0];
  if (!chosen) return nobody;

  const add = async (values: Values) => {
    setId(chosen.id);
    if (!isMember(chosen)) await api.post(`/groups/${group}/members`, { [chosen.kind]: chosen.id });
    await refresh("group", group, "members");
    if (chosen.kind === "bot") await setWorkspace(group, chosen.id, values);
  };

  return (
    <DialogForm action={t("common.add")} submit={add}>
      <Candidates
        label={t(chosen.kind === "bot" ? "bot.mine" : "people.title")}
        candidates={candidates}
        value={chosen.id}
        onChange={setId}
      />
      {chosen.kind === "bot" && <WorkspaceFields />}
    </DialogForm>
  );
}

export function AddBotDialog({ group }: { group: string }) {
  const { t } = useTranslation();
  const nobody = (
    <Empty icon={Bot} title={t("group.noBots")} text={t("group.noBotsText")}>
      <Button icon={Plus} onClick={() => openDialog(<BotDialog />)}>
        {t("bot.new")}
      </Button>
    </Empty>
  );
  return (
    <Dialog title={t("group.addBot")}>
      <Loaded query={useBots()}>
        {(bots) => <AddForm group={group} everyone={botCandidates(bots)} nobody={nobody} />}
      </Loaded>
    </Dialog>
  );
}

export function AddPersonDialog({ group }: { group: string }) {
  const { t } = useTranslation();
  const me = useMe();
  const nobody = (
    <Empty icon={Users} title={t("group.noPeople")} text={t("group.noPeopleText")}>
      {me.is_admin && (
        <Button icon={Link2} onClick={() => openDialog(<InvitationDialog group={group} />)}>
          {t("invitations.new")}
        </Button>
      )}
    </Empty>
  );
  return (
    <Dialog title={t("group.addPerson")}>
      <Loaded query={useUsers()}>
        {(users) => <AddForm group={group} everyone={userCandidates(users)} nobody={nobody} />}
      </Loaded>
    </Dialog>
  );
}
