import i18next from "i18next";
import type { components } from "@/api/schema";

export type Schemas = components["schemas"];

export const placeName = ({ kind, name }: Schemas["Place"]) => (kind === "direct" ? i18next.t("admin.direct") : name);
