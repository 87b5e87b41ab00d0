import { useTranslation } from "react-i18next";
import type { Platform } from "./platforms";

/** Where a message was written, unless that was here. */
export function Origin({ platform }: { platform?: string }) {
  const { t } = useTranslation();
  if (!platform) return null;
  const name = t(`im.${platform as Platform}`);
  return <span className="shrink-0 whitespace-nowrap text-muted text-xs">{t("im.origin", { name })}</span>;
}
