import { useEffect, useState, useSyncExternalStore } from "react";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Group, Message } from "@/api/types";
import { writtenBy } from "@/doors/sources";
import { useLiveStatus } from "@/live/start";

function onVisibilityChange(notify: () => void) {
  document.addEventListener("visibilitychange", notify);
  return () => document.removeEventListener("visibilitychange", notify);
}

/** Marks the group read while its end is in view. Returns the message that the unread divider stands before. */
export function useReading(group: Group, messages: Message[], atEnd: boolean): Message | undefined {
  const me = useMe();
  const visible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  const live = useLiveStatus() === "live";
  const reading = visible && atEnd;
  const behind = group.unread > 0;
  const seq = messages.at(-1)?.seq ?? 0;

  // The divider stays where reading left off, even after the messages under it have been read.
  const [leftOff, setLeftOff] = useState(behind ? group.read_seq : undefined);
  if (!reading && behind && leftOff !== group.read_seq) setLeftOff(group.read_seq);

  useEffect(() => {
    if (!reading || !behind || !live) return;
    // If this fails, the count stays until the next message or the next connection.
    api.post(`/groups/${group.id}/read`, { seq }).catch(() => {});
  }, [reading, behind, live, group.id, seq]);

  return leftOff === undefined
    ? undefined
    : messages.find((message) => message.seq > leftOff && message.kind !== "notice" && !writtenBy(me.id, message));
}
