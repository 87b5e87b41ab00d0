import { stored } from "./stored";

interface Preferences {
  theme: "system" | "light" | "dark";
  /** Used until someone signs in. */
  language: "en" | "zh";
  workbenchWidth: number;
  lastChat: string;
  notifications: boolean;
}

const defaults: Preferences = {
  theme: "system",
  language: navigator.language.startsWith("zh") ? "zh" : "en",
  workbenchWidth: 440,
  lastChat: "",
  notifications: false,
};

const chosen = stored<unknown>("preference");

export function getPreference<Name extends keyof Preferences>(name: Name): Preferences[Name] {
  return (chosen.all()[name] as Preferences[Name] | undefined) ?? defaults[name];
}

export function usePreference<Name extends keyof Preferences>(name: Name): Preferences[Name] {
  return chosen.use(() => getPreference(name));
}

export function setPreference<Name extends keyof Preferences>(name: Name, value: Preferences[Name]): void {
  chosen.set(name, value);
}
