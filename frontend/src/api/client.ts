import i18next from "i18next";
import type { Page } from "./types";

const TIMEOUT_MS = 30_000;

/** A call that failed. `status` is 0 when no answer came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields: Record<string, string> = {},
  ) {
    super(message);
  }

  /** The server understood and said no, so the same call would fail again. */
  get refused(): boolean {
    return this.status >= 400 && this.status < 500;
  }

  /** The most telling sentence: a field's own, where there is one. */
  get sentence(): string {
    return Object.values(this.fields).join(" ") || this.message;
  }
}

/** Emits "signed-out" when the server no longer knows this browser. */
export const sessionEvents = new EventTarget();

function csrfToken(): string {
  return /(?:^|; )gonggong_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const unreachable = () => new ApiError(0, "unreachable", i18next.t("error.unreachable"));
  const response = await fetch(`/api/v1${path}`, {
    method,
    headers: { "Accept-Language": i18next.language, "Content-Type": "application/json", "X-CSRFToken": csrfToken() },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => Promise.reject(unreachable()));
  if (response.status === 204) return undefined as T;
  if (response.ok) return response.json().catch(() => Promise.reject(unreachable()));

  if (response.status === 401) sessionEvents.dispatchEvent(new Event("signed-out"));
  // A proxy in front of the server answers with a page of its own.
  const problem = await response.json().catch(() => ({}));
  const message = problem.message ?? i18next.t("error.status", { status: response.status });
  // A nested field, such as bot.name, goes by its last name in a form.
  const fields = Object.entries(problem.details?.fields ?? {}).map(([name, text]) => [name.split(".").at(-1), text]);
  throw new ApiError(response.status, problem.code ?? "unknown", message, Object.fromEntries(fields));
}

async function all<T>(path: string, filters: Record<string, string> = {}): Promise<T[]> {
  const query = new URLSearchParams({ ...filters, limit: "100" });
  const results: T[] = [];
  for (;;) {
    const page = await call<Page<T>>("GET", `${path}?${query}`);
    results.push(...page.results);
    if (!page.next) return results;
    query.set("cursor", page.next);
  }
}

export const api = {
  get: <T>(path: string) => call<T>("GET", path),
  /** Every page of a list. */
  all,
  post: <T>(path: string, body: object = {}) => call<T>("POST", path, body),
  put: <T>(path: string, body: object) => call<T>("PUT", path, body),
  patch: <T>(path: string, body: object) => call<T>("PATCH", path, body),
  delete: (path: string) => call<void>("DELETE", path),
};
