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
    readonly details: Record<string, unknown> = {},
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

function ownHeaders(): Record<string, string> {
  const csrfToken = /(?:^|; )gonggong_csrf=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  return { "Accept-Language": i18next.language, "X-CSRFToken": csrfToken };
}

const unreachable = () => Promise.reject(new ApiError(0, "unreachable", i18next.t("error.unreachable")));

interface Problem {
  code?: string;
  message?: string;
  details?: { fields?: Record<string, string> };
}

/** A proxy in front of the server answers with a page of its own, and so with no `problem`. */
function failure(status: number, problem: Problem | null): ApiError {
  if (status === 401) sessionEvents.dispatchEvent(new Event("signed-out"));
  const message = problem?.message ?? i18next.t("error.status", { status });
  // A nested field, such as bot.name, goes by its last name in a form.
  const fields = Object.entries(problem?.details?.fields ?? {}).map(([name, text]) => [name.split(".").at(-1), text]);
  return new ApiError(status, problem?.code ?? "unknown", message, Object.fromEntries(fields), problem?.details);
}

async function request(path: string, init: RequestInit): Promise<Response> {
  const headers = { ...ownHeaders(), "Content-Type": "application/json" };
  const response = await fetch(`/api/v1${path}`, { headers, ...init }).catch(unreachable);
  if (!response.ok) throw failure(response.status, await response.json().catch(() => null));
  return response;
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await request(path, { method, body: body && JSON.stringify(body), signal });
  return response.status === 204 ? (undefined as T) : response.json().catch(unreachable);
}

/** By XMLHttpRequest, since fetch tells nothing of an upload's progress. */
function upload<T>(path: string, file: File, report: (progress: number) => void, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    xhr.open("POST", `/api/v1${path}`);
    xhr.responseType = "json";
    for (const [name, value] of Object.entries(ownHeaders())) xhr.setRequestHeader(name, value);
    xhr.upload.onprogress = ({ loaded, total }) => report(loaded / total);
    xhr.onloadend = () => {
      if (xhr.status === 201) resolve(xhr.response);
      else if (xhr.status) reject(failure(xhr.status, xhr.response));
      else resolve(unreachable());
    };
    signal.addEventListener("abort", () => xhr.abort());
    const form = new FormData();
    form.set("file", file);
    xhr.send(form);
  });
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
  upload,
  download: async (path: string, signal: AbortSignal) => (await request(path, { signal })).blob().catch(unreachable),
  delete: (path: string) => call<void>("DELETE", path),
};
