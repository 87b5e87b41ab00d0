import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Connection } from "@/api/types";
import { ActionButton } from "@/ui/Action";
import { CopyButton } from "@/ui/CopyButton";
import { Form, Input, type Values } from "@/ui/Form";
import { Note } from "@/ui/Note";
import { QrCode } from "./parts";

interface ScanProps {
  connection: Connection;
  scan: NonNullable<Connection["scan"]>;
  /** Goes back to the binding that it had. */
  keep: () => Promise<unknown>;
}

export function Scan({ connection, scan, keep }: ScanProps) {
  const { t } = useTranslation();
  const { id, account, reason_text } = connection;
  const platform = t(`im.${connection.platform}`);
  const givePin = ({ pin }: Values) =>
    api.post(`/connections/${id}/pin`, { pin }).then(() => refresh("im", "connections"));
  return (
    <div className="flex items-center gap-5 max-sm:flex-col">
      <QrCode image={scan.qr} label={t("scan.code", { platform })} />
      <div className="flex min-w-0 flex-1 flex-col gap-3 self-stretch sm:justify-center">
        <p>{t(scan.for_guest ? "scan.forGuest" : "scan.forMe", { platform })}</p>
        {account && <p className="wrap-anywhere text-muted text-sm">{t("scan.sameAccount", { account })}</p>}
        <Note role="status" tone={scan.wants_pin ? "warn" : "busy"}>
          {reason_text || t("scan.waiting")}
        </Note>
        {scan.wants_pin && (
          <Form inline action={t("scan.givePin")} submit={givePin}>
            <Input name="pin" label={t("scan.pin")} inputMode="numeric" required autoFocus />
          </Form>
        )}
        <div className="flex flex-wrap gap-2">
          <CopyButton look="plain" text={scan.url} label={t("scan.copy")}>
            {t("scan.copy")}
          </CopyButton>
          {account && (
            <ActionButton small act={keep}>
              {t("scan.keep")}
            </ActionButton>
          )}
        </div>
      </div>
    </div>
  );
}
