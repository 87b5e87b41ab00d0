import { Laptop } from "lucide-react";
import { useTranslation } from "react-i18next";
import { closeDialog, openDialog } from "@/ui/Dialog";
import { Empty } from "@/ui/States";
import { BindButton, BindDialog } from "./BindDialog";

/** In place of a bot's form. A new bot's dialog gives way, since binding leads on to another. */
export function NoMachine({ editing }: { editing: boolean }) {
  const { t } = useTranslation();
  function bind() {
    if (!editing) closeDialog();
    openDialog(<BindDialog />);
  }
  return (
    <Empty icon={Laptop} title={t("machines.needed")} text={t("bot.noHosting")}>
      <BindButton look="primary" onClick={bind} />
    </Empty>
  );
}
