import { Link2 } from "lucide-react";
import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Identity } from "@/api/types";
import { Avatar } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { confirm, openDialog } from "@/ui/Dialog";
import { Tag } from "@/ui/Note";
import { Row, Rows, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { LinkDialog } from "./LinkDialog";
import { useIdentities } from "./queries";

function Account({ identity }: { identity: Identity }) {
  const { t } = useTranslation();
  const { id, name, platform, connection_name } = identity;
  const where = t(`im.${platform}`);
  const unlink = () => api.delete(`/identities/${id}`).then(() => refresh("im"));
  const ask = () => confirm(t("links.unlinkTitle", { name }), t("imAccounts.unlinkText"), t("links.unlink"), unlink);
  return (
    <Row
      lead={<Avatar name={name} />}
      title={name}
      tags={<Tag>{where}</Tag>}
      text={connection_name !== where && connection_name}
    >
      <Button small onClick={ask}>
        {t("links.unlink")}
      </Button>
    </Row>
  );
}

export function Accounts() {
  const { t } = useTranslation();
  const link = (
    <Button icon={Link2} onClick={() => openDialog(<LinkDialog />)}>
      {t("imAccounts.link")}
    </Button>
  );
  return (
    <Section title={t("imAccounts.title")} text={t("imAccounts.text")} action={link}>
      <Loaded query={useIdentities()} empty={<Empty icon={Link2} title={t("imAccounts.none")} />}>
        {(all) => (
          <Rows>
            {all.map((identity) => (
              <Account key={identity.id} identity={identity} />
            ))}
          </Rows>
        )}
      </Loaded>
    </Section>
  );
}
