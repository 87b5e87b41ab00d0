import { useQuery } from "@tanstack/react-query";
import { EyeOff, Info, SquareSlash, Undo2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { api } from "@/api/client";
import { useMe } from "@/api/session";
import type { Message } from "@/api/types";
import { Deliveries } from "@/im/Deliveries";
import { Origin } from "@/im/Origin";
import { clockTime, fullTime } from "@/lib/time";
import { Extras } from "./Body";
import { splitNotice } from "./rules";

export const isQuiet = ({ kind, recalled }: Message) => recalled || kind === "command" || kind === "notice";

/** An event has only what the whole group may read. */
function useAside({ id, aside, author }: Message): string | undefined {
  const { i18n } = useTranslation();
  return useQuery({
    queryKey: ["aside", id, i18n.language],
    queryFn: () => api.get<Message>(`/messages/${id}`),
    enabled: author.id === useMe().id && aside,
    staleTime: Number.POSITIVE_INFINITY,
  }).data?.text;
}

/** A command, its answer, or what is left of a recalled message. */
export function QuietLine({ message }: { message: Message }) {
  const { t } = useTranslation();
  const me = useMe();
  const { kind, author, text, recalled, created_at: at } = message;
  const aside = useAside(message);
  const Icon = recalled ? Undo2 : kind === "command" ? SquareSlash : message.aside ? EyeOff : Info;
  const notice = aside ? { prose: aside, commands: [] } : kind === "notice" ? splitNotice(text) : undefined;
  return (
    <>
      <Icon className="mx-2.5 mt-1 text-muted" />
      <div className="wrap-anywhere min-w-0 max-w-4xl flex-1 py-0.5 text-muted text-sm">
        <p className="whitespace-pre-wrap">
          {recalled
            ? t(author.id === me.id ? "message.youRecalled" : "message.recalledBy", { name: author.name })
            : (notice?.prose ?? (
                <>
                  <span className="mr-2 font-medium">{author.name}</span>
                  <span className="code">{text}</span>
                </>
              ))}
          <time title={fullTime(at)} className="mx-2 whitespace-nowrap text-xs">
            {clockTime(at)}
          </time>
          {aside && <span className="whitespace-nowrap text-xs">{t("projects.onlyYou")}</span>}
          <Origin platform={message.origin} />
        </p>
        {!!notice?.commands.length && (
          <dl className="mt-1.5 grid w-fit gap-x-5 rounded-lg border px-3 py-2 @xl:grid-cols-[auto_1fr] @xl:gap-y-1">
            {notice.commands.map(({ usage, meaning }) => (
              <div key={usage} className="@xl:contents not-first:mt-1.5">
                <dt className="code text-ink">{usage}</dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        )}
        <Extras message={message} />
        <Deliveries message={message} />
      </div>
    </>
  );
}
