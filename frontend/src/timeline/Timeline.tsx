import { useMutation } from "@tanstack/react-query";
import { ArrowDown, RotateCw } from "lucide-react";
import { useEffect, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { loadOlder, useHistory } from "@/api/queries";
import type { Group } from "@/api/types";
import { useView } from "@/chats/view";
import { settleUnsent, type Unsent, useUnsent } from "@/composer/outbox";
import { useFollow } from "@/lib/useFollow";
import type { History } from "@/live/reducers";
import { Button } from "@/ui/Button";
import { Scroller } from "@/ui/Scroller";
import { Loaded } from "@/ui/States";
import { MessageRow, UnsentRow } from "./Rows";
import { useReading } from "./useReading";
import { Welcome } from "./Welcome";

const LOAD_WITHIN_PX = 400;

const MOST_UNREAD_TO_SEEK = 300;

/** The top of the view, as a distance from the first message at or after `seq`. */
interface Place {
  seq: number;
  offset: number;
}

/** Where the reader left each chat that they had scrolled back in. */
const places = new Map<string, Place>();

function firstUnreadPlace({ unread, read_seq }: Group): Place | undefined {
  return unread && unread <= MOST_UNREAD_TO_SEEK ? { seq: read_seq + 1, offset: -48 } : undefined;
}

interface ListProps {
  group: Group;
  history: History;
  unsent: Unsent[];
  /** Without a place it opens at its end. */
  opensAt?: Place;
}

function List({ group, history: { messages, older }, unsent, opensAt }: ListProps) {
  const { t } = useTranslation();
  const list = useRef<VirtualizerHandle>(null);
  const indexOf = (id?: string) => messages.findIndex((message) => message.id === id);
  const [start, setStart] = useState(opensAt);
  const startLoaded = !!start && (!older || (messages[0]?.seq ?? 0) <= start.seq);
  const { scroller, content, following, follow } = useFollow(!start);
  const firstUnread = useReading(group, messages, following);
  const {
    mutate: load,
    isPending: loading,
    isError: loadFailed,
  } = useMutation({ mutationFn: (cursor: string) => loadOlder(group.id, cursor) });
  const [nearTop, setNearTop] = useState(false);
  const [marked, setMarked] = useState<string>();
  const jump = useView((view) => (view.jump?.group === group.id ? view.jump : undefined));
  const jumpIndex = jump ? indexOf(jump.message) : -1;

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

  const wantsOlder = (nearTop && !following) || (start && !startLoaded) || (jump && jumpIndex < 0);
  useEffect(() => {
    if (!wantsOlder || !older || loading || loadFailed) return;
    // The next scroll event tells whether the top is still near.
    load(older, { onSuccess: () => setNearTop(false) });
  }, [wantsOlder, older, loading, loadFailed, load]);

  useEffect(() => {
    if (!jump || jumpIndex < 0) return;
    const box = scroller.current;
    const fromEnd = (list.current?.scrollSize ?? 0) - (list.current?.getItemOffset(jumpIndex) ?? 0);
    const inLastScreen = !!box && fromEnd <= box.clientHeight;
    follow(inLastScreen);
    if (!inLastScreen) list.current?.scrollToIndex(jumpIndex, { align: "center" });
    setMarked(jump.message);
    useView.setState({ jump: undefined });
  }, [jump, jumpIndex, follow, scroller]);

  useEffect(() => {
    if (!marked) return;
    const timer = setTimeout(() => setMarked(undefined), 1600);
    return () => clearTimeout(timer);
  }, [marked]);

  const newestUnsent = unsent.at(-1)?.client_id;
  useEffect(() => {
    if (newestUnsent) follow(true);
  }, [newestUnsent, follow]);

  useEffect(() => {
    if (following) places.delete(group.id);
  }, [following, group.id]);

  function onScroll(offset: number) {
    setNearTop(offset < LOAD_WITHIN_PX);
    const index = list.current?.findItemIndex(offset) ?? 0;
    const seq = messages[index]?.seq;
    if (seq && !following) places.set(group.id, { seq, offset: offset - (list.current?.getItemOffset(index) ?? 0) });
  }

  const rows = [...messages, ...unsent];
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
            onScroll={onScroll}
          >
            {(row, index) =>
              "id" in row ? (
                <MessageRow
                  key={row.id}
                  message={row}
                  previous={messages[index - 1]}
                  firstUnread={row === firstUnread && (index > 0 || !older)}
                  marked={row.id === marked}
                />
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
      {older && (loading || loadFailed) && (
        <Button
          small
          icon={RotateCw}
          busy={loading}
          onClick={() => load(older)}
          className="absolute top-3 self-center shadow-float"
        >
          {t(loading ? "timeline.loadingOlder" : "timeline.olderFailed")}
        </Button>
      )}
      {!following && (
        <Button
          small
          look={group.unread ? "primary" : "plain"}
          icon={ArrowDown}
          onClick={() => follow(true)}
          className="absolute bottom-3 self-center rounded-full! shadow-float"
        >
          {group.unread ? t("timeline.latestUnread", { n: group.unread }) : t("timeline.latest")}
        </Button>
      )}
    </>
  );
}

export function Timeline({ group }: { group: Group }) {
  const history = useHistory(group.id);
  const unsent = useUnsent(group.id);
  const [opensAt] = useState(() => places.get(group.id) ?? firstUnreadPlace(group));
  const messages = history.data?.messages;
  useLayoutEffect(() => settleUnsent(messages ?? []), [messages]);
  return (
    <div className="relative flex min-h-0 flex-1 flex-col overflow-hidden">
      <Loaded query={history}>
        {(data) =>
          data.messages.length || unsent.length ? (
            <List group={group} history={data} unsent={unsent} opensAt={opensAt} />
          ) : (
            <Welcome group={group} />
          )
        }
      </Loaded>
    </div>
  );
}
