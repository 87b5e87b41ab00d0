import { ArrowDown, ArrowUp, Plus, Signpost, Trash2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Route } from "@/api/types";
import { ActionButton, useAction } from "@/ui/Action";
import { Button } from "@/ui/Button";
import { confirm, openDialog } from "@/ui/Dialog";
import { Menu, MenuItem } from "@/ui/Menu";
import { Note, Tag } from "@/ui/Note";
import { Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { useRoutes } from "./queries";
import { RouteDialog } from "./RouteDialog";

const reload = () => refresh("im", "routes");

function Terms({ route }: { route: Route }) {
  const { t } = useTranslation();
  const { connection_name, chat_kind, chat, user, thread, workspace, model, approval_mode } = route;
  const conditions = [
    connection_name,
    chat_kind && t(`im.kind.${chat_kind}`),
    chat && t("routes.inChat", { name: route.chat_name || chat }),
    user && t("routes.fromUser", { name: route.user_name || user }),
    thread && t("routes.inThread", { name: thread }),
  ].filter(Boolean);
  const effects = [
    workspace && t("routes.inWorkspace", { name: workspace.url || workspace.path || t("workspace.empty") }),
    model && t("routes.withModel", { name: model }),
    approval_mode && t("routes.withMode", { name: t(`mode.${approval_mode}`) }),
  ];
  return (
    <div className="wrap-anywhere text-muted text-sm">
      <p>{conditions.join(" · ") || t("routes.anything")}</p>
      <p>{effects.filter(Boolean).join(" · ")}</p>
    </div>
  );
}

function RouteRow({ route, place, last }: { route: Route; place: number; last: boolean }) {
  const { t } = useTranslation();
  const me = useMe();
  const { mutate } = useAction("routes");
  const path = `/routes/${route.id}`;
  const name = route.bot_name;
  const move = (by: number) => mutate(() => api.patch(path, { position: place + by }).then(reload));
  const remove = () => api.delete(path).then(reload);
  const askToRemove = () =>
    confirm(t("routes.deleteTitle", { name }), t("routes.deleteText"), t("common.delete"), remove);
  const answers = (
    <>
      <ActionButton small act={remove}>
        {t("routes.decline")}
      </ActionButton>
      <ActionButton small look="primary" act={() => api.post(`${path}/accept`).then(reload)}>
        {t("routes.accept")}
      </ActionButton>
    </>
  );
  const asksMe = !route.accepted && route.owner === me.id;
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-3">
        {me.is_admin && <span className="w-5 shrink-0 text-center text-muted tabular-nums">{place}</span>}
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-2">
            <span className="truncate font-medium">{name}</span>
            {!route.accepted && !asksMe && <Tag tone="warn">{t("routes.waiting")}</Tag>}
          </div>
          <Terms route={route} />
        </div>
        <Menu label={t("routes.actions", { place, name })}>
          {me.is_admin && place > 1 && (
            <MenuItem icon={ArrowUp} onSelect={() => move(-1)}>
              {t("routes.up")}
            </MenuItem>
          )}
          {me.is_admin && !last && (
            <MenuItem icon={ArrowDown} onSelect={() => move(1)}>
              {t("routes.down")}
            </MenuItem>
          )}
          <MenuItem danger icon={Trash2} onSelect={askToRemove}>
            {t("common.delete")}
          </MenuItem>
        </Menu>
      </div>
      {asksMe && (
        <Note tone="warn" actions={answers}>
          {t("routes.asksYou", { name })}
        </Note>
      )}
    </li>
  );
}

/** An admin sees them all, and anyone else those to their own bots. */
export function Routes() {
  const { t } = useTranslation();
  const { is_admin } = useMe();
  const routes = useRoutes();
  if (!is_admin && !routes.data?.length) return null;
  const add = is_admin && (
    <Button icon={Plus} onClick={() => openDialog(<RouteDialog />)}>
      {t("routes.add")}
    </Button>
  );
  return (
    <Section title={t("routes.title")} text={t(is_admin ? "routes.text" : "routes.ownText")} action={add}>
      <Loaded query={routes} empty={<Empty icon={Signpost} title={t("routes.none")} text={t("routes.noneText")} />}>
        {(all) => (
          <ol className="divide-y">
            {all.map((route, index) => (
              <RouteRow key={route.id} route={route} place={index + 1} last={index === all.length - 1} />
            ))}
          </ol>
        )}
      </Loaded>
    </Section>
  );
}
