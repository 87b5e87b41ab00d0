import type { UseInfiniteQueryResult, UseQueryResult } from "@tanstack/react-query";
import { CloudAlert, type LucideIcon, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "./Action";
import { Button } from "./Button";

export function Loading() {
  const { t } = useTranslation();
  return (
    <div role="status" aria-label={t("common.loading")} className="flex w-full animate-pulse flex-col gap-5 p-4">
      {["w-3/5", "w-4/5", "w-2/5"].map((width) => (
        <div key={width} className="flex max-w-xl items-center gap-3">
          <div className="size-9 rounded-full bg-line" />
          <div className="flex flex-1 flex-col gap-2">
            <div className="h-2.5 w-1/4 rounded bg-line" />
            <div className={`h-2.5 rounded bg-line ${width}`} />
          </div>
        </div>
      ))}
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  text?: string;
  failed?: boolean;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, text, failed, children }: EmptyProps) {
  return (
    <div
      role={failed ? "alert" : undefined}
      className="m-auto flex w-full max-w-md flex-col items-center px-5 py-8 text-center"
    >
      <span
        className={`mb-3 grid size-12 place-items-center rounded-2xl ${failed ? "bg-bad-tint text-bad" : "bg-tint text-link"}`}
      >
        <Icon className="size-6" />
      </span>
      <p className="wrap-anywhere font-semibold">{title}</p>
      {text && <p className="mt-1 text-balance text-muted text-sm">{text}</p>}
      {children && <div className="mt-4 flex max-w-full flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

export function Failure({ text, retry }: { text: string; retry: () => void }) {
  const { t } = useTranslation();
  return (
    <Empty failed icon={CloudAlert} title={t("error.load")} text={text}>
      <Button icon={RotateCw} onClick={retry}>
        {t("common.tryAgain")}
      </Button>
    </Empty>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T> | UseInfiniteQueryResult<T>;
  /** Shown for a list with nothing in it. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
}

/** Data that has loaded once stays on screen, even when fetching it again fails. */
export function Loaded<T>({ query, empty, children }: LoadedProps<T>) {
  const { data, error, refetch } = query;
  if (data === undefined) return error ? <Failure text={error.message} retry={() => refetch()} /> : <Loading />;
  return empty && Array.isArray(data) && !data.length ? empty : children(data);
}

/** Fetches a list's next page, while it has one. */
export function More({ query }: { query: UseInfiniteQueryResult }) {
  const { t } = useTranslation();
  if (!query.hasNextPage) return null;
  return (
    <ActionButton className="self-center" act={() => query.fetchNextPage({ throwOnError: true })}>
      {t("common.more")}
    </ActionButton>
  );
}
