import clsx from "clsx";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type FocusEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { create } from "zustand";
import { stopFollowing } from "@/lib/useFollow";
import { Button } from "@/ui/Button";

/** Well over the folded height, so that unfolding always shows something worth the click. */
const LONG_PX = 560;

/** Kept apart from the rows, which a virtual list unmounts. */
const useUnfolded = create<Record<string, boolean>>(() => ({}));

/** Folds a long reply. One that the reader has watched streaming stays open. */
export function Folded({ id, streaming, children }: { id: string; streaming?: boolean; children: ReactNode }) {
  const { t } = useTranslation();
  const frame = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [long, setLong] = useState(false);
  const unfolded = useUnfolded((all) => !!all[id]);
  const folded = long && !unfolded && !streaming;

  useLayoutEffect(() => {
    if (streaming) return useUnfolded.setState({ [id]: true });
    const box = content.current as HTMLElement;
    const measure = () => setLong(box.offsetHeight > LONG_PX);
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(box);
    return () => observer.disconnect();
  }, [id, streaming]);

  function unfold() {
    stopFollowing(frame.current as HTMLElement);
    useUnfolded.setState({ [id]: true });
  }

  function fold() {
    flushSync(() => useUnfolded.setState({ [id]: false }));
    frame.current?.scrollIntoView({ block: "nearest" });
  }

  function revealFocus({ target, currentTarget }: FocusEvent) {
    if (folded && target.getBoundingClientRect().top > currentTarget.getBoundingClientRect().bottom) unfold();
  }

  return (
    <div ref={frame} className="scroll-my-16">
      <div onFocusCapture={revealFocus} className={clsx(folded && "mask-b-from-80% max-h-88 overflow-y-clip")}>
        <div ref={content}>{children}</div>
      </div>
      {long && !streaming && (
        <Button
          small
          look="ghost"
          icon={folded ? ChevronDown : ChevronUp}
          aria-expanded={!folded}
          onClick={folded ? unfold : fold}
          className="mt-1 -ml-2 text-link!"
        >
          {t(folded ? "message.unfold" : "message.fold")}
        </Button>
      )}
    </div>
  );
}
