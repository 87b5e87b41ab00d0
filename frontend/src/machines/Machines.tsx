import { Laptop, Server } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useMachines } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Machine } from "@/api/types";
import { agentLabel } from "@/bots/agents";
import { Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { AgentList, foundOn } from "./AgentList";
import { BindButton } from "./BindDialog";
import { MachineRow } from "./MachineRow";
import { mayUse } from "./rights";

function MachineCard({ machine }: { machine: Machine }) {
  return (
    <article aria-label={machine.name} className="not-first:border-t-4">
      <MachineRow machine={machine} />
      <div className="border-t empty:hidden">{machine.agents.length > 0 && <AgentList machine={machine} />}</div>
    </article>
  );
}

/** Those that the reader's bots can run on, their own first. */
export function MyMachines() {
  const { t } = useTranslation();
  const me = useMe();
  const none = <Empty icon={Laptop} title={t("machines.none")} text={t("bot.noHosting")} />;
  return (
    <Section title={t("machines.title")} text={t("machines.text")} action={<BindButton />}>
      <Loaded query={useMachines()}>
        {(all) => {
          const usable = all.filter((machine) => mayUse(machine, me)).sort((a, b) => a.kind.localeCompare(b.kind));
          return usable.length ? usable.map((machine) => <MachineCard key={machine.id} machine={machine} />) : none;
        }}
      </Loaded>
    </Section>
  );
}

export function AllMachines() {
  const { t } = useTranslation();
  return (
    <Section title={t("machines.all")} text={t("machines.allText")}>
      <Loaded query={useMachines()} empty={<Empty icon={Server} title={t("machines.empty")} />}>
        {(all) => (
          <Rows>
            {all.map((machine) => (
              <li key={machine.id}>
                <MachineRow machine={machine} more={foundOn(machine).map(agentLabel).join(" · ")} />
              </li>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
