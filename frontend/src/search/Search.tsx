import { useInfiniteQuery } from "@tanstack/react-query";
import { LoaderCircle, Search, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { paged } from "@/api/queries";
import type { Hit, Page } from "@/api/types";
import { jumpToMessage } from "@/timeline/jump";
import { Button } from "@/ui/Button";
import { Segments } from "@/ui/Choices";
import { closeAllDialogs, Dialog, openDialog } from "@/ui/Dialog";
import { handleKey, Option } from "@/ui/Option";
import { Empty, Failure, Loading } from "@/ui/States";
import { HitRow } from "./HitRow";

const FIELD_ID = "search";
const LIST_ID = "search-hits";
const PAUSE_MS = 200;
const MOST_CHARACTERS = 200;
const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

type Kind = Hit["kind"] | "all";

function useHits(q: string, kind: Kind) {
  return useInfiniteQuery({
    queryKey: ["search", q, kind],
    ...paged<Page<Hit>>("/search", { q, limit: "30", ...(kind !== "all" && { kind }) }),
    // The last hits stay while the next load, but not once the field has been emptied.
    placeholderData: (previous) => (q ? previous : undefined),
    enabled: !!q,
    // A kept answer could show words that have since been recalled.
    gcTime: 0,
  });
}

function openHit({ group, message }: Hit): void {
  closeAllDialogs();
  jumpToMessage(group, message);
}

function SearchDialog() {
  const { t } = useTranslation();
  const [text, setText] = useState("");
  const [composing, setComposing] = useState(false);
  const [query, setQuery] = useState("");
  const [kind, setKind] = useState<Kind>("all");
  const [chosen, setChosen] = useState<Hit>();
  const { data, error, isFetching, isPlaceholderData, hasNextPage, fetchNextPage, refetch } = useHits(query, kind);
  const hits = data?.pages.flatMap((page) => page.results) ?? [];
  const index = Math.max(0, hits.indexOf(chosen as Hit));
  const active = hits[index];
  const current = query === text.trim() && !isPlaceholderData;

  useEffect(() => {
    if (composing) return;
    const timer = setTimeout(() => setQuery(text.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, composing]);

  const more = () => void (hasNextPage && !isFetching && fetchNextPage());
  const keys = {
    ArrowDown: () => (hits[index + 1] ? setChosen(hits[index + 1]) : more()),
    ArrowUp: () => setChosen(hits[index - 1]),
    Enter: () => active && current && openHit(active),
  };

  function nothing() {
    if (!query) return <Empty icon={Search} title={t("search.title")} text={t("search.text")} />;
    if (isFetching) return <Loading />;
    if (error) return <Failure text={error.sentence} retry={() => refetch()} />;
    return <Empty icon={SearchX} title={t("search.none", { query })} text={t("search.noneText")} />;
  }

  const Icon = isFetching ? LoaderCircle : Search;
  return (
    <Dialog wide title={t("common.search")}>
      <div className="-mt-1 flex h-[min(34rem,100dvh-9rem)] flex-col gap-3">
        <div className="relative">
          <Icon className={`absolute top-3 left-3 text-muted ${isFetching ? "animate-spin" : ""}`} />
          <input
            id={FIELD_ID}
            role="combobox"
            aria-label={t("search.title")}
            aria-expanded={!!active}
            aria-controls={active && LIST_ID}
            aria-activedescendant={active && `${LIST_ID}-${index}`}
            placeholder={t("search.title")}
            autoComplete="off"
            enterKeyHint="search"
            maxLength={MOST_CHARACTERS}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onCompositionStart={() => setComposing(true)}
            onCompositionEnd={() => setComposing(false)}
            onKeyDown={(event) => handleKey(event, keys)}
            className="control h-10 pl-9"
          />
        </div>
        <Segments<Kind>
          hideLabel
          label={t("search.kind")}
          value={kind}
          options={t("search.kinds", { returnObjects: true })}
          onChange={setKind}
        />
        <p role="status" className="sr-only">
          {data && current && t("search.found", { n: hits.length })}
        </p>
        {active ? (
          <div id={LIST_ID} role="listbox" aria-label={t("search.hits")} className="-mx-2 min-h-0 overflow-y-auto">
            {hits.map((hit, place) => (
              <Option
                key={hit.id}
                id={`${LIST_ID}-${place}`}
                active={hit === active}
                onClick={() => openHit(hit)}
                className="py-2"
              >
                <HitRow hit={hit} query={query} />
              </Option>
            ))}
          </div>
        ) : (
          nothing()
        )}
        {hasNextPage && (
          <Button small look="ghost" busy={isFetching} onClick={more} className="-mb-2">
            {t(error ? "search.moreFailed" : "search.more")}
          </Button>
        )}
      </div>
    </Dialog>
  );
}

function openSearch(): void {
  const field = document.getElementById(FIELD_ID);
  if (field) field.focus();
  else openDialog(<SearchDialog />);
}

export function useSearchShortcut(): void {
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (!(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey || !/^k$/i.test(event.key)) return;
      event.preventDefault();
      openSearch();
    }
    window.addEventListener("keydown", onKeyDown);
    return () => window.removeEventListener("keydown", onKeyDown);
  }, []);
}

export function SearchButton() {
  const { t } = useTranslation();
  return (
    <button
      type="button"
      aria-keyshortcuts="Control+K Meta+K"
      onClick={openSearch}
      className="mx-3 mb-2 flex h-9 shrink-0 items-center gap-2 rounded-lg border bg-surface px-2.5 text-muted hover:border-edge"
    >
      <Search />
      {t("common.search")}
      <span aria-hidden className="ml-auto text-xs pointer-coarse:hidden">
        {APPLE ? "⌘K" : "Ctrl+K"}
      </span>
    </button>
  );
}
