import { MessageSquareOff, MessagesSquare } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Link, Redirect } from "wouter";
import { useGroups } from "@/api/queries";
import { getPreference, setPreference } from "@/lib/preferences";
import { Empty, Loaded, Loading } from "@/ui/States";
import { Chat } from "./Chat";
import { ChatList } from "./ChatList";

export function Chats({ id }: { id?: string }) {
  const { t } = useTranslation();
  const groups = useGroups();
  const group = groups.data?.find((candidate) => candidate.id === id);
  useEffect(() => {
    if (id) setPreference("lastChat", id);
  }, [id]);

  // Beside the list there is room to carry on with the chat that was open last.
  const last = groups.data?.find((candidate) => candidate.id === getPreference("lastChat"));
  if (!id && last && matchMedia("(width >= 48rem)").matches) return <Redirect to={`/chats/${last.id}`} replace />;

  const missing = (
    <Empty icon={MessageSquareOff} title={t("chats.missing")} text={t("chats.missingText")}>
      <Link to="/chats" className="text-link underline underline-offset-2">
        {t("chats.back")}
      </Link>
    </Empty>
  );
  return (
    <div className="flex min-h-0 min-w-0 flex-1">
      <ChatList current={id} />
      {group ? (
        <Chat key={group.id} group={group} />
      ) : id ? (
        <main className="flex flex-1">
          <Loaded query={groups}>{() => (groups.isFetching ? <Loading /> : missing)}</Loaded>
        </main>
      ) : (
        <main className="flex flex-1 max-md:hidden">
          <Empty
            icon={MessagesSquare}
            title={t(groups.data?.length === 0 ? "chats.welcome" : "chats.pick")}
            text={t("entry.tagline")}
          />
        </main>
      )}
    </div>
  );
}
