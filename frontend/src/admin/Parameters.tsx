import { useQuery } from "@tanstack/react-query";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { ParameterDefinition } from "@/api/types";
import { Form, Input, type Values } from "@/ui/Form";
import { Section } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/Toasts";

const fetchParameters = () =>
  Promise.all([
    api.all<ParameterDefinition>("/parameters/definitions"),
    api.get<Record<string, number>>("/parameters"),
  ]);

export function Parameters() {
  const { t } = useTranslation();
  const parameters = useQuery({ queryKey: ["parameters"], queryFn: fetchParameters });

  async function save(values: Values) {
    await api.patch(
      "/parameters",
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, Number(value)])),
    );
    await refresh("parameters");
    toast(t("common.saved"));
  }

  return (
    <Section title={t("parameters.title")}>
      <Loaded query={parameters}>
        {([definitions, current]) => (
          <div className="p-4">
            <Form look="plain" action={t("common.save")} submit={save}>
              <div className="grid gap-x-4 gap-y-5 sm:grid-cols-2">
                {definitions.map(({ name, label, meaning, ...limits }) => (
                  <Input
                    key={name}
                    name={name}
                    label={label}
                    hint={`${meaning} ${t("parameters.limits", limits)}`}
                    type="number"
                    min={limits.minimum}
                    max={limits.maximum}
                    defaultValue={current[name]}
                    required
                  />
                ))}
              </div>
            </Form>
          </div>
        )}
      </Loaded>
    </Section>
  );
}
