import { ChevronLeft, Plus, Users } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link } from "wouter";
import { useMembers, useSeats } from "@/api/queries";
import type { Group } from "@/api/types";
import { LinkedSign } from "@/im/LinkedChats";
import { useAwaitingMe } from "@/inbox/queries";
import { SchedulesButton } from "@/schedules/Schedules";
import { Button, IconButton } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { Count } from "@/ui/Note";
import { AddBotDialog } from "./AddMember";
import { BotChip } from "./BotChip";
import { GroupSettings } from "./GroupSettings";
import { useIdentity } from "./identity";

export function Header({ group }: { group: Group }) {
  const { t } = useTranslation();
  const { name, kind } = useIdentity(group);
  const seats = useSeats(group.id).data;
  const members = useMembers(group.id).data;
  const elsewhere = useAwaitingMe().filter((item) => item.group !== group.id).length;
  const addBot = () => openDialog(<AddBotDialog group={group.id} />);
  return (
    <header className="grid shrink-0 grid-cols-[minmax(0,1fr)_auto] items-center gap-x-4 border-b px-3 @4xl:grid-cols-[fit-content(30%)_minmax(0,1fr)_auto] md:pl-5">
      <div className="flex h-[55px] min-w-0 items-center gap-1">
        <Link
          to="/chats"
          aria-label={t("chats.back")}
          className="-ml-1.5 flex h-9 shrink-0 items-center rounded-lg px-1.5 md:hidden"
        >
          <ChevronLeft className="size-6" />
          <Count count={elsewhere} label={t("inbox.count", { n: elsewhere })} />
        </Link>
        <h1 className="truncate font-semibold text-lg">{name}</h1>
        <LinkedSign group={group} />
      </div>
      {kind !== "user" && (
        <section
          aria-label={t("seat.bar")}
          className="flex items-center gap-2 overflow-x-auto @max-4xl:order-last @max-4xl:col-span-2 @max-4xl:-mt-1.5 @max-4xl:pb-2.5"
        >
          {seats?.map((seat) => (
            <BotChip key={seat.bot} seat={seat} />
          ))}
          {kind === "group" &&
            (seats?.length ? (
              <IconButton small icon={Plus} label={t("group.addBot")} onClick={addBot} />
            ) : (
              <Button small icon={Plus} onClick={addBot}>
                {t("group.addBot")}
              </Button>
            ))}
        </section>
      )}
      <div className="flex items-center">
        {kind !== "user" && <SchedulesButton group={group.id} />}
        {kind === "group" && (
          <IconButton
            icon={Users}
            label={t("group.settings")}
            onClick={() => openDialog(<GroupSettings id={group.id} />)}
          >
            {members?.length}
          </IconButton>
        )}
      </div>
    </header>
  );
}
