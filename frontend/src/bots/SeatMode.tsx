import { Zap } from "lucide-react";
import { useTranslation } from "react-i18next";
import { changeSeat, useSeatAgent } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Seat } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Explained, Segments } from "@/ui/Choices";
import { confirm } from "@/ui/Dialog";
import { Tag } from "@/ui/Note";
import { isReserved } from "./modes";

/** Nothing for the mode that asks, which is the usual one. */
export function ModeTag({ mode }: { mode: Seat["approval_mode"] }) {
  const { t } = useTranslation();
  if (mode === "ask") return null;
  return (
    <Tag tone={mode === "yolo" ? "warn" : "busy"}>
      <Zap />
      {t(`mode.${mode}`)}
    </Tag>
  );
}

export function SeatMode({ seat }: { seat: Seat }) {
  const { t } = useTranslation();
  const me = useMe();
  const { machine } = useSeatAgent(seat);
  const { bot, name, approval_mode: mode } = seat;
  const { mutate } = useAction(`approval mode of ${bot}`);
  const explain = (chosen: typeof mode) =>
    [t(`mode.${chosen}Text`), isReserved(chosen, machine) && t("mode.reserved")].filter(Boolean).join(" ");

  function choose(approval_mode: typeof mode) {
    const save = () => changeSeat(seat, { approval_mode });
    // It reaches a run under way at once, so a slip of an arrow key must not be enough.
    if (approval_mode === "yolo") confirm(t("mode.yoloTitle", { name }), explain("yolo"), t("mode.yoloConfirm"), save);
    else mutate(save);
  }

  if (seat.owner !== me.id)
    return <Explained name={`${t("mode.label")} · ${t(`mode.${mode}`)}`} text={explain(mode)} />;
  const options = { ask: t("mode.ask"), auto: t("mode.auto"), yolo: t("mode.yolo") };
  return (
    <div>
      <Segments label={t("mode.here")} value={mode} options={options} onChange={choose} />
      <p className="mt-1.5 text-muted text-xs">{explain(mode)}</p>
    </div>
  );
}
