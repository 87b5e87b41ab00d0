import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import type { Machine } from "@/api/types";
import { Note } from "@/ui/Note";
import { BindButton } from "./BindDialog";

/** What keeps a machine from working, and what to do about it. */
export function MachineNotes({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const mine = machine.owner === useMe().id;
  const upgrade = mine && machine.upgrade === "machine" && <BindButton small>{t("machines.getCommand")}</BindButton>;
  return (
    <>
      {machine.upgrade && (
        <Note tone="bad" actions={upgrade}>
          {t(`machines.upgrade.${machine.upgrade}`)}
        </Note>
      )}
      {mine && !machine.online && !machine.upgrade && <Note tone="quiet">{t("machines.start")}</Note>}
      {machine.problem_text && <Note tone="bad">{machine.problem_text}</Note>}
    </>
  );
}
