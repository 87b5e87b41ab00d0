import i18next from "i18next";
import { initReactI18next } from "react-i18next";
import { getPreference } from "@/lib/preferences";
import { en, zh } from "./words";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

i18next.on("languageChanged", (language) => {
  document.documentElement.lang = language === "zh" ? "zh-Hans" : language;
});

void i18next.use(initReactI18next).init({
  lng: getPreference("language"),
  fallbackLng: "en",
  resources: { en: { translation: en }, zh: { translation: zh } },
  // React escapes.
  interpolation: { escapeValue: false },
});
