import { LoaderCircle, MailCheck } from "lucide-react";
import { useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Redirect, Route, Switch, useLocation } from "wouter";
import { Account } from "@/account/Account";
import { Admin } from "@/admin/Admin";
import { useMe } from "@/api/session";
import { Bots } from "@/bots/Bots";
import { Chats } from "@/chats/Chats";
import { openOutbox } from "@/composer/outbox";
import { Im } from "@/im/Im";
import { Inbox } from "@/inbox/Inbox";
import { useNotifications } from "@/inbox/notifications";
import { startLiveSync, useLiveStatus } from "@/live/start";
import { useSearchShortcut } from "@/search/Search";
import { Button } from "@/ui/Button";
import { closeAllDialogs, Dialogs } from "@/ui/Dialog";
import logo from "@/ui/logo.svg";
import { Page } from "@/ui/Page";
import { Empty } from "@/ui/States";
import { Usage } from "@/usage/Usage";
import { Rail } from "./Rail";

export function Splash() {
  const { t } = useTranslation();
  return <img src={logo} alt={t("common.loading")} className="m-auto size-12 animate-pulse" />;
}

/** The first stop of the Tab key, which saves going through the rail and every chat. */
function SkipButton() {
  const { t } = useTranslation();
  return (
    <Button
      className="fixed top-2 left-2 z-30 not-focus:-translate-y-16"
      onClick={() => document.querySelector<HTMLElement>("main [tabindex='0']")?.focus()}
    >
      {t("shell.skip")}
    </Button>
  );
}

function Screens() {
  const { t } = useTranslation();
  const me = useMe();
  useNotifications();
  return (
    <Switch>
      <Route path="/chats/:id?">{({ id }) => <Chats id={id} />}</Route>
      <Route path="/inbox" component={Inbox} />
      <Route path="/bots" component={Bots} />
      <Route path="/im" component={Im} />
      <Route path="/usage" component={Usage} />
      <Route path="/account" component={Account} />
      <Route path="/admin/:page?">
        {({ page }) => (me.is_admin ? <Admin page={page} /> : <Redirect to="/chats" replace />)}
      </Route>
      <Route path="/invite/:code">
        <Page title={t("invite.page")}>
          <Empty icon={MailCheck} title={t("invite.signedIn", { name: me.username })} text={t("invite.signedInText")} />
        </Page>
      </Route>
      <Redirect to="/chats" replace />
    </Switch>
  );
}

export function Shell() {
  const { t } = useTranslation();
  const status = useLiveStatus();
  const [path] = useLocation();
  useEffect(() => {
    openOutbox();
    return startLiveSync();
  }, []);
  useSearchShortcut();
  useEffect(() => (path ? closeAllDialogs : undefined), [path]);

  // Whatever loads before the socket's first answer has to be loaded again.
  if (status === "connecting") return <Splash />;
  return (
    <>
      <SkipButton />
      <div role="status">
        {status === "reconnecting" && (
          <p className="flex items-center justify-center gap-2 border-b bg-warn-tint px-3 py-1 font-medium text-sm text-warn">
            <LoaderCircle className="size-3.5 animate-spin" />
            {t("shell.reconnecting")}
          </p>
        )}
      </div>
      <div className="flex min-h-0 flex-1 max-md:flex-col-reverse">
        <Rail />
        <Screens />
      </div>
      <Dialogs />
    </>
  );
}
