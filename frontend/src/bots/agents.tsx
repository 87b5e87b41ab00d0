import { useTranslation } from "react-i18next";
import type { Agent } from "@/api/types";
import { Choice, Choices } from "@/ui/Choices";
import { Tag } from "@/ui/Note";

export const SHELL = "shell";

/** The shell's own label explains it in English; the page does that in the reader's language. */
export const agentLabel = (agent: Agent) => (agent.name === SHELL ? "Shell" : agent.label);

export const needsKey = (agent: Agent) => agent.providers.length > 0 && !agent.signed_in;

function readiness(agent: Agent) {
  if (agent.state !== "installed") return agent.state;
  return agent.signed_in === false ? "signedOut" : "ready";
}

/** An AI that works at once comes first, then the shell, which always does. */
function rank(agent: Agent): number {
  if (agent.name === SHELL) return 1;
  if (agent.state === "missing" && !agent.installable) return 5;
  return { ready: 0, signedOut: 2, installing: 3, missing: 4 }[readiness(agent)];
}

const byReadiness = (agents: Agent[]) => agents.toSorted((a, b) => rank(a) - rank(b));

export const mostReady = (agents: Agent[]) => byReadiness(agents)[0]?.name ?? "";

export function AgentState({ agent }: { agent: Agent }) {
  const { t } = useTranslation();
  const state = readiness(agent);
  const tones = { ready: "good", signedOut: "warn", installing: "busy", missing: "quiet" } as const;
  return <Tag tone={tones[state]}>{t(`agent.${state}`)}</Tag>;
}

export function AgentChoices({
  agents,
  value,
  onChange,
}: {
  agents: Agent[];
  value: string;
  onChange: (name: string) => void;
}) {
  const { t } = useTranslation();
  return (
    <Choices whole label={t("bot.agent")}>
      {byReadiness(agents).map((agent) => (
        <Choice
          key={agent.name}
          name="agent"
          value={agent.name}
          checked={agent.name === value}
          disabled={agent.state === "missing" && !agent.installable && agent.name !== value}
          onChange={() => onChange(agent.name)}
        >
          <span className="min-w-0 flex-1">
            <span className="font-medium">{agentLabel(agent)}</span>
            <span className="wrap-anywhere block text-muted text-xs">
              {agent.name === SHELL ? t("agent.shell") : agent.problem_text}
            </span>
          </span>
          <AgentState agent={agent} />
        </Choice>
      ))}
    </Choices>
  );
}
