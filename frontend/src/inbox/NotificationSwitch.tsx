import { Bell, BellOff } from "lucide-react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { setPreference, usePreference } from "@/lib/preferences";
import { Button } from "@/ui/Button";
import { obstacle, permitted } from "./notifications";

export function NotificationSwitch() {
  const { t } = useTranslation();
  const [problem, setProblem] = useState(obstacle);
  const on = usePreference("notifications") && permitted();

  async function turnOn() {
    setPreference("notifications", false);
    await Notification.requestPermission();
    setProblem(obstacle());
    if (!permitted()) return;
    try {
      new Notification(t("notifications.on"));
      setPreference("notifications", true);
    } catch {
      // Chrome on Android gives the permission, but lets only a service worker use it.
      setProblem("unsupported");
    }
  }

  const Icon = on ? Bell : BellOff;
  return (
    <div className="flex items-center gap-2.5 px-1 text-muted text-sm">
      <Icon />
      <p className="flex-1">{t(`notifications.${problem ?? (on ? "on" : "off")}`)}</p>
      {!problem && (
        <Button small onClick={on ? () => setPreference("notifications", false) : turnOn}>
          {t(on ? "notifications.turnOff" : "notifications.turnOn")}
        </Button>
      )}
    </div>
  );
}
