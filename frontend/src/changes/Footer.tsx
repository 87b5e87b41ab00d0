import clsx from "clsx";
import { ChevronRight, FileDiff, FileQuestion, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import type { Run } from "@/api/types";
import { showProcess } from "@/chats/view";
import { Fact } from "@/runs/Fact";
import { Tag } from "@/ui/Note";
import { LineCounts } from "./DiffList";
import { Undo } from "./Undo";

type Command = Run["commands"][number];

const hasFailed = ({ exit_code, status }: Command) => (exit_code === null ? status === "failed" : exit_code !== 0);

function Outcome({ command }: { command: Command }) {
  const { t } = useTranslation();
  const { exit_code: code, status } = command;
  const tone = hasFailed(command) ? "bad" : code === 0 ? "good" : "quiet";
  return <Tag tone={tone}>{code === null ? t(`footer.outcome.${status}`) : t("step.exitCode", { code })}</Tag>;
}

function Commands({ run: { id, commands, command_count } }: { run: Run }) {
  const { t } = useTranslation();
  const earlier = command_count - commands.length;
  return (
    <ul aria-label={t("footer.commandList")} className="mt-1 mb-1.5 divide-y rounded-lg border bg-sunken *:px-3 *:py-1">
      {earlier > 0 && (
        <li>
          <Fact icon={SquareTerminal} onClick={() => showProcess(id)}>
            {t("footer.earlier", { n: earlier })}
          </Fact>
        </li>
      )}
      {commands.map((command, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: the list is final, and a command may come twice
        <li key={index} className="flex items-center gap-3">
          <code title={command.command} className="code min-w-0 flex-1 truncate">
            {command.command}
          </code>
          <Outcome command={command} />
        </li>
      ))}
    </ul>
  );
}

/** What an ended run did, whatever its reply says. */
export function Footer({ run }: { run: Run }) {
  const { t } = useTranslation();
  const [listed, setListed] = useState(false);
  const { diff, commands, command_count } = run;
  const missing = diff && diff.state !== "stored" && run.command !== "compact" && diff.state;
  const failed = commands.filter(hasFailed).length;
  if (!(diff?.files || missing || command_count)) return null;
  const showChanges = () => showProcess(run.id, "changes");
  return (
    <footer className="-mb-1.5 border-t pt-1.5 [&+.border-t]:-mt-0.5 [&+.border-t]:border-0 [&+.border-t]:pt-0">
      <div className="flex items-start gap-2">
        <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4">
          {!!diff?.files && (
            <Fact icon={FileDiff} onClick={showChanges}>
              {t("changes.files", { count: diff.files })} <LineCounts {...diff} />
            </Fact>
          )}
          {missing && (
            <Fact icon={FileQuestion} onClick={showChanges}>
              {t(`changes.none.${missing}`)}
            </Fact>
          )}
          {command_count > 0 && (
            <Fact icon={SquareTerminal} expanded={listed} onClick={() => setListed(!listed)}>
              {t("footer.commands", { count: command_count })}
              {failed > 0 && <span className="text-bad"> · {t("footer.failed", { n: failed })}</span>}
              <ChevronRight className={clsx("ml-0.5 inline size-3 align-[-2px]", listed && "rotate-90")} />
            </Fact>
          )}
        </div>
        <div className="flex min-h-6 items-center has-[button]:-my-0.5 has-[button]:-mr-2">
          <Undo run={run} />
        </div>
      </div>
      {listed && <Commands run={run} />}
    </footer>
  );
}
