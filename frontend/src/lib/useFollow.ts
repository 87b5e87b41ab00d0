import { useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;
const GESTURE_MS = 500;
const SETTLE_MS = 200;

/** For something about to grow that the reader wants to read from where they are. */
export const stopFollowing = (inside: Element) => inside.dispatchEvent(new Event("unfollow", { bubbles: true }));

/** As a ref, for something new that must be read: if following the end pushes its top out of sight, that stops. */
export function keepTopInView(element: HTMLElement | null): void {
  const box = element?.closest("[role=log]");
  if (!element || !box) return;
  // The list learns of the new height in one frame, and follows it in the next, which undoes an earlier correction.
  let frames = 5;
  let pushed = false;
  requestAnimationFrame(function look() {
    if (!element.isConnected) return;
    pushed ||= element.getBoundingClientRect().top < box.getBoundingClientRect().top;
    if (pushed) {
      stopFollowing(element);
      element.scrollIntoView({ block: "start" });
    }
    if (--frames) requestAnimationFrame(look);
  });
}

/**
 * Keeps a scrolling box at its end as its content grows, for as long as the reader leaves it there.
 * It is not `possible` while the box's end is not the content's, because more has yet to be loaded.
 */
export function useFollow(initially: boolean, possible = true) {
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [following, setFollowing] = useState(initially);
  // Observers fire between renders, so they cannot wait for the state.
  const isFollowing = useRef(initially);
  const gestureAt = useRef(0);
  const isPossible = useRef(possible);
  useLayoutEffect(() => {
    isPossible.current = possible;
  });

  const follow = useCallback((wanted: boolean) => {
    const on = wanted && isPossible.current;
    if (on && !isFollowing.current) gestureAt.current = 0;
    isFollowing.current = on;
    setFollowing(on);
    if (on) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, []);

  useLayoutEffect(() => {
    const box = scroller.current;
    if (!box || !content.current) return;
    const gap = () => box.scrollHeight - box.scrollTop - box.clientHeight;
    let lastTop = box.scrollTop;
    let dragging = false;
    let settling: ReturnType<typeof setTimeout> | undefined;

    // While sizes change, a virtual list moves the box too. Only a gesture then tells that the reader did.
    const byReader = () => !settling || dragging || Date.now() - gestureAt.current < GESTURE_MS;

    const onScroll = () => {
      if (box.scrollTop < lastTop && gap() > 1) follow(isFollowing.current && !byReader());
      else if (box.scrollTop > lastTop && gap() <= NEAR_END_PX && !isFollowing.current) follow(true);
      lastTop = box.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (isFollowing.current) follow(true);
      lastTop = box.scrollTop;
      clearTimeout(settling);
      settling = setTimeout(() => {
        settling = undefined;
        if (isFollowing.current || gap() <= 1) follow(true);
      }, SETTLE_MS);
    });
    observer.observe(box);
    observer.observe(content.current);

    const stop = new AbortController();
    const options = { signal: stop.signal, passive: true };
    const onGesture = () => {
      gestureAt.current = Date.now();
    };
    const onPointer = (event: PointerEvent) => {
      dragging = event.type === "pointerdown" && event.target === box;
    };
    box.addEventListener("scroll", onScroll, options);
    box.addEventListener("wheel", (event) => event.deltaY < 0 && onGesture(), options);
    box.addEventListener("unfollow", () => follow(false), options);
    box.addEventListener("touchmove", onGesture, options);
    box.addEventListener("keydown", onGesture, options);
    box.addEventListener("pointerdown", onPointer, options);
    window.addEventListener("pointerup", onPointer, options);
    return () => {
      stop.abort();
      observer.disconnect();
      clearTimeout(settling);
    };
  }, [follow]);

  return { scroller, content, following, follow };
}
