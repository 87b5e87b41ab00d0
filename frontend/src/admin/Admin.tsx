import clsx from "clsx";
import { Activity, Bot, HardDrive, Laptop, ScrollText, SlidersHorizontal, Users } from "lucide-react";
import { useTranslation } from "react-i18next";
import { Link, Redirect } from "wouter";
import { AllMachines } from "@/machines/Machines";
import { Page } from "@/ui/Page";
import { AllBots } from "./AllBots";
import { AllRuns } from "./AllRuns";
import { Audit } from "./Audit";
import { Invitations } from "./Invitations";
import { Parameters } from "./Parameters";
import { People } from "./People";
import { Storage } from "./Storage";

/** Each is at /admin/NAME, and its title is admin.pages.NAME. A `screen` brings its own heading. */
const PAGES = [
  {
    name: "people",
    icon: Users,
    sections: (
      <>
        <Invitations />
        <People />
      </>
    ),
  },
  { name: "bots", icon: Bot, sections: <AllBots /> },
  { name: "machines", icon: Laptop, sections: <AllMachines /> },
  { name: "runs", icon: Activity, sections: <AllRuns /> },
  { name: "storage", icon: HardDrive, sections: <Storage /> },
  { name: "parameters", icon: SlidersHorizontal, sections: <Parameters /> },
  { name: "audit", icon: ScrollText, screen: <Audit /> },
] as const;

export function Admin({ page = "people" }: { page?: string }) {
  const { t } = useTranslation();
  const chosen = PAGES.find(({ name }) => name === page);
  if (!chosen) return <Redirect to="/admin" replace />;
  return (
    <div className="flex min-h-0 min-w-0 flex-1 max-md:flex-col">
      <nav
        aria-label={t("shell.admin")}
        className="flex shrink-0 gap-0.5 bg-side p-2 max-md:flex-wrap max-md:border-b md:w-48 md:flex-col md:overflow-y-auto md:border-r md:pt-0"
      >
        <p className="flex h-14 shrink-0 items-center px-2.5 font-semibold text-lg max-md:hidden">{t("shell.admin")}</p>
        {PAGES.map(({ name, icon: Icon }) => (
          <Link
            key={name}
            to={`/admin/${name}`}
            aria-current={name === page ? "page" : undefined}
            className={clsx(
              "flex h-9 shrink-0 items-center gap-2 whitespace-nowrap rounded-lg px-2.5 -outline-offset-2",
              name === page ? "bg-tint font-medium text-link" : "text-muted hover:bg-hover hover:text-ink",
            )}
          >
            <Icon className="max-md:hidden" />
            {t(`admin.pages.${name}`)}
          </Link>
        ))}
      </nav>
      {"screen" in chosen ? (
        chosen.screen
      ) : (
        <Page key={page} title={t(`admin.pages.${chosen.name}`)}>
          {chosen.sections}
        </Page>
      )}
    </div>
  );
}
