import { useTranslation } from "react-i18next";
import type { Connection, RemoteChat } from "@/api/types";
import { Tag, type Tone } from "@/ui/Note";

export const TONES: Record<Connection["state"], Tone> = {
  connecting: "busy",
  awaiting_scan: "busy",
  online: "good",
  degraded: "warn",
  expired: "bad",
  error: "bad",
  stopped: "quiet",
};

export const isUp = (state: Connection["state"]) => state === "online" || state === "degraded";

export function StateTag({ state }: { state: Connection["state"] }) {
  const { t } = useTranslation();
  return <Tag tone={TONES[state]}>{t(`im.state.${state}`)}</Tag>;
}

const ADDRESS = /(https?:\/\/[\w./?=&%:,#~+-]*[\w/=])/;

/** A reason often names the page where it is put right. */
export function Reason({ text }: { text: string }) {
  return text.split(ADDRESS).map((part, index) =>
    index % 2 ? (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a text never move
      <a key={index} href={part} target="_blank" rel="noreferrer" className="text-link underline">
        {part}
      </a>
    ) : (
      part
    ),
  );
}

/** A person or a chat, as a connection knows them. */
export type Known = Pick<RemoteChat, "remote_id" | "name">;

export const nameOf = ({ name, remote_id }: Known) => name || remote_id;

export function QrCode({ image, label }: { image: string; label: string }) {
  return <img src={image} alt={label} className="size-56 shrink-0 rounded-lg border bg-white" />;
}
