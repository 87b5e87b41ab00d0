import { BookOpen, KeyRound, LogOut, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import { setSignedIn, useMe } from "@/api/session";
import type { Token, User } from "@/api/types";
import { TokenDialog, TokenLimits } from "@/doors/TokenDialog";
import { LANGUAGES } from "@/entry/Entry";
import { setPreference, usePreference } from "@/lib/preferences";
import { fullTime } from "@/lib/time";
import { ActionButton, useAction } from "@/ui/Action";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { Segments } from "@/ui/Choices";
import { confirm, openDialog } from "@/ui/Dialog";
import { Form, Input, type Values } from "@/ui/Form";
import { Tag } from "@/ui/Note";
import { Page, PageLink, Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";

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

function Tokens() {
  const { t } = useTranslation();
  const tokens = useList<Token>("tokens");
  const revoke = (id: string) => () => api.delete(`/tokens/${id}`).then(() => refresh("tokens"));
  return (
    <Section
      title={t("tokens.title")}
      text={t("tokens.text")}
      action={
        <Button icon={Plus} onClick={() => openDialog(<TokenDialog />)}>
          {t("tokens.new")}
        </Button>
      }
    >
      <Loaded query={tokens} empty={<Empty icon={KeyRound} title={t("tokens.empty")} />}>
        {(data) => (
          <Rows>
            {data.map(({ id, name, created_at, last_used_at, ...limits }) => (
              <Row
                key={id}
                title={name || t("tokens.unnamed")}
                tags={<TokenLimits token={limits} />}
                text={`${t("tokens.made", { at: fullTime(created_at) })} · ${last_used_at ? t("tokens.used", { at: fullTime(last_used_at) }) : t("tokens.unused")}`}
              >
                <Button
                  small
                  onClick={() =>
                    confirm(t("tokens.revokeTitle"), t("tokens.revokeText"), t("common.revoke"), revoke(id))
                  }
                >
                  {t("common.revoke")}
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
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
