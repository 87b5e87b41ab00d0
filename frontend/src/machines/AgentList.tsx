import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import type { Agent, Machine } from "@/api/types";
import { AgentState, agentLabel, SHELL } from "@/bots/agents";
import { InstallButton, SetUpButton } from "@/bots/Credentials";
import { Row, Rows } from "@/ui/Page";
import { mayEquip } from "./rights";

export const foundOn = (machine: Machine) => machine.agents.filter(({ state }) => state !== "missing");

function AgentRows({ machine, agents, equip }: { machine: Machine; agents: Agent[]; equip: boolean }) {
  const { t } = useTranslation();
  return (
    <Rows>
      {agents.map((agent) => {
        const provider = machine.providers.find(({ name }) => name === agent.provider);
        const facts = [agent.version, provider?.label, agent.model, agent.source === "custom" && "machine.toml"];
        return (
          <Row
            key={agent.name}
            title={agentLabel(agent)}
            tags={<AgentState agent={agent} />}
            text={
              <>
                <p>{agent.name === SHELL ? t("agent.shell") : facts.filter(Boolean).join(" · ")}</p>
                <p className="whitespace-pre-line text-warn">{agent.problem_text}</p>
              </>
            }
          >
            <div className="flex gap-2 empty:hidden max-sm:flex-col">
              {equip && agent.state === "missing" && agent.installable && (
                <InstallButton machine={machine} agent={agent} />
              )}
              {equip && agent.providers.length > 0 && <SetUpButton machine={machine} agent={agent} />}
            </div>
          </Row>
        );
      })}
    </Rows>
  );
}

/** The agents that a machine has and, for whoever can add one, those that it could have. */
export function AgentList({ machine }: { machine: Machine }) {
  const { t } = useTranslation();
  const equip = mayEquip(machine, useMe()) && machine.online;
  const found = foundOn(machine);
  const missing = machine.agents.filter(({ state }) => state === "missing");
  const [open] = useState(machine.kind === "hosted" || found.every(({ name }) => name === SHELL));
  return (
    <>
      <AgentRows machine={machine} agents={found} equip={equip} />
      {equip && (
        <details open={open} className="group border-t">
          <summary className="flex h-11 cursor-pointer list-none items-center gap-1.5 px-4 font-medium text-link text-sm -outline-offset-2">
            <ChevronRight className="group-open:rotate-90" />
            {t("machines.addAgent")}
          </summary>
          <AgentRows machine={machine} agents={missing} equip />
          <p className="px-4 pt-1 pb-3 text-muted text-sm">{t("machines.otherAgents")}</p>
        </details>
      )}
    </>
  );
}
