import clsx from "clsx";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { navigate } from "wouter/use-browser-location";
import { setSignedIn } from "@/api/session";
import type { Arrival } from "@/api/types";
import { setPreference, usePreference } from "@/lib/preferences";
import { Segments } from "@/ui/Choices";
import { Input } from "@/ui/Form";
import logo from "@/ui/logo.svg";

export const LANGUAGES = { zh: "简体中文", en: "English" };

interface EntryProps {
  title: string;
  text?: string;
  wide?: boolean;
  children?: ReactNode;
}

/** The frame of every screen before sign-in. */
export function Entry({ title, text, wide, children }: EntryProps) {
  const { t } = useTranslation();
  const language = usePreference("language");
  return (
    <div className="relative flex flex-1 flex-col overflow-y-auto bg-linear-to-b bg-side from-tint to-45% to-transparent">
      <header className="flex items-center justify-between p-4 md:px-6">
        <span className="flex items-center gap-2.5 font-semibold text-lg tracking-tight">
          <img src={logo} alt="" className="size-7" />
          gonggong
        </span>
        <Segments
          hideLabel
          label={t("account.language")}
          value={language}
          options={LANGUAGES}
          onChange={(chosen) => setPreference("language", chosen)}
        />
      </header>
      <main className={clsx("m-auto w-full px-4 pb-16", wide ? "max-w-2xl" : "max-w-md")}>
        <div className="rounded-2xl border bg-surface p-5 shadow-sm md:p-8">
          <h1 className="wrap-anywhere font-semibold text-2xl tracking-tight">{title}</h1>
          {text && <p className="mt-1.5 text-muted">{text}</p>}
          {children && <div className="mt-6">{children}</div>}
        </div>
      </main>
    </div>
  );
}

export function AccountFields({ isNew }: { isNew?: boolean }) {
  const { t } = useTranslation();
  return (
    <>
      <Input
        name="username"
        label={t("entry.username")}
        autoComplete="username"
        autoCapitalize="none"
        required
        autoFocus
      />
      <Input
        name="password"
        label={t("entry.password")}
        type="password"
        autoComplete={isNew ? "new-password" : "current-password"}
        required
      />
    </>
  );
}

export function arrive({ group, ...user }: Arrival): void {
  navigate(group ? `/chats/${group}` : "/chats", { replace: true });
  setSignedIn(user);
}
