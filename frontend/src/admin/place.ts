import i18next from "i18next";
import type { Schemas } from "@/api/types";

export const placeName = ({ kind, name }: Schemas["Place"]) => (kind === "direct" ? i18next.t("admin.direct") : name);
