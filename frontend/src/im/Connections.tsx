import { Cable, Plus } from "lucide-react";
import { useTranslation } from "react-i18next";
import { useMe } from "@/api/session";
import { Button } from "@/ui/Button";
import { openDialog } from "@/ui/Dialog";
import { Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/States";
import { ConnectionCard } from "./ConnectionCard";
import { NewConnection } from "./ConnectionDialogs";
import { useConnections } from "./queries";

export function Connections() {
  const { t } = useTranslation();
  const whose = useMe().is_admin ? "all" : "own";
  const add = (
    <Button icon={Plus} onClick={() => openDialog(<NewConnection />)}>
      {t(`connections.${whose}.add`)}
    </Button>
  );
  return (
    <Section title={t(`connections.${whose}.title`)} text={t(`connections.${whose}.text`)} action={add}>
      <Loaded query={useConnections()} empty={<Empty icon={Cable} title={t(`connections.${whose}.none`)} />}>
        {/* The newest first, since it may be showing a code to scan. */}
        {(all) => [...all].reverse().map((each) => <ConnectionCard key={each.id} connection={each} />)}
      </Loaded>
    </Section>
  );
}
