import { useTranslation } from "react-i18next";
import { useList, useUsers } from "@/api/queries";
import type { Bot, Machine, PeerBot } from "@/api/types";
import { DOORS } from "@/doors/sources";
import { Choice, Choices, Explained, Segments } from "@/ui/Choices";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/States";
import { Grants } from "./Grants";
import { isReserved, MODES } from "./modes";
import { type SettingsProps, toggled } from "./settings";

interface PeopleProps {
  label: string;
  hint?: string;
  owner: string;
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

/** The owner is always one of them. */
function People({ label, hint, owner, chosen, onChange }: PeopleProps) {
  const users = useUsers();
  return (
    <Choices label={label} hint={hint}>
      <Choice type="checkbox" checked disabled>
        {users.data?.find(({ id }) => id === owner)?.username}
      </Choice>
      <Loaded query={users}>
        {(everyone) =>
          everyone
            .filter(({ id }) => id !== owner)
            .map(({ id, username }) => (
              <Choice
                key={id}
                type="checkbox"
                checked={chosen.includes(id)}
                onChange={() => onChange(toggled(chosen, id))}
              >
                {username}
              </Choice>
            ))
        }
      </Loaded>
    </Choices>
  );
}

interface AccessProps extends SettingsProps {
  bot?: Bot;
  machine?: Machine;
  unasked?: string | null;
}

export function AccessFields({ settings, change, bot, machine, unasked }: AccessProps) {
  const { t } = useTranslation();
  const mode = settings.approval_mode;
  const scopes = { members: t("bot.scope.members"), list: t("bot.scope.list"), owner: t("bot.scope.owner") };
  const cautions = [
    isReserved(mode, machine) && t("mode.reserved"),
    bot && mode !== bot.approval_mode && t("mode.everywhere"),
  ].filter(Boolean);
  return (
    <>
      <Choices whole label={t("mode.label")} hint={t("mode.limits")}>
        {MODES.map((one) => (
          <Choice key={one} name="mode" checked={one === mode} onChange={() => change({ approval_mode: one })}>
            <Explained name={t(`mode.${one}`)} text={t(`mode.${one}Text`)} />
          </Choice>
        ))}
      </Choices>
      {cautions.length > 0 && <Note tone="warn">{cautions.join(" ")}</Note>}
      {unasked && <Note tone="quiet">{unasked}</Note>}
      <Segments
        label={t("bot.scope.label")}
        value={settings.trigger_scope}
        options={scopes}
        onChange={(trigger_scope) => change({ trigger_scope })}
      />
      <People
        label={t("trust.list")}
        hint={t("trust.listText")}
        owner={settings.owner}
        chosen={settings.trigger_list}
        onChange={(trigger_list) => change({ trigger_list })}
      />
      <People
        label={t("projects.people")}
        hint={t("projects.peopleText")}
        owner={settings.owner}
        chosen={settings.project_users}
        onChange={(project_users) => change({ project_users })}
      />
    </>
  );
}

function TrustedBots({ settings: { trusted_bots }, change, bot }: SettingsProps & { bot: Bot }) {
  const { t } = useTranslation();
  const none = <p className="px-3 py-2.5 text-muted text-sm">{t("trust.noBots")}</p>;
  return (
    <Choices label={t("trust.bots")} hint={t("trust.botsText")}>
      <Loaded query={useList<PeerBot>(`bots/${bot.id}/peers`)} empty={none}>
        {(peers) =>
          peers.map(({ id, name, owner_name }) => (
            <Choice
              key={id}
              type="checkbox"
              checked={trusted_bots.includes(id)}
              onChange={() => change({ trusted_bots: toggled(trusted_bots, id) })}
            >
              <Explained name={name} text={t("trust.ownedBy", { name: owner_name })} />
            </Choice>
          ))
        }
      </Loaded>
    </Choices>
  );
}

export function ApprovalFields({ settings, change, bot }: SettingsProps & { bot?: Bot }) {
  const { t } = useTranslation();
  return (
    <>
      {bot && <Grants bot={bot.id} />}
      <People
        label={t("trust.approvers")}
        owner={settings.owner}
        chosen={settings.approvers}
        onChange={(approvers) => change({ approvers })}
      />
      <Choices whole label={t("trust.requesters")}>
        <Choice
          type="checkbox"
          checked={settings.requesters_decide}
          onChange={({ target }) => change({ requesters_decide: target.checked })}
        >
          <Explained name={t("trust.ownRequests")} text={t("trust.ownRequestsText")} />
        </Choice>
      </Choices>
      {bot && <TrustedBots settings={settings} change={change} bot={bot} />}
      <Choices whole label={t("doors.trusted")} hint={t("doors.trustedText")}>
        {DOORS.map((door) => (
          <Choice
            key={door}
            type="checkbox"
            checked={settings.trusted_doors.includes(door)}
            onChange={() => change({ trusted_doors: toggled(settings.trusted_doors, door) })}
          >
            <Explained name={t(`doors.source.${door}`)} text={t(`doors.sourceText.${door}`)} />
          </Choice>
        ))}
      </Choices>
    </>
  );
}
