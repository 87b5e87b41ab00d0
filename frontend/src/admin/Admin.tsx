import { useTranslation } from "react-i18next";
import { Page } from "@/ui/Page";
import { Invitations } from "./Invitations";
import { Parameters } from "./Parameters";
import { People } from "./People";

export function Admin() {
  const { t } = useTranslation();
  return (
    <Page title={t("shell.admin")}>
      <Invitations />
      <People />
      <Parameters />
    </Page>
  );
}
