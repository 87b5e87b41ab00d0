import { ChevronDown, X } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Connection } from "@/api/types";
import { IconButton } from "@/ui/Button";
import { Choice, Choices, Explained } from "@/ui/Choices";
import { Dialog, DialogForm } from "@/ui/Dialog";
import type { Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { type Known, nameOf } from "./parts";
import { useKnownChats, useKnownPeople } from "./queries";

const LISTS = ["users", "groups", "admins", "approvers"] as const;
const SWITCHES = ["pairing", "allow_all"] as const;

type Changes = Partial<Pick<Connection, (typeof LISTS | typeof SWITCHES)[number]>>;

interface IdListProps {
  list: (typeof LISTS)[number];
  ids: string[];
  known: Known[];
  onChange: (ids: string[]) => void;
}

function IdList({ list, ids, known, onChange }: IdListProps) {
  const { t } = useTranslation();
  const names = new Map(known.map((each) => [each.remote_id, nameOf(each)]));
  const others = known.filter(({ remote_id }) => !ids.includes(remote_id));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="font-medium text-sm">{t(`access.${list}`)}</legend>
      <p className="text-muted text-xs">{t(`access.${list}Text`)}</p>
      <ul className="flex max-h-40 flex-wrap gap-1.5 overflow-y-auto empty:hidden">
        {ids.map((id) => (
          <li key={id} title={id} className="flex min-w-0 items-center rounded-md bg-chip pl-2.5 text-sm">
            <span className="truncate">{names.get(id) ?? id}</span>
            <IconButton
              small
              icon={X}
              label={t("access.remove", { name: names.get(id) ?? id })}
              onClick={() => onChange(ids.filter((other) => other !== id))}
            />
          </li>
        ))}
      </ul>
      <div className="grid grid-cols-2 gap-2">
        <div className="relative">
          <select
            aria-label={t("access.pick")}
            className="control appearance-none truncate pr-8"
            value=""
            disabled={!others.length}
            onChange={({ target }) => onChange([...ids, target.value])}
          >
            <option value="">{t(others.length ? "access.pick" : "access.noneToPick")}</option>
            {others.map((each) => (
              <option key={each.remote_id} value={each.remote_id}>
                {nameOf(each)}
              </option>
            ))}
          </select>
          <ChevronDown className="pointer-events-none absolute top-2.5 right-2.5 text-muted" />
        </div>
        <input
          name={list}
          aria-label={t("access.type")}
          placeholder={t("access.type")}
          autoComplete="off"
          className="control"
        />
      </div>
    </fieldset>
  );
}

export function AccessDialog({ connection }: { connection: Connection }) {
  const { t } = useTranslation();
  const people = useKnownPeople(connection.id).data ?? [];
  const groups = useKnownChats(connection.id).data?.filter(({ kind }) => kind === "group") ?? [];
  // Only what has changed is saved, so that a pairing approved meanwhile stands.
  const [changes, setChanges] = useState<Changes>({});
  const access = { ...connection, ...changes };
  function save(values: Values) {
    const body = { ...changes };
    for (const list of LISTS) {
      const typed = values[list]?.match(/[^\s,，、;；]+/g);
      if (typed) body[list] = [...new Set([...access[list], ...typed])];
    }
    return api.patch(`/connections/${connection.id}`, body).then(() => refresh("im", "connections"));
  }
  return (
    <Dialog wide title={t("access.of", { name: connection.name })} description={t("access.text")}>
      <DialogForm action={t("common.save")} submit={save}>
        <Choices whole label={t("access.strangers")}>
          {SWITCHES.map((name) => (
            <Choice
              key={name}
              type="checkbox"
              checked={access[name]}
              onChange={({ target }) => setChanges({ ...changes, [name]: target.checked })}
            >
              <Explained name={t(`access.${name}`)} text={t(`access.${name}Text`)} />
            </Choice>
          ))}
        </Choices>
        {access.allow_all && (
          <Note tone="warn" role="alert">
            {t("access.warning")}
          </Note>
        )}
        {LISTS.map((list) => (
          <IdList
            key={list}
            list={list}
            ids={access[list]}
            known={list === "groups" ? groups : people}
            onChange={(ids) => setChanges({ ...changes, [list]: ids })}
          />
        ))}
      </DialogForm>
    </Dialog>
  );
}
