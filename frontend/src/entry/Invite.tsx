import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { Link } from "wouter";
import { api } from "@/api/client";
import type { Arrival, InvitationPreview } from "@/api/types";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { AccountFields, arrive, Entry } from "./Entry";

export function Invite({ code }: { code: string }) {
  const { t, i18n } = useTranslation();
  const path = `/join/${encodeURIComponent(code)}`;
  const welcome = useQuery({ queryKey: ["join", code], queryFn: () => api.get<InvitationPreview>(path) });
  const signIn = (
    <Link to="/" className="text-link text-sm underline underline-offset-2">
      {t("invite.haveAccount")}
    </Link>
  );
  if (welcome.error?.refused) {
    return (
      <Entry title={t("invite.invalid")} text={welcome.error.sentence}>
        {signIn}
      </Entry>
    );
  }
  const { inviter, group_name: group } = welcome.data ?? {};
  return (
    <Entry title={t("invite.title", { name: group || "gonggong" })} text={inviter && t("invite.text", { inviter })}>
      <Loaded query={welcome}>
        {() => (
          <Form
            wide
            action={t("invite.join")}
            submit={(values) => api.post<Arrival>(path, { ...values, language: i18n.language }).then(arrive)}
          >
            <AccountFields isNew />
          </Form>
        )}
      </Loaded>
      <p className="mt-5 text-center">{signIn}</p>
    </Entry>
  );
}
