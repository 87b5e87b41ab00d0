import { ScrollText } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "wouter";
import { Page, PageLink } from "@/ui/Page";
import { Invitations } from "./Invitations";
import { Parameters } from "./Parameters";
import { People } from "./People";

export function Admin() {
  const { t } = useTranslation();
  const audit = (
    <Link to="/admin/audit" asChild>
      <PageLink icon={ScrollText}>{t("audit.title")}</PageLink>
    </Link>
  );
  return (
    <Page title={t("shell.admin")} actions={audit}>
      <Invitations />
      <People />
      <Parameters />
    </Page>
  );
}
