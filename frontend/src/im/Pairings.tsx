import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { ActionButton } from "@/ui/Action";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { usePairings } from "./queries";

export function Pairings() {
  const { t } = useTranslation();
  const pairings = usePairings().data;
  const settle = (code: string, how: string) => () =>
    api.post(`/pairings/${code}/${how}`).finally(() => refresh("im", "pairings"));
  if (!pairings?.length) return null;
  return (
    <Section title={t("pairings.title")} text={t("pairings.text")}>
      <Rows>
        {pairings.map(({ id, name, code, connection_name }) => (
          <Row key={id} title={name} tags={<Tag tone="busy">{code}</Tag>} text={connection_name}>
            <ActionButton small act={settle(code, "reject")}>
              {t("pairings.reject")}
            </ActionButton>
            <ActionButton small look="primary" act={settle(code, "approve")}>
              {t("pairings.approve")}
            </ActionButton>
          </Row>
        ))}
      </Rows>
    </Section>
  );
}
