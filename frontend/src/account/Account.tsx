import { BookOpen, LogOut } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { setSignedIn, useMe } from "@/api/session";
import type { User } from "@/api/types";
import { LANGUAGES } from "@/entry/Entry";
import { setPreference, usePreference } from "@/lib/preferences";
import { ActionButton, useAction } from "@/ui/Action";
import { Avatar } from "@/ui/Avatar";
import { Segments } from "@/ui/Choices";
import { Form, Input, type Values } from "@/ui/Form";
import { Tag } from "@/ui/Note";
import { Page, PageLink, Row, Section } from "@/ui/Page";
import { toast } from "@/ui/Toasts";
import { Tokens } from "./Tokens";

function Appearance() {
  const { t } = useTranslation();
  const me = useMe();
  const theme = usePreference("theme");
  const action = useAction();
  const themes = { system: t("account.system"), light: t("account.light"), dark: t("account.dark") };

  async function speak(language: User["language"]) {
    setSignedIn(await api.patch<User>("/me", { language }));
    setPreference("language", language);
  }

  return (
    <Section title={t("account.appearance")}>
      <div className="grid gap-4 p-4 sm:grid-cols-2">
        <Segments
          label={t("account.language")}
          value={me.language}
          options={LANGUAGES}
          onChange={(language) => action.mutate(() => speak(language))}
        />
        <Segments
          label={t("account.theme")}
          value={theme}
          options={themes}
          onChange={(chosen) => setPreference("theme", chosen)}
        />
      </div>
    </Section>
  );
}

function Password() {
  const { t } = useTranslation();

  async function change(values: Values, form: HTMLFormElement) {
    await api.post("/me/password", values);
    form.reset();
    toast(t("account.passwordChanged"));
  }

  return (
    <Section title={t("entry.password")} text={t("account.passwordText")}>
      <div className="p-4">
        <Form look="plain" action={t("account.changePassword")} submit={change}>
          <div className="grid gap-4 sm:grid-cols-2">
            <Input
              name="old_password"
              label={t("account.oldPassword")}
              type="password"
              autoComplete="current-password"
              required
            />
            <Input
              name="password"
              label={t("account.newPassword")}
              type="password"
              autoComplete="new-password"
              required
            />
          </div>
        </Form>
      </div>
    </Section>
  );
}

export function Account() {
  const { t } = useTranslation();
  const me = useMe();
  const signOut = () => api.delete("/session").then(() => location.assign("/"));
  return (
    <Page
      title={t("shell.account")}
      actions={
        <PageLink icon={BookOpen} href="/api/v1/reference" target="_blank">
          {t("doors.reference")}
        </PageLink>
      }
    >
      <ul className="rounded-xl border bg-surface py-1.5">
        <Row
          lead={<Avatar name={me.username} size="large" />}
          title={me.username}
          tags={me.is_admin && <Tag tone="busy">{t("people.admin")}</Tag>}
        >
          <ActionButton icon={LogOut} act={signOut}>
            {t("account.signOut")}
          </ActionButton>
        </Row>
      </ul>
      <Appearance />
      <Password />
      <Tokens />
    </Page>
  );
}
