import clsx from "clsx";
import { Link2, TriangleAlert, Unlink } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group, Link } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Button, IconButton } from "@/ui/Button";
import { confirm, Dialog, openDialog } from "@/ui/Dialog";
import { Select } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { LinkDialog } from "./LinkDialog";
import { isUp, StateTag } from "./parts";
import { useLinks } from "./queries";

function LinkedChat({ group, link }: { group: Group; link: Link }) {
  const { t } = useTranslation();
  const me = useMe();
  const seats = useSeats(group.id).data ?? [];
  const { mutate } = useAction(link.id);
  const mine = group.is_admin || link.user === me.id;
  const name = link.chat_name;
  const reload = () => refresh("im", "group", group.id, "links");
  const change = (fields: object) => mutate(() => api.patch(`/links/${link.id}`, fields).then(reload));
  const unlink = () => api.delete(`/links/${link.id}`).then(reload);
  const ask = () => confirm(t("links.unlinkTitle", { name }), t("links.unlinkText"), t("links.unlink"), unlink);
  const facts = new Set([t(`im.${link.platform}`), link.connection_name, t(`im.kind.${link.chat_kind}`)]);
  return (
    <li className="flex flex-col gap-3 px-4 py-3">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <span className="truncate font-medium">{name}</span>
            <StateTag state={link.state} />
          </div>
          <p className="wrap-anywhere text-muted text-sm">{[...facts].join(" · ")}</p>
        </div>
        {mine && <IconButton icon={Unlink} label={t("links.unlinkNamed", { name })} onClick={ask} />}
      </div>
      <fieldset disabled={!mine} aria-label={name} className="grid min-w-0 gap-3 sm:grid-cols-2">
        <Select
          name="default_bot"
          label={t("links.defaultBot")}
          value={link.default_bot ?? ""}
          onChange={({ target }) => change({ default_bot: target.value || null })}
        >
          <option value="">{t("links.noDefault")}</option>
          {seats.map((seat) => (
            <option key={seat.bot} value={seat.bot}>
              {seat.name}
            </option>
          ))}
        </Select>
        <Select
          name="mirror"
          label={t("links.mirror")}
          value={link.mirror}
          onChange={({ target }) => change({ mirror: target.value })}
        >
          <option value="all">{t("links.all")}</option>
          <option value="requests">{t("links.requests")}</option>
        </Select>
      </fieldset>
    </li>
  );
}

function List({ group }: { group: Group }) {
  const { t } = useTranslation();
  return (
    <div className="rounded-lg border">
      <Loaded query={useLinks(group.id)} empty={<p className="px-4 py-3 text-muted text-sm">{t("links.none")}</p>}>
        {(links) => (
          <ul className="divide-y">
            {links.map((link) => (
              <LinkedChat key={link.id} group={group} link={link} />
            ))}
          </ul>
        )}
      </Loaded>
    </div>
  );
}

export function LinkedChats({ group }: { group: Group }) {
  const { t } = useTranslation();
  return (
    <section aria-label={t("links.title")}>
      <div className="mb-2 flex items-center justify-between gap-2">
        <h3 className="font-medium text-sm">{t("links.title")}</h3>
        <Button small icon={Link2} onClick={() => openDialog(<LinkDialog group={group} />)}>
          {t("links.add")}
        </Button>
      </div>
      <List group={group} />
    </section>
  );
}

/** In a chat's header: what is said here is also read elsewhere. */
export function LinkedSign({ group }: { group: Group }) {
  const { t } = useTranslation();
  const links = useLinks(group.id).data;
  if (!links?.length) return null;
  const up = links.every(({ state }) => isUp(state));
  const names = [...new Set(links.map(({ platform }) => t(`im.${platform}`)))].join(" · ");
  const dialog = (
    <Dialog wide title={t("links.title")} description={t("links.text")}>
      <List group={group} />
    </Dialog>
  );
  return (
    <IconButton
      small
      icon={up ? Link2 : TriangleAlert}
      label={t(up ? "links.sign" : "links.signDown", { names })}
      className={clsx("px-1.5!", !up && "text-warn!")}
      onClick={() => openDialog(dialog)}
    >
      <span className="text-xs max-sm:hidden">{links.length > 1 ? links.length : names}</span>
    </IconButton>
  );
}
