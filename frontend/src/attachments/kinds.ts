import i18next from "i18next";
import type { Attachment } from "@/api/types";

export const MEGABYTE = 1024 * 1024;

export const urlOf = ({ id }: Attachment, copy?: "preview" | "thumbnail") =>
  `/api/v1/attachments/${id}${copy ? `/${copy}` : ""}`;

export function sizeText(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  const [amount, unit] = [bytes / 1024 ** power, ["B", "KB", "MB", "GB", "TB"][power]];
  return `${amount.toLocaleString(i18next.language, { maximumFractionDigits: 1 })} ${unit}`;
}

const VIDEO_TYPES = new Map([
  ["mp4", "video/mp4"],
  ["m4v", "video/mp4"],
  ["mov", "video/mp4"],
  ["webm", "video/webm"],
  ["ogv", "video/ogg"],
]);

export const videoType = (name: string) => VIDEO_TYPES.get(/\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? "");

/** The size at which a picture fits a box, known before it loads. A thin one is cropped rather than made a sliver. */
export function sizeWithin(
  { width, height }: Pick<Attachment, "width" | "height">,
  box: { width: number; height: number },
) {
  const [wide, tall] = [width ?? box.width, height ?? box.height];
  const scale = Math.min(1, box.width / wide, box.height / tall);
  return { width: Math.max(72, Math.round(wide * scale)), height: Math.max(72, Math.round(tall * scale)) };
}
