import { useTranslation } from "react-i18next";
import { publicUrl } from "@/api/session";
import type { Bot } from "@/api/types";
import { Choice, Choices, Explained } from "@/ui/Choices";
import { Secret } from "@/ui/CopyButton";
import { TextArea } from "@/ui/Form";
import { Note } from "@/ui/Note";
import type { SettingsProps } from "./settings";

export function CardFields({ settings, change, bot }: SettingsProps & { bot?: Bot }) {
  const { t } = useTranslation();
  return (
    <>
      <Choices whole label={t("agentCard.label")} hint={t("agentCard.rights")}>
        <Choice
          type="checkbox"
          checked={settings.publishes_card}
          onChange={({ target }) => change({ publishes_card: target.checked })}
        >
          <Explained name={t("agentCard.publish")} text={t("agentCard.publishText")} />
        </Choice>
      </Choices>
      {settings.publishes_card && (
        <>
          <TextArea
            name="card_description"
            label={t("agentCard.description")}
            hint={t("agentCard.descriptionHint")}
            maxLength={1000}
            value={settings.card_description}
            onChange={({ target }) => change({ card_description: target.value })}
          />
          {bot ? (
            <div className="flex flex-col gap-1.5">
              <span className="font-medium text-sm">{t("agentCard.address")}</span>
              <Secret value={`${publicUrl()}/a2a/${bot.id}`} label={t("agentCard.copy")} />
            </div>
          ) : (
            <Note tone="quiet">{t("agentCard.later")}</Note>
          )}
        </>
      )}
    </>
  );
}
