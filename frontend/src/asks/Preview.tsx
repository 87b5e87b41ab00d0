import { Scissors } from "lucide-react";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Approval } from "@/api/types";
import { Diff, isDiff } from "@/runs/Diff";
import { Scroller } from "@/ui/Scroller";
import { reveal } from "./reveal";

const LINES_IN_VIEW = 13;

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

export function Exact({ text }: { text: string }) {
  return <pre className="code wrap-anywhere whitespace-pre-wrap px-3 py-2">{reveal(text)}</pre>;
}

/** The whole command, diff or plan. For a file to be sent: its path, size and SHA-256. */
export const Preview = memo(function Preview({ approval }: { approval: Approval }) {
  const { t } = useTranslation();
  const { kind, title, preview, truncated } = approval;
  const lines = preview.trimEnd().split("\n").length;
  // A command's title is often the command itself, put on one line and cut.
  const repeats = oneLine(preview).startsWith(oneLine(title).replace(/…$/, ""));
  return (
    <>
      {!repeats && <p className="wrap-anywhere">{reveal(title)}</p>}
      {preview && (
        <div className="overflow-hidden rounded-md border bg-surface">
          <Scroller className="max-h-72">
            {kind !== "execute" && isDiff(preview) ? <Diff patch={reveal(preview)} /> : <Exact text={preview} />}
          </Scroller>
          {/* A scroll bar may be invisible, and the last line may be the one that matters. */}
          {lines > LINES_IN_VIEW && (
            <p className="border-t px-3 py-1 text-muted text-xs">{t("approval.lines", { n: lines })}</p>
          )}
        </div>
      )}
      {truncated && (
        <p className="flex gap-1.5 font-medium text-warn">
          <Scissors className="mt-0.75 size-3.5" />
          {t("approval.truncated")}
        </p>
      )}
    </>
  );
});
