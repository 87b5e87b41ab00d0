import { useState } from "react";
import { useTranslation } from "react-i18next";
import { changeSeat } from "@/api/queries";
import type { Seat } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Choice, Choices, Explained } from "@/ui/Choices";

const MODES = ["followup", "steer", "collect", "interrupt"] as const;

export function QueueMode({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  // Arrow keys pass through the modes, and the last one must be the one that stays.
  const { mutate } = useAction(`queue mode of ${seat.bot}`);
  const [saving, setSaving] = useState<string>();

  function choose(mode: Seat["queue_mode"]) {
    setSaving(mode);
    mutate(() => changeSeat(seat, { queue_mode: mode }), { onSettled: () => setSaving(undefined) });
  }

  return (
    <Choices whole label={t("queueMode.label")}>
      {MODES.map((mode) => (
        <Choice
          key={mode}
          name="queue_mode"
          checked={mode === (saving ?? seat.queue_mode)}
          onChange={() => choose(mode)}
        >
          <Explained name={t(`queueMode.${mode}`)} text={t(`queueMode.${mode}Text`)} />
        </Choice>
      ))}
    </Choices>
  );
}
