import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;

/** Keeps a scrolling box at its end as its content grows, for as long as the reader leaves it there. */
export function useFollow(initially: boolean) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(initially);
  // Observers fire between renders, so they cannot wait for the state.
  const isFollowing = useRef(initially);

  const follow = useCallback((on: boolean) => {
    isFollowing.current = on;
    setFollowing(on);
    if (on) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    let lastTop = box.scrollTop;
    let lastHeight = box.scrollHeight;

    const check = () => {
      const gap = box.scrollHeight - box.scrollTop - box.clientHeight;
      // Content that shrinks also moves the box up, without the reader's doing.
      const scrolledUp = lastTop - box.scrollTop > Math.max(0, lastHeight - box.scrollHeight);
      if (scrolledUp && gap > 1) follow(false);
      else if (box.scrollTop > lastTop && gap <= NEAR_END_PX && !isFollowing.current) follow(true);
      lastTop = box.scrollTop;
      lastHeight = box.scrollHeight;
    };
    const observer = new ResizeObserver(() => {
      if (isFollowing.current || box.scrollHeight <= box.clientHeight) follow(true);
      lastTop = box.scrollTop;
      lastHeight = box.scrollHeight;
    });
    observer.observe(box);
    observer.observe(content.current);
    box.addEventListener("scroll", check);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", check);
    };
  }, [follow]);

  return { scroller, content, following, follow };
}
