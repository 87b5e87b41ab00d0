import { create } from "zustand";
import { cache, refresh } from "@/api/cache";
import { knownGroup, refreshSeatsOn } from "@/api/queries";
import { myId } from "@/api/session";
import type { Message } from "@/api/types";
import { showProcess, useView } from "@/chats/view";
import { retryUnsent, settleUnsent } from "@/composer/outbox";
import { refreshIm } from "@/im/queries";
import { hear } from "@/runs/silence";
import type { LiveEvent } from "./events";
import { record } from "./journal";
import { hiddenFrom } from "./reducers";
import { forgetActiveRuns, refetchLiveRuns, STORAGE_LAG_MS, storeRuns, streamText } from "./runs";
import { Sequencer } from "./sequencer";
import { Connection } from "./socket";

export const useLiveStatus = create<"connecting" | "live" | "reconnecting">(() => "connecting");

function reduceQueries(event: LiveEvent): void {
  for (const { queryKey, meta, state } of cache.getQueryCache().getAll()) {
    if (!meta?.reduce || state.data === undefined) continue;
    const next = meta.reduce(state.data, event);
    if (next === state.data) continue;
    cache.setQueryData(queryKey, next);
    // Setting data clears the mark that makes a query load afresh when it is next shown.
    if (state.isInvalidated) void cache.invalidateQueries({ queryKey, exact: true, refetchType: "none" });
  }
}

/** Passing events are not replayed, so what they would have told is fetched. */
function recover(): void {
  if (useLiveStatus.getState() === "reconnecting") {
    for (const name of ["bots", "groups", "im", "inbox", "machines", "schedules", "steps"]) void refresh(name);
    void cache.refetchQueries({ type: "active", predicate: (query) => query.state.status === "error" });
    retryUnsent();
  }
  setTimeout(refetchLiveRuns, STORAGE_LAG_MS);
  useLiveStatus.setState("live", true);
}

/** Only the server knows which message comes before one that was deleted from the end of a chat. */
function replaceHiddenPreview(message: Message): void {
  if (hiddenFrom(myId(), message) && knownGroup(message.group)?.last_message?.id === message.id) void refresh("groups");
}

/** What is still on show of a recalled message, outside its timeline. */
function putAway(message: Message): void {
  if (useView.getState().file?.message === message.id) showProcess();
  void refresh("search");
}

function apply(event: LiveEvent): void {
  hear(event);
  if (event.type === "run.text") {
    streamText(event.data);
    return;
  }
  record(event);
  reduceQueries(event);
  refreshIm(event);
  if (event.type === "run.updated") storeRuns([event.data]);
  else if (event.type === "message.created") settleUnsent([event.data]);
  else if (event.type === "message.updated") {
    replaceHiddenPreview(event.data);
    if (event.data.recalled) putAway(event.data);
  } else if (event.type === "machine.updated") {
    void refresh("machines");
    refreshSeatsOn(event.data.id);
  } else if (event.type === "inbox.updated") void refresh("inbox");
  else if (event.type === "messages.expired") void refresh("groups");
  else if (event.type === "bot.updated") void refresh("bots");
  else if (event.type === "schedule.updated") void refresh("schedules", event.group);
  else if (event.type === "ready") recover();
}

/** Keeps everything on the page current, until the function that it returns is called. */
export function startLiveSync(): () => void {
  const sequencer = new Sequencer({
    send: (frame) => connection.send(frame),
    apply,
    anchor(group) {
      forgetActiveRuns(group);
      void refresh("group", group);
      void refresh("groups");
      void refresh("inbox");
    },
    drop(group) {
      forgetActiveRuns(group);
      void refresh("groups");
      void refresh("inbox");
    },
  });
  const connection = new Connection({
    open: () => new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/events`),
    frame: (events) => sequencer.receive(events),
    lost() {
      useLiveStatus.setState("reconnecting", true);
      // A browser is not told why a handshake failed, so ask whether the session still stands.
      void cache.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
    },
  });
  const stop = new AbortController();
  const wake = () => document.hidden || connection.wake();
  window.addEventListener("online", () => connection.wake(), stop);
  window.addEventListener("offline", () => connection.lose(), stop);
  window.addEventListener("focus", wake, stop);
  document.addEventListener("visibilitychange", wake, stop);
  connection.connect();
  return () => {
    stop.abort();
    connection.close();
  };
}
