import { useMutation } from "@tanstack/react-query";
import { ArrowDown, RotateCw } from "lucide-react";
import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { extend, type Stretch } from "@/api/history";
import type { Group } from "@/api/types";
import type { Unsent } from "@/composer/outbox";
import { useFollow } from "@/lib/useFollow";
import type { History } from "@/live/reducers";
import { Button } from "@/ui/Button";
import { Scroller } from "@/ui/Scroller";
import { endJump } from "./jump";
import { MessageRow, UnsentRow } from "./Rows";
import { useReading } from "./useReading";

/** Far enough ahead that the next page has come before a quick reader reaches the end. */
const LOAD_WITHIN_PX = 1200;
const MARK_MS = 2500;

/** The top of the view, as a distance from the first message at or after `seq`. */
export interface Place {
  seq: number;
  offset: number;
}

/** Where the reader left each chat that they had scrolled back in. */
export const places = new Map<string, Place & { message: string; around?: string }>();

const PAGING = {
  older: { loading: "timeline.loadingOlder", failed: "timeline.olderFailed", side: "top-3" },
  newer: { loading: "timeline.loadingNewer", failed: "timeline.newerFailed", side: "bottom-12" },
} as const;

interface PagerProps extends Stretch {
  end: "older" | "newer";
  wanted: boolean;
  onLoaded: () => void;
}

/** Loads the next page at one end while it is `wanted`, and shows how that goes. */
function Pager({ group, around, end, wanted, onLoaded }: PagerProps) {
  const { t } = useTranslation();
  const { mutate, isPending, isError } = useMutation({
    mutationFn: () => extend({ group, around }, end),
    onSuccess: onLoaded,
  });
  useEffect(() => {
    if (wanted && !isPending && !isError) mutate();
  }, [wanted, isPending, isError, mutate]);
  if (!isPending && !isError) return null;
  const { loading, failed, side } = PAGING[end];
  return (
    <Button
      small
      icon={RotateCw}
      busy={isPending}
      onClick={() => mutate()}
      className={`absolute self-center shadow-float ${side}`}
    >
      {t(isPending ? loading : failed)}
    </Button>
  );
}

interface ListProps {
  group: Group;
  around?: string;
  history: History;
  unsent: Unsent[];
  opensAt?: Place;
  jump?: string;
  openLatest: () => void;
}

export function List({ group, around, history, unsent, opensAt, jump, openLatest }: ListProps) {
  const { t } = useTranslation();
  const { messages, older } = history;
  const detached = history.newer !== null;
  const list = useRef<VirtualizerHandle>(null);
  const indexOf = (id?: string) => messages.findIndex((message) => message.id === id);
  const [start, setStart] = useState(jump ? undefined : opensAt);
  const startLoaded = !!start && (!older || (messages[0]?.seq ?? 0) <= start.seq);
  const { scroller, content, following, follow } = useFollow(!start && !jump, !detached);
  const firstUnread = useReading(group, messages, following);
  const [near, setNear] = useState<"older" | "newer">();
  const [marked, setMarked] = useState<string>();
  const jumpIndex = indexOf(jump);
  // The card last worked in stays drawn, or it would lose its open form on leaving the view for a moment.
  const [workedIn, setWorkedIn] = useState<string>();
  const kept = [indexOf(workedIn)].filter((index) => messages[index]?.kind === "run");

  // The list holds its place from the end only in the render that puts an older page in front.
  const firstId = useRef(messages[0]?.id);
  const prepended = indexOf(firstId.current) > 0;
  useLayoutEffect(() => {
    firstId.current = messages[0]?.id;
  });

  useLayoutEffect(() => {
    if (!startLoaded) return;
    const index = messages.findIndex(({ seq }) => seq >= start.seq);
    if (index < 0) follow(true);
    else list.current?.scrollToIndex(index, { offset: start.offset });
    setStart(undefined);
  }, [start, startLoaded, messages, follow]);

  useEffect(() => {
    if (jumpIndex < 0 || !list.current) return;
    const height = scroller.current?.clientHeight ?? 0;
    const inView = following && list.current.scrollSize - list.current.getItemOffset(jumpIndex) <= height;
    follow(inView);
    if (!inView) list.current.scrollToIndex(jumpIndex, { offset: -height / 4 });
    setStart(undefined);
    setMarked(jump);
    endJump();
  }, [jump, jumpIndex, following, follow, scroller]);

  useEffect(() => {
    if (!marked) return;
    const timer = setTimeout(() => setMarked(undefined), MARK_MS);
    return () => clearTimeout(timer);
  }, [marked]);

  const toLatest = useCallback(() => (detached ? openLatest() : follow(true)), [detached, openLatest, follow]);

  // Sending goes to the end, but a message that was already waiting does not.
  const sentAt = unsent.at(-1)?.at ?? 0;
  const seenSentAt = useRef(sentAt);
  useEffect(() => {
    if (sentAt <= seenSentAt.current) return;
    seenSentAt.current = sentAt;
    toLatest();
  }, [sentAt, toLatest]);

  useEffect(() => {
    if (following) places.delete(group.id);
  }, [following, group.id]);

  function onScroll(offset: number) {
    if (!list.current) return;
    const toEnd = list.current.scrollSize - list.current.viewportSize - offset;
    setNear(offset < LOAD_WITHIN_PX ? "older" : toEnd < LOAD_WITHIN_PX ? "newer" : undefined);
    const index = list.current.findItemIndex(offset);
    const top = messages[index];
    if (!top || following) return;
    places.set(group.id, { around, message: top.id, seq: top.seq, offset: offset - list.current.getItemOffset(index) });
  }

  // The next scroll event tells whether an end is still near.
  const pager = { group: group.id, around, onLoaded: () => setNear(undefined) };
  const rows = detached ? messages : [...messages, ...unsent];
  const firstFailed = rows.findIndex((row) => "state" in row && row.state === "failed");
  return (
    <>
      <Scroller
        ref={scroller}
        role="log"
        aria-live="off"
        aria-label={t("timeline.label")}
        className="flex flex-1 flex-col [overflow-anchor:none]"
      >
        <div ref={content} className="mt-auto pb-3">
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows}
            shift={prepended}
            bufferSize={600}
            keepMounted={kept}
            onScroll={onScroll}
          >
            {(row, index) =>
              "id" in row ? (
                <div key={row.id} onFocusCapture={() => setWorkedIn(row.id)}>
                  <MessageRow
                    message={row}
                    previous={messages[index - 1]}
                    firstUnread={row === firstUnread && (index > 0 || !older)}
                    marked={row.id === marked}
                  />
                </div>
              ) : (
                <UnsentRow
                  key={row.client_id}
                  item={row}
                  previous={rows[index - 1]}
                  held={firstFailed >= 0 && index > firstFailed}
                />
              )
            }
          </Virtualizer>
        </div>
      </Scroller>
      {older && <Pager {...pager} end="older" wanted={(near === "older" && !following) || (!!start && !startLoaded)} />}
      {detached && <Pager {...pager} end="newer" wanted={near === "newer"} />}
      {!following && (
        <Button
          small
          look={group.unread ? "primary" : "plain"}
          icon={ArrowDown}
          onClick={toLatest}
          className="absolute bottom-3 self-center rounded-full! shadow-float"
        >
          {group.unread ? t("timeline.latestUnread", { n: group.unread }) : t("timeline.latest")}
        </Button>
      )}
    </>
  );
}
