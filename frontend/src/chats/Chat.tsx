import clsx from "clsx";
import { useEffect, useMemo } from "react";
import { useMembers, useSeats } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group } from "@/api/types";
import { DropZone } from "@/attachments/DropZone";
import { FileBench } from "@/attachments/FileBench";
import { Composer } from "@/composer/Composer";
import { useRunGroup } from "@/live/runs";
import { MentionContext } from "@/markdown/Markdown";
import { Strip } from "@/runs/Strip";
import { SeatBench, Workbench } from "@/runs/Workbench";
import { Timeline } from "@/timeline/Timeline";
import { Banners } from "./Banners";
import { Header } from "./Header";
import { useView } from "./view";

export function Chat({ group }: { group: Group }) {
  const me = useMe();
  const members = useMembers(group.id).data;
  const mentionable = useMemo(
    () => ({ names: members?.map(({ name }) => name) ?? [], me: members?.find(({ id }) => id === me.id)?.name }),
    [members, me.id],
  );
  const chosen = useView((view) => view.workbench);
  const workbench = useRunGroup(chosen) === group.id ? chosen : undefined;
  const file = useView((view) => view.file);
  const browsing = useView((view) => view.browsing);
  const seat = useSeats(group.id).data?.find(({ bot }) => bot === browsing);
  useEffect(() => () => useView.setState({ file: undefined, browsing: undefined }), []);
  return (
    <MentionContext value={mentionable}>
      <div className="relative flex min-w-0 flex-1">
        <main
          className={clsx("@container flex min-w-0 flex-1 flex-col", (workbench || seat || file) && "max-lg:invisible")}
        >
          <Header group={group} />
          <Banners group={group.id} />
          <DropZone group={group.id}>
            <Timeline group={group} />
            <Strip group={group.id} />
            <Composer group={group} />
          </DropZone>
        </main>
        {workbench && <Workbench key={workbench} id={workbench} />}
        {seat && <SeatBench key={seat.bot} seat={seat} />}
        {file && <FileBench key={file.id} file={file} />}
      </div>
    </MentionContext>
  );
}
