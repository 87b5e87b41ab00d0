import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Seat } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Choice, Choices, Explained } from "@/ui/Choices";

const MODES = ["followup", "steer", "collect", "interrupt"] as const;

export function QueueMode({ seat: { group, bot, queue_mode } }: { seat: Seat }) {
  const { t } = useTranslation();
  // Arrow keys pass through the modes, and the last one must be the one that stays.
  const { mutate } = useAction(`queue mode of ${bot}`);
  const [saving, setSaving] = useState<string>();

  function choose(mode: string) {
    setSaving(mode);
    const save = () =>
      api.patch(`/groups/${group}/bots/${bot}`, { queue_mode: mode }).then(() => refresh("group", group, "seats"));
    mutate(save, { onSettled: () => setSaving(undefined) });
  }

  return (
    <Choices whole label={t("queueMode.label")}>
      {MODES.map((mode) => (
        <Choice key={mode} name="queue_mode" checked={mode === (saving ?? queue_mode)} onChange={() => choose(mode)}>
          <Explained name={t(`queueMode.${mode}`)} text={t(`queueMode.${mode}Text`)} />
        </Choice>
      ))}
    </Choices>
  );
}
