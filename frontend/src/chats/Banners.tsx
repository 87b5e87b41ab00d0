import { useTranslation } from "react-i18next";
import { refresh } from "@/api/cache";
import { useMachines, useSeats } from "@/api/queries";
import type { Seat } from "@/api/types";
import { ActionButton } from "@/ui/Action";
import { Note } from "@/ui/Note";
import { useProblems } from "./problems";

const BANNER = "rounded-none! border-b md:px-5";

function SeatBanners({ seat }: { seat: Seat }) {
  return useProblems(seat).map(({ tone, text, fix, ask }, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: the text changes with a clone's progress, and its button must stay
    <Note key={index} tone={tone} actions={fix} className={BANNER}>
      {text} {ask}
    </Note>
  ));
}

export function Banners({ group }: { group: string }) {
  const { t } = useTranslation();
  const seats = useSeats(group).data ?? [];
  const broken = useMachines().data?.filter(
    ({ id, problem_text }) => problem_text && seats.some(({ machine }) => machine === id),
  );
  return (
    <section aria-label={t("problem.title")} className="max-h-[30%] shrink-0 overflow-y-auto empty:hidden">
      {broken?.map((machine) => (
        <Note
          key={machine.id}
          tone="bad"
          className={BANNER}
          actions={
            <ActionButton small act={() => refresh("machines")}>
              {t("problem.checkAgain")}
            </ActionButton>
          }
        >
          {machine.problem_text}
        </Note>
      ))}
      {seats.map((seat) => (
        <SeatBanners key={seat.bot} seat={seat} />
      ))}
    </section>
  );
}
