import { X } from "lucide-react";
import { type CSSProperties, type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { showProcess } from "@/chats/view";
import { setPreference, usePreference } from "@/lib/preferences";
import { IconButton } from "@/ui/Button";
import { currentOpener } from "@/ui/focus";

const MIN_WIDTH = 320;
const MAX_WIDTH = 1200;
const KEY_STEPS: Record<string, number> = { ArrowLeft: 32, ArrowRight: -32 };

function Resizer({ width }: { width: number }) {
  const { t } = useTranslation();
  const resize = (to: number) =>
    setPreference("workbenchWidth", Math.round(Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, to))));
  return (
    <hr
      tabIndex={0}
      aria-label={t("workbench.resize")}
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={MIN_WIDTH}
      aria-valuemax={MAX_WIDTH}
      onKeyDown={({ key }) => resize(width + (KEY_STEPS[key] ?? 0))}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) && resize(innerWidth - event.clientX)
      }
      className="absolute -left-0.75 z-10 h-full w-1.5 cursor-col-resize touch-none border-0 outline-none hover:bg-link focus-visible:bg-link max-lg:hidden"
    />
  );
}

/** The panel beside the chat, which holds a run, a workspace or a file. */
export function Bench({ heading, children }: { heading: ReactNode; children: ReactNode }) {
  const { t } = useTranslation();
  const width = usePreference("workbenchWidth");
  const closer = useRef<HTMLButtonElement>(null);
  const [opener] = useState(currentOpener);
  useEffect(() => closer.current?.focus(), []);

  function close() {
    showProcess();
    // On a narrow screen the opener is hidden until this has gone.
    requestAnimationFrame(() => opener?.focus({ preventScroll: true }));
  }

  return (
    <aside
      aria-label={t("workbench.label")}
      style={{ "--width": `${width}px` } as CSSProperties}
      onKeyDown={({ key }) => key === "Escape" && close()}
      className="flex flex-col bg-surface max-lg:absolute max-lg:inset-0 lg:relative lg:w-(--width) lg:max-w-[calc(100%-23rem)] lg:border-l"
    >
      <Resizer width={width} />
      <div className="flex h-14 shrink-0 items-center gap-1 border-b pr-2.5 pl-4">
        {heading}
        <IconButton ref={closer} icon={X} label={t("common.close")} onClick={close} />
      </div>
      {children}
    </aside>
  );
}
