import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { setSignedIn } from "@/api/session";
import type { User } from "@/api/types";
import { Form } from "@/ui/Form";
import { AccountFields, Entry } from "./Entry";

export function SignIn() {
  const { t } = useTranslation();
  return (
    <Entry title={t("entry.welcomeBack")} text={t("entry.tagline")}>
      <Form wide action={t("entry.signIn")} submit={(values) => api.post<User>("/session", values).then(setSignedIn)}>
        <AccountFields />
      </Form>
      <p className="mt-5 text-center text-muted text-sm">{t("entry.noAccount")}</p>
    </Entry>
  );
}
