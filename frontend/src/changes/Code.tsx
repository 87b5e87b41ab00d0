import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { memo } from "react";
import { useTranslation } from "react-i18next";
import type { Piece } from "./patch";

const FILLS: Record<string, string> = { "+": "bg-good-tint", "-": "bg-bad-tint" };
// Numbers and signs are drawn by CSS, so that copying takes the code alone.
const MARGIN = "shrink-0 text-muted before:content-[attr(data-mark)]";
const NUMBER = `${MARGIN} w-[calc(5ch+0.25rem)] text-right`;

/** The grammars are large, so code shows plain until they have come. */
function useColours() {
  const queryFn = () => import("./colours").then(({ colours }) => ({ colours }));
  return useQuery({ queryKey: ["grammars"], queryFn, staleTime: Number.POSITIVE_INFINITY }).data?.colours;
}

export const Code = memo(function Code({ path, piece, diff }: { path: string; piece: Piece; diff?: boolean }) {
  const { t } = useTranslation();
  const coloured = useColours()?.(path, piece.passage);
  const rows = piece.lines.map((line, at) => {
    const key = piece.start + at;
    if (line.sign === "@" || line.sign === "\\") {
      return (
        <div key={key} className={clsx("select-none truncate px-3 text-muted", line.sign === "@" && "bg-tint")}>
          {line.sign === "@" ? line.text : t("changes.noNewline")}
        </div>
      );
    }
    const tokens = coloured?.get(line)?.map(({ text, look }, place) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: a line's tokens never move
      <span key={place} className={look}>
        {text}
      </span>
    ));
    return (
      <div key={key} data-sign={line.sign} className={clsx("flex", FILLS[line.sign])}>
        {diff && <span aria-hidden data-mark={line.old} className={clsx(NUMBER, "@max-md:hidden")} />}
        <span aria-hidden data-mark={line.new} className={NUMBER} />
        <span data-mark={line.sign} className={clsx(MARGIN, "w-5 text-center")} />
        <span className="wrap-anywhere min-w-0 whitespace-pre-wrap pr-3">
          {line.text ? (tokens ?? line.text) : "\n"}
        </span>
      </div>
    );
  });
  return <div className="code @container [tab-size:4]">{rows}</div>;
});
