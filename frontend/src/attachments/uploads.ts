import i18next from "i18next";
import { create } from "zustand";
import { useShallow } from "zustand/shallow";
import { cache } from "@/api/cache";
import { type ApiError, api } from "@/api/client";
import type { Attachment, Parameters } from "@/api/types";
import { changeDraft, explain, getDraft } from "@/composer/drafts";
import { MEGABYTE } from "./kinds";

/** A file on its way to the server. Once it has arrived, it moves into its group's draft. */
export interface Upload {
  /** When it was chosen. No two are alike, so this also identifies it. */
  at: number;
  group: string;
  file: File;
  thumbnail?: string;
  /** From 0 to 1. */
  progress: number;
  problem?: string;
  stop: AbortController;
}

const useAll = create<Upload[]>(() => []);
let latest = 0;

const inGroup = (all: Upload[], group: string) => all.filter((upload) => upload.group === group);

export const useUploads = (group: string) => useAll(useShallow((all) => inGroup(all, group)));

function change({ at }: Upload, fields: Partial<Upload>): void {
  useAll.setState((all) => all.map((upload) => (upload.at === at ? { ...upload, ...fields } : upload)), true);
}

export function removeUpload({ at, stop, thumbnail }: Upload): void {
  stop.abort();
  if (thumbnail) URL.revokeObjectURL(thumbnail);
  useAll.setState((all) => all.filter((upload) => upload.at !== at), true);
}

export async function startUpload(upload: Upload): Promise<void> {
  const { at, group, file, stop } = upload;
  change(upload, { progress: 0, problem: undefined });
  try {
    const report = (progress: number) => change(upload, { progress });
    const stored = await api.upload<Attachment>(`/groups/${group}/attachments`, file, report, stop.signal);
    const files = [...(getDraft(group).files ?? []), { ...stored, at }];
    changeDraft(group, { files: files.sort((a, b) => a.at - b.at) });
    removeUpload(upload);
  } catch (error) {
    change(upload, { problem: (error as ApiError).sentence });
  }
}

/** Without the limits the files go all the same, and the server refuses what it must. */
function fetchLimits(): Promise<Partial<Parameters>> {
  const queryFn = () => api.get<Parameters>("/parameters");
  return cache.fetchQuery({ queryKey: ["parameters", "limits"], queryFn, staleTime: 60_000 }).catch(() => ({}));
}

/** Uploads the files that fit the limits, and says why the others were left out. */
export async function attach(group: string, files: File[]): Promise<void> {
  const held = (getDraft(group).files?.length ?? 0) + inGroup(useAll.getState(), group).length;
  const chosen = files.map((file) => {
    latest = Math.max(Date.now(), latest + 1);
    // Never an SVG, whose address here would be a page of our origin.
    const thumbnail = /^image\/(png|jpeg|gif|webp|bmp|avif)$/.test(file.type) ? URL.createObjectURL(file) : undefined;
    return { at: latest, group, file, thumbnail, progress: 0, stop: new AbortController() };
  });
  // At once, so that the message cannot leave without them while the limits load.
  useAll.setState((all) => [...all, ...chosen], true);

  const { max_attachment_mb: megabytes = Infinity, max_attachments: most = Infinity } = await fetchLimits();
  const small = chosen.filter(({ file }) => file.size <= megabytes * MEGABYTE);
  const taken = small.slice(0, Math.max(0, most - held));
  const problems = [
    small.length < chosen.length && i18next.t("files.tooLarge", { n: megabytes }),
    taken.length < small.length && i18next.t("files.tooMany", { n: most }),
  ];
  explain(group, problems.filter(Boolean).join("\n"));
  for (const upload of chosen) void (taken.includes(upload) ? startUpload : removeUpload)(upload);
}

window.addEventListener("beforeunload", (event) => {
  if (useAll.getState().some(({ problem }) => !problem)) event.preventDefault();
});
