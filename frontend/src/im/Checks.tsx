import { useQuery } from "@tanstack/react-query";
import { MessageCircle, RotateCw } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { usePostOnce } from "@/api/queries";
import type { Checkup, Connection, Delivery } from "@/api/types";
import { ActionButton } from "@/ui/Action";
import { Dialog } from "@/ui/Dialog";
import { Form, Select, type Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { isUp, nameOf, QrCode, Reason } from "./parts";
import { useKnownChats } from "./queries";

const FOLLOW_MS = 1000;
const TONES = {
  pending: "busy",
  held: "warn",
  sent: "good",
  failed: "bad",
  unknown: "warn",
  skipped: "quiet",
} as const;

const useCheckup = ({ id }: Connection) => usePostOnce<Checkup>(`/connections/${id}/check`);

function Problems({ problems }: Checkup) {
  return problems.map((problem) => (
    <Note key={problem} tone="warn">
      <Reason text={problem} />
    </Note>
  ));
}

/** The platform is asked for the bot's address, so it comes with the check. */
export function InviteDialog({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  return (
    <Dialog title={t("checks.addToChat")} description={t("checks.invite")}>
      <Loaded query={useCheckup(connection)}>
        {(found) =>
          found.invite_qr ? (
            <div className="self-center">
              <QrCode image={found.invite_qr} label={t("checks.inviteCode")} />
            </div>
          ) : (
            <Problems {...found} problems={found.ok ? [t("checks.noInvite")] : found.problems} />
          )
        }
      </Loaded>
    </Dialog>
  );
}

export function CheckDialog({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const checkup = useCheckup(connection);
  return (
    <Dialog wide title={t("checks.checkTitle", { name: connection.name })}>
      <Loaded query={checkup}>
        {(found) => (
          <>
            <div role="status" className="flex flex-col gap-2">
              {found.ok && <Note tone="good">{t("checks.fine", { name: found.name || connection.account })}</Note>}
              <Problems {...found} />
            </div>
            <ActionButton icon={RotateCw} className="self-end" act={() => checkup.refetch({ throwOnError: true })}>
              {t("checks.again")}
            </ActionButton>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

/** A test belongs to no group, so no event tells of it. */
function Fate({ connection, sent }: { connection: Connection; sent: Delivery }) {
  const { t } = useTranslation();
  const { state, chat_name, reason_text } = useQuery({
    queryKey: ["im", "test", sent.id],
    queryFn: () => api.get<Delivery>(`/deliveries/${sent.id}`),
    initialData: sent,
    refetchInterval: ({ state: { data } }) => (data?.state === "pending" || data?.state === "held") && FOLLOW_MS,
  }).data;
  const stuck = state === "pending" && !isUp(connection.state);
  const reason = reason_text || (stuck ? t("delivery.down", { state: t(`im.state.${connection.state}`) }) : "");
  return (
    <Note tone={TONES[state]}>
      {t(`delivery.${state}`, { place: chat_name })} <Reason text={reason} />
    </Note>
  );
}

export function TestDialog({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const [sent, setSent] = useState<Delivery>();
  const send = (values: Values) => api.post<Delivery>(`/connections/${connection.id}/test`, values).then(setSent);
  const none = <Empty icon={MessageCircle} title={t("checks.noChats")} text={t("checks.noChatsText")} />;
  return (
    <Dialog title={t("checks.test")}>
      <Loaded query={useKnownChats(connection.id)} empty={none}>
        {(chats) => (
          <Form inline action={t("checks.send")} submit={send}>
            <Select name="chat" label={t("im.chat")}>
              {chats.map((chat) => (
                <option key={chat.id} value={chat.id}>
                  {nameOf(chat)} · {t(`im.kind.${chat.kind}`)}
                </option>
              ))}
            </Select>
          </Form>
        )}
      </Loaded>
      <div role="status" className="empty:hidden">
        {sent && <Fate connection={connection} sent={sent} />}
      </div>
    </Dialog>
  );
}
