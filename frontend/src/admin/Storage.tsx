import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Paperclip } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "wouter";
import { api } from "@/api/client";
import { useMachines } from "@/api/queries";
import type { Machine, Schemas } from "@/api/types";
import { sizeText } from "@/attachments/kinds";
import { Note, Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { placeName } from "./place";

const LOW_SHARE = 0.1;

const Size = ({ text }: { text: string }) => <span className="shrink-0 font-medium tabular-nums">{text}</span>;

function Disk({ free, total }: { free: number; total: number }) {
  const { t } = useTranslation();
  return (
    <Row
      title={t("admin.storage.free")}
      tags={free < total * LOW_SHARE && <Tag tone="bad">{t("admin.storage.low")}</Tag>}
      text={t("admin.storage.of", { size: sizeText(total) })}
    >
      <Size text={sizeText(free)} />
    </Row>
  );
}

function Workspaces({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const queryFn = () => api.get<Schemas["MachineStorage"]>(`/admin/storage/machines/${machine.id}`);
  const query = useQuery({ queryKey: ["admin/storage", machine.id], queryFn, staleTime: 30_000 });
  return (
    <Section title={t("admin.storage.workspaces", { name: machine.name })} text={t("admin.storage.workspacesText")}>
      <Loaded query={query}>
        {({ workspaces, ...disk }) => (
          <>
            <Rows>
              <Disk {...disk} />
              {workspaces.map(({ path, size, whole, bot_name, place }) => (
                <Row
                  key={path}
                  title={place ? `${bot_name} · ${placeName(place)}` : t("admin.storage.unused")}
                  text={<span className="code">{path}</span>}
                >
                  <Size text={whole ? sizeText(size) : t("admin.storage.atLeast", { size: sizeText(size) })} />
                </Row>
              ))}
            </Rows>
            {!workspaces.length && <Empty icon={FolderOpen} title={t("admin.storage.noWorkspaces")} />}
          </>
        )}
      </Loaded>
    </Section>
  );
}

export function Storage() {
  const { t } = useTranslation();
  const query = useQuery({ queryKey: ["admin/storage"], queryFn: () => api.get<Schemas["Storage"]>("/admin/storage") });
  const hosted = useMachines().data?.filter(({ kind, online }) => kind === "hosted" && online);
  const retention = (
    <Link to="/admin/parameters" className="text-link underline underline-offset-2">
      {t("admin.storage.setRetention")}
    </Link>
  );
  return (
    <Loaded query={query}>
      {({ database, attachments, groups, ...disk }) => (
        <>
          <Section title={t("admin.storage.server")}>
            <Rows>
              <Disk {...disk} />
              <Row title={t("admin.storage.database")}>
                <Size text={sizeText(database)} />
              </Row>
              <Row title={t("admin.storage.attachments")}>
                <Size text={sizeText(attachments)} />
              </Row>
            </Rows>
            <Note tone="quiet" className="m-3 mt-0" actions={retention}>
              {t("admin.storage.retention")}
            </Note>
          </Section>
          <Section title={t("admin.storage.byGroup")}>
            {groups.length ? (
              <Rows>
                {groups.map(({ place, files, size }) => (
                  <Row key={place.id} title={placeName(place)} text={t("admin.storage.files", { count: files })}>
                    <Size text={sizeText(size)} />
                  </Row>
                ))}
              </Rows>
            ) : (
              <Empty icon={Paperclip} title={t("admin.storage.noAttachments")} />
            )}
          </Section>
          {hosted?.map((machine) => (
            <Workspaces key={machine.id} machine={machine} />
          ))}
        </>
      )}
    </Loaded>
  );
}
