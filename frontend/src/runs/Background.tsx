import { Paperclip } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import type { Message, Run } from "@/api/types";
import { briefTime } from "@/lib/time";
import { hiddenFrom } from "@/live/reducers";
import { jumpToMessage } from "@/timeline/jump";
import { closeDialog, Dialog } from "@/ui/Dialog";
import { Note } from "@/ui/Note";
import { Loaded } from "@/ui/States";
import { useBackground } from "./queries";

const OLDER_COUNTED_UP_TO = 1000;

export const olderCount = ({ background: { older } }: Run) => `${older}${older < OLDER_COUNTED_UP_TO ? "" : "+"}`;

function Entry({ message }: { message: Message }) {
  const { t } = useTranslation();
  const { id, group, author, text, files, recalled, created_at } = message;

  function open() {
    closeDialog();
    jumpToMessage(group, id);
  }

  return (
    <li>
      <button
        type="button"
        onClick={open}
        className="block w-full px-3 py-2 text-left -outline-offset-2 hover:bg-hover"
      >
        <span className="font-medium text-sm">{author.name}</span>{" "}
        <time className="ml-1 text-muted text-xs">{briefTime(created_at)}</time>
        <span className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">
          {recalled ? t("message.recalled") : text.slice(0, 1000)}
        </span>
        {files.map((file) => (
          <span key={file.id} className="flex items-center gap-1.5 text-muted text-sm">
            <Paperclip className="size-3.5" />
            <span className="truncate">{file.name}</span>
          </span>
        ))}
      </button>
    </li>
  );
}

export function BackgroundDialog({ run }: { run: Run }) {
  const { t } = useTranslation();
  const me = useMe();
  const messages = useBackground(run);
  return (
    <Dialog wide title={t("background.title")} description={t("background.text")}>
      {run.background.older > 0 && <Note tone="quiet">{t("background.olderText", { n: olderCount(run) })}</Note>}
      <Loaded query={messages}>
        {(data) => (
          <ol className="max-h-[55dvh] divide-y overflow-y-auto rounded-lg border empty:hidden">
            {data
              .filter((message) => !hiddenFrom(me.id, message))
              .map((message) => (
                <Entry key={message.id} message={message} />
              ))}
          </ol>
        )}
      </Loaded>
    </Dialog>
  );
}
