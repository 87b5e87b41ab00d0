import { useTranslation } from "react-i18next";
import { useBots, useList } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Bot, PeerBot } from "@/api/types";
import { Select } from "@/ui/Form";
import type { SettingsProps } from "./settings";

type Props = SettingsProps & { bot?: Bot };

function Field({ settings, change, bot, peers = [] }: Props & { peers?: PeerBot[] }) {
  const { t } = useTranslation();
  const me = useMe();
  const own = useBots().data?.filter(({ id }) => id !== bot?.id) ?? [];
  const others = peers.map(({ id, name, owner_name }) => ({ id, name: `${name} (${owner_name})` }));
  if (settings.owner !== me.id) return null;
  return (
    <Select
      name="stand_in"
      label={t("limits.standIn")}
      hint={t("limits.standInText")}
      value={settings.stand_in ?? ""}
      onChange={({ target }) => change({ stand_in: target.value || null })}
    >
      <option value="">{t("limits.pause")}</option>
      {[...own, ...others].map(({ id, name }) => (
        <option key={id} value={id}>
          {t("limits.handTo", { name })}
        </option>
      ))}
    </Select>
  );
}

function WithPeers(props: Props & { bot: Bot }) {
  return <Field {...props} peers={useList<PeerBot>(`bots/${props.bot.id}/peers`).data} />;
}

/** A bot that is not made yet shares no group with anyone else's. */
export const StandInField = ({ bot, ...props }: Props) =>
  bot ? <WithPeers {...props} bot={bot} /> : <Field {...props} />;
