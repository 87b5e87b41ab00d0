import { useQuery } from "@tanstack/react-query";
import i18next from "i18next";
import { RotateCcw } from "lucide-react";
import { useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { ParameterDefinition } from "@/api/types";
import { useAction } from "@/ui/Action";
import { Button, IconButton } from "@/ui/Button";
import { confirm, Dialog } from "@/ui/Dialog";
import { Rows, Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";

const TOPICS = ["messages", "runs", "waiting", "retention"] as const;

function useParameters(group?: string) {
  const queryFn = () =>
    Promise.all([
      api.all<ParameterDefinition>("/parameters/definitions"),
      api.get<Record<string, number>>("/parameters"),
      group ? api.get<Record<string, number | null>>(`/groups/${group}/parameters`) : undefined,
    ]);
  return useQuery({ queryKey: ["parameters", "page", group, i18next.language], queryFn });
}

interface ParameterProps {
  definition: ParameterDefinition;
  route: string;
  /** Null where a group follows the system. */
  value: number | null;
  /** What a group would follow. */
  inherited?: number;
}

function Parameter({ definition, route, value, inherited }: ParameterProps) {
  const { t } = useTranslation();
  const id = useId();
  const action = useAction();
  const [typed, setTyped] = useState<string>();
  const { name, label, meaning, topic, minimum, maximum } = definition;
  const standard = inherited === undefined ? definition.default : null;
  const stored = `${value ?? ""}`;

  function save(to: number | null) {
    async function act() {
      await api.patch(route, { [name]: to });
      await refresh("parameters");
      setTyped(undefined);
      toast(t("common.saved"));
    }
    const deletesMore = topic === "retention" && name.endsWith("_days") && to && (!value || to < value);
    if (deletesMore) confirm(label, t("parameters.deletes", { n: to }), t("parameters.delete"), act);
    else action.mutate(act);
  }

  return (
    <li>
      <form
        className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3"
        onSubmit={(event) => {
          event.preventDefault();
          if (typed !== undefined) save(typed ? Number(typed) : null);
        }}
      >
        <div className="min-w-0 flex-1 basis-60">
          <label htmlFor={id} className="font-medium">
            {label}
          </label>
          <div id={`${id}-note`} className="text-muted">
            <p className="text-sm">{meaning}</p>
            <p className="mt-0.5 text-xs">
              {inherited === undefined
                ? t("parameters.limits", { minimum, maximum, default: definition.default })
                : t("parameters.groupLimits", { minimum, maximum, inherited })}
            </p>
          </div>
        </div>
        <div className="flex w-44 items-center gap-1.5">
          <input
            id={id}
            aria-describedby={`${id}-note`}
            type="number"
            min={minimum}
            max={maximum}
            required={inherited === undefined}
            placeholder={inherited?.toString()}
            value={typed ?? stored}
            onChange={({ target }) => setTyped(target.value)}
            className="control w-28 shrink-0 tabular-nums"
          />
          {typed !== undefined && typed !== stored ? (
            <Button small type="submit" look="primary" aria-disabled={action.isPending}>
              {t("common.save")}
            </Button>
          ) : (
            value !== standard && (
              <IconButton icon={RotateCcw} label={t("parameters.reset", { label })} onClick={() => save(standard)} />
            )
          )}
        </div>
      </form>
    </li>
  );
}

export function Parameters() {
  const { t } = useTranslation();
  return (
    <Loaded query={useParameters()}>
      {([definitions, values]) =>
        TOPICS.map((topic) => (
          <Section key={topic} title={t(`parameters.topics.${topic}`)} text={t(`parameters.about.${topic}`)}>
            <Rows>
              {definitions
                .filter((one) => one.topic === topic)
                .map((one) => (
                  <Parameter key={one.name} definition={one} route="/parameters" value={values[one.name] ?? null} />
                ))}
            </Rows>
          </Section>
        ))
      }
    </Loaded>
  );
}

export function GroupParameters({ group }: { group: string }) {
  const { t } = useTranslation();
  return (
    <Dialog wide title={t("parameters.ofGroup")} description={t("parameters.ofGroupText")}>
      <div className="rounded-lg border">
        <Loaded query={useParameters(group)}>
          {([definitions, values, overrides]) => (
            <Rows>
              {definitions
                .filter((one) => one.per_group)
                .map((one) => (
                  <Parameter
                    key={one.name}
                    definition={one}
                    route={`/groups/${group}/parameters`}
                    value={overrides?.[one.name] ?? null}
                    inherited={values[one.name]}
                  />
                ))}
            </Rows>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
