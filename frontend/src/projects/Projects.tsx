import { useQuery } from "@tanstack/react-query";
import { FolderGit2, MessagesSquare, TextSearch, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Conversation, FileHit, Project, Seat } from "@/api/types";
import { fullTime } from "@/lib/time";
import { Marked } from "@/search/HitRow";
import { ActionButton } from "@/ui/Action";
import { IconButton } from "@/ui/Button";
import { closeAllDialogs, confirm, Dialog } from "@/ui/Dialog";
import { Form, Input } from "@/ui/Form";
import { Note, Tag } from "@/ui/Note";
import { Empty, Loaded } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";

type OfSeat = { seat: Seat };

const routeOf = ({ group, bot }: Seat) => `/groups/${group}/bots/${bot}`;
const choose = (seat: Seat, what: string, id: string) =>
  api.put(`${routeOf(seat)}/${what}`, { id }).then(closeAllDialogs);

interface FoundProps<T> extends OfSeat {
  what: string;
  q?: string;
  empty: ReactNode;
  children: (one: T) => ReactNode;
}

/** Asked for only when it is shown, since a look may start an agent. */
function Found<T>({ seat, what, q = "", empty, children }: FoundProps<T>) {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["projects", seat.group, seat.bot, what, q],
    queryFn: () => api.get<{ results: T[]; whole: boolean }>(`${routeOf(seat)}/${what}?${new URLSearchParams({ q })}`),
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return (
    <>
      <div className="rounded-lg border">
        <Loaded query={query}>
          {({ results }) => (results.length ? <ul className="divide-y">{results.map(children)}</ul> : empty)}
        </Loaded>
      </div>
      {query.data?.whole === false && <Note tone="quiet">{t("projects.partial")}</Note>}
    </>
  );
}

function Row({ title, detail, children }: { title: ReactNode; detail: ReactNode; children?: ReactNode }) {
  return (
    <li className="flex items-center gap-2 px-4 py-2.5">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="line-clamp-2">{title}</p>
        <p className="text-muted text-xs">{detail}</p>
      </div>
      {children}
    </li>
  );
}

function Ask({ label, least = 0, onAsk }: { label: string; least?: number; onAsk: (q: string) => void }) {
  const { t } = useTranslation();
  return (
    <Form inline look="plain" action={t("projects.search")} submit={async ({ q = "" }) => onAsk(q.trim())}>
      <Input name="q" type="search" label={label} required={least > 0} minLength={least} maxLength={200} />
    </Form>
  );
}

function ProjectList({ seat }: OfSeat) {
  const { t } = useTranslation();
  const own = seat.owner === useMe().id;
  const [q, setQ] = useState("");
  const route = `${routeOf(seat)}/projects`;
  const reload = () => refresh("projects");
  const forget = ({ id, name }: Project) =>
    confirm(t("projects.forgetTitle", { name }), t("projects.forgetText"), t("projects.remove"), () =>
      api.delete(`${route}/${id}`).then(reload),
    );
  return (
    <>
      <Ask label={t("projects.nameOrPath")} onAsk={setQ} />
      <Found<Project> seat={seat} what="projects" q={q} empty={<Empty icon={FolderGit2} title={t("projects.none")} />}>
        {(project) => (
          <Row key={project.id} title={project.name} detail={`${project.id} · ${project.path}`}>
            {project.default && <Tag>{t("projects.default")}</Tag>}
            {project.current ? (
              <Tag tone="good">{t("projects.current")}</Tag>
            ) : (
              <ActionButton small act={() => choose(seat, "project", project.default ? "default" : project.id)}>
                {t("projects.use")}
              </ActionButton>
            )}
            {own && (
              <IconButton
                small
                icon={X}
                label={t("projects.forget", { name: project.name })}
                disabled={project.default}
                onClick={() => forget(project)}
              />
            )}
          </Row>
        )}
      </Found>
      <p className="text-muted text-xs">{t("projects.useText")}</p>
      {own && (
        <Form
          inline
          look="plain"
          action={t("projects.add")}
          submit={({ path }, form) => api.post(route, { path }).then(() => reload().then(() => form.reset()))}
        >
          <Input name="path" label={t("projects.directory")} placeholder="/srv/app" required />
        </Form>
      )}
    </>
  );
}

function Conversations({ seat }: OfSeat) {
  const { t } = useTranslation();
  const [q, setQ] = useState("");
  const empty = <Empty icon={MessagesSquare} title={t("projects.noConversations")} />;
  return (
    <>
      <Ask label={t("projects.titleOrProject")} onAsk={setQ} />
      <Found<Conversation> seat={seat} what="conversations" q={q} empty={empty}>
        {({ id, title, project, updated_at: at, current }) => (
          <Row
            key={id}
            title={title || t("projects.untitled")}
            detail={[id, project.name, at && fullTime(at)].filter(Boolean).join(" · ")}
          >
            {current && <Tag tone="good">{t("projects.current")}</Tag>}
            <ActionButton small act={() => choose(seat, "conversation", id)}>
              {t("projects.attach")}
            </ActionButton>
          </Row>
        )}
      </Found>
      <p className="text-muted text-xs">{t("projects.attachText")}</p>
    </>
  );
}

function FileSearch({ seat }: OfSeat) {
  const { t } = useTranslation();
  const [q, setQ] = useState("");
  return (
    <>
      <Ask label={t("projects.textToFind")} least={2} onAsk={setQ} />
      {q && (
        <Found<FileHit>
          seat={seat}
          what="search"
          q={q}
          empty={<Empty icon={TextSearch} title={t("projects.noHits")} />}
        >
          {({ project, path, line, text }) => (
            <Row
              key={`${project.id} ${path} ${line}`}
              title={
                <code className="code">
                  <Marked text={text} query={q} />
                </code>
              }
              detail={`${project.name} · ${path}:${line}`}
            />
          )}
        </Found>
      )}
      <p className="text-muted text-xs">{t("projects.searchText")}</p>
    </>
  );
}

const TABS = { projects: ProjectList, conversations: Conversations, files: FileSearch };

export function ProjectsDialog({ seat }: OfSeat) {
  const { t } = useTranslation();
  const [tab, setTab] = useState<keyof typeof TABS>("projects");
  const Content = TABS[tab];
  const title = t("projects.of", { name: seat.name });
  return (
    <Dialog wide title={title} description={t("projects.text")}>
      <Tabs label={title} value={tab} options={t("projects.tabs", { returnObjects: true })} onChange={setTab}>
        {/* One height for all, or the tabs would move from under the pointer. */}
        <div className="-mx-1 flex h-[clamp(14rem,100dvh-15rem,36rem)] flex-col gap-3 overflow-y-auto px-1 pt-4 pb-1 *:shrink-0">
          <Content seat={seat} />
        </div>
      </Tabs>
    </Dialog>
  );
}
