import clsx from "clsx";
import { Bot, Cable, ChartColumn, Inbox, MessagesSquare, Settings2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Link, useLocation } from "wouter";
import { useGroups } from "@/api/queries";
import { useMe } from "@/api/session";
import { useOffers } from "@/bots/Offers";
import { useAwaitingInIm } from "@/im/queries";
import { useInbox } from "@/inbox/queries";
import { Avatar } from "@/ui/Avatar";
import logo from "@/ui/logo.svg";
import { Count } from "@/ui/Note";

interface ItemProps {
  to: string;
  label: string;
  className?: string;
  children: ReactNode;
}

function Item({ to, label, className, children }: ItemProps) {
  const current = useLocation()[0].startsWith(to);
  return (
    <Link
      to={to}
      aria-current={current ? "page" : undefined}
      className={clsx(
        "flex h-13 w-14 flex-col items-center justify-center gap-1 rounded-xl font-medium text-[11px] leading-none",
        current ? "bg-raised text-link shadow-xs" : "text-muted hover:bg-hover hover:text-ink",
        className,
      )}
    >
      <span className="relative [&>svg]:size-5">{children}</span>
      {label}
    </Link>
  );
}

export function Rail() {
  const { t } = useTranslation();
  const me = useMe();
  const inChat = useLocation()[0].startsWith("/chats/");
  const unread = useGroups().data?.reduce((sum, group) => sum + group.unread, 0) ?? 0;
  const awaiting = (useInbox().data?.count ?? 0) + useOffers().length;
  const awaitingInIm = useAwaitingInIm();

  useEffect(() => {
    document.title = [unread && `(${unread})`, awaiting && `${t("inbox.count", { n: awaiting })} ·`, "gonggong"]
      .filter(Boolean)
      .join(" ");
  }, [unread, awaiting, t]);

  const corner = "absolute -top-2 left-3";
  return (
    <nav
      aria-label={t("shell.navigation")}
      className={clsx(
        "flex shrink-0 items-center bg-rail p-1.5 max-md:justify-around md:flex-col md:gap-1.5 md:pb-3",
        inChat && "max-md:hidden",
      )}
    >
      <img src={logo} alt="gonggong" className="mt-1.5 mb-3 size-8 max-md:hidden" />
      <Item to="/chats" label={t("shell.chats")}>
        <MessagesSquare />
        <Count count={unread} label={t("chats.unread", { n: unread })} className={corner} />
      </Item>
      <Item to="/inbox" label={t("shell.inbox")}>
        <Inbox />
        <Count count={awaiting} label={t("inbox.count", { n: awaiting })} className={corner} />
      </Item>
      <Item to="/bots" label={t("shell.bots")}>
        <Bot />
      </Item>
      <Item to="/im" label={t("im.page")}>
        <Cable />
        <Count count={awaitingInIm} label={t("inbox.count", { n: awaitingInIm })} className={corner} />
      </Item>
      <Item to="/usage" label={t("usage.page")}>
        <ChartColumn />
      </Item>
      {me.is_admin && (
        <Item to="/admin" label={t("shell.admin")}>
          <Settings2 />
        </Item>
      )}
      <Item to="/account" label={t("shell.account")} className="md:mt-auto">
        <Avatar name={me.username} size="small" />
      </Item>
    </nav>
  );
}
