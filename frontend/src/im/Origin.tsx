import { useTranslation } from "react-i18next";
import { isDoor } from "@/doors/sources";
import type { Platform } from "./platforms";

/** Where a message was written, unless that was here. */
export function Origin({ platform }: { platform?: string }) {
  const { t } = useTranslation();
  if (!platform) return null;
  const via = isDoor(platform) ? t(`doors.via.${platform}`) : t("im.origin", { name: t(`im.${platform as Platform}`) });
  return <span className="shrink-0 whitespace-nowrap text-muted text-xs">{via}</span>;
}
