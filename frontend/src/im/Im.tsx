import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import { Page } from "@/ui/Page";
import { Accounts } from "./Accounts";
import { Connections } from "./Connections";
import { Pairings } from "./Pairings";
import { Routes } from "./Routes";

export function Im() {
  const { t } = useTranslation();
  const { is_admin } = useMe();
  return (
    <Page title={t("im.title")}>
      {is_admin ? <Pairings /> : <Accounts />}
      <Connections />
      {is_admin && <Accounts />}
      <Routes />
    </Page>
  );
}
