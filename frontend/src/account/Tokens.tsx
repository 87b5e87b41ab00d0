import { KeyRound, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { useList } from "@/api/queries";
import type { Token } from "@/api/types";
import { TokenDialog, TokenLimits } from "@/doors/TokenDialog";
import { fullTime } from "@/lib/time";
import { Button } from "@/ui/Button";
import { confirm, openDialog } from "@/ui/Dialog";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";

export function Tokens() {
  const { t } = useTranslation();
  const tokens = useList<Token>("tokens");
  const revoke = (id: string) => () => api.delete(`/tokens/${id}`).then(() => refresh("tokens"));
  return (
    <Section
      title={t("tokens.title")}
      text={t("tokens.text")}
      action={
        <Button icon={Plus} onClick={() => openDialog(<TokenDialog />)}>
          {t("tokens.new")}
        </Button>
      }
    >
      <Loaded query={tokens} empty={<Empty icon={KeyRound} title={t("tokens.empty")} />}>
        {(data) => (
          <Rows>
            {data.map(({ id, name, created_at, last_used_at, ...limits }) => (
              <Row
                key={id}
                title={name || t("tokens.unnamed")}
                tags={<TokenLimits token={limits} />}
                text={`${t("tokens.made", { at: fullTime(created_at) })} · ${last_used_at ? t("tokens.used", { at: fullTime(last_used_at) }) : t("tokens.unused")}`}
              >
                <Button
                  small
                  onClick={() =>
                    confirm(t("tokens.revokeTitle"), t("tokens.revokeText"), t("common.revoke"), revoke(id))
                  }
                >
                  {t("common.revoke")}
                </Button>
              </Row>
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
