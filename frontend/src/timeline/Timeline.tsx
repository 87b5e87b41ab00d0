import i18next from "i18next";
import { LoaderCircle } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import type { ApiError } from "@/api/client";
import { holds, loadedHistory, loadHistory, type Stretch, useHistory } from "@/api/history";
import type { Group } from "@/api/types";
import { settleUnsent, useUnsent } from "@/composer/outbox";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";
import { endJump, useJump } from "./jump";
import { List, type Place, places } from "./List";
import { Welcome } from "./Welcome";

const MOST_UNREAD_TO_SEEK = 300;

interface Opening extends Stretch {
  /** Without a place it opens at its end. */
  place?: Place;
}

/** Where the reader left the chat, or else its first unread message. */
function opening({ id: group, unread, read_seq }: Group): Opening {
  const left = places.get(group);
  if (left) {
    const kept = holds(loadedHistory({ group, around: left.around }), left.message);
    return { group, around: kept ? left.around : left.message, place: left };
  }
  return { group, place: unread && unread <= MOST_UNREAD_TO_SEEK ? { seq: read_seq + 1, offset: -48 } : undefined };
}

/** Loads the history around a message. What is on screen stays there if the message cannot be shown. */
function useSeeking(group: string, message: string | undefined, found: (stretch: Stretch) => void): void {
  useEffect(() => {
    if (!message) return;
    let wanted = true;
    function fail(error?: ApiError) {
      if (!wanted) return;
      toast(error && !error.refused ? error.sentence : i18next.t("timeline.gone"), "bad");
      endJump();
    }
    const stretch = { group, around: message };
    loadHistory(stretch).then((history) => (holds(history, message) ? wanted && found(stretch) : fail()), fail);
    return () => {
      wanted = false;
    };
  }, [group, message, found]);
}

export function Timeline({ group }: { group: Group }) {
  const { t } = useTranslation();
  const [opened, open] = useState(() => opening(group));
  const history = useHistory(opened);
  const unsent = useUnsent(group.id);
  const messages = history.data?.messages;
  useLayoutEffect(() => settleUnsent(messages ?? []), [messages]);

  const jump = useJump(group.id);
  const sought = jump && history.data && !holds(history.data, jump) ? jump : undefined;
  useSeeking(group.id, sought, open);
  const openLatest = useCallback(() => open({ group: group.id }), [group.id]);

  return (
    <div className="relative flex min-h-0 flex-1 flex-col overflow-hidden">
      <Loaded query={history}>
        {(data) =>
          data.messages.length || unsent.length ? (
            <List
              key={opened.around}
              group={group}
              around={opened.around}
              history={data}
              unsent={unsent}
              opensAt={opened.place}
              jump={jump}
              openLatest={openLatest}
            />
          ) : (
            <Welcome group={group} />
          )
        }
      </Loaded>
      {sought && (
        <p role="status" className="popup absolute top-3 flex items-center gap-1.5 self-center px-3 py-1 text-sm">
          <LoaderCircle className="size-3.5 animate-spin" />
          {t("timeline.seeking")}
        </p>
      )}
    </div>
  );
}
