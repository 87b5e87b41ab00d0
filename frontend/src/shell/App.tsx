import i18next from "i18next";
import { useEffect, useLayoutEffect, useRef } from "react";
import { useTranslation } from "react-i18next";
import { Route, Switch } from "wouter";
import { cache } from "@/api/cache";
import { MeContext, useSession } from "@/api/session";
import { Invite } from "@/entry/Invite";
import { Setup } from "@/entry/Setup";
import { SignIn } from "@/entry/SignIn";
import { usePreference } from "@/lib/preferences";
import { Boundary } from "@/ui/Boundary";
import { Failure } from "@/ui/States";
import { Toasts } from "@/ui/Toasts";
import { Shell, Splash } from "./Shell";

function useAppearance(ownLanguage: string | undefined): void {
  const theme = usePreference("theme");
  const browserLanguage = usePreference("language");
  const language = ownLanguage ?? browserLanguage;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  useLayoutEffect(() => {
    if (language === i18next.language) return;
    // The server words reasons and notices as they are read.
    void i18next.changeLanguage(language).then(() => cache.invalidateQueries());
  }, [language]);
}

function Screen() {
  const { data: session, error, refetch } = useSession();
  useAppearance(session?.user?.language);

  // Loading the page anew leaves nothing of one person's chats for the next.
  const userId = session?.user?.id;
  const firstUserId = useRef(userId);
  useEffect(() => {
    firstUserId.current ??= userId;
    if (firstUserId.current !== userId) location.reload();
  }, [userId]);

  if (!session) return error ? <Failure text={error.message} retry={() => refetch()} /> : <Splash />;
  if (session.user) {
    return (
      <MeContext value={session.user}>
        <Shell />
      </MeContext>
    );
  }
  if (session.setup_needed) return <Setup />;
  return (
    <Switch>
      <Route path="/invite/:code">{({ code }) => <Invite code={code} />}</Route>
      <Route component={SignIn} />
    </Switch>
  );
}

export function App() {
  const { t } = useTranslation();
  return (
    <div className="flex h-dvh flex-col">
      <Boundary fallback={<Failure text={t("error.crashed")} retry={() => location.reload()} />}>
        <Screen />
      </Boundary>
      <Toasts />
    </div>
  );
}
