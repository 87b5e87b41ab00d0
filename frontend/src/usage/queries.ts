import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";
import type { UsageSummary } from "@/api/types";
import { OWN_ZONE } from "@/lib/time";

/** As the API writes a day, which is also how Swedish does. */
export function daysAgo(days: number, timeZone = OWN_ZONE): string {
  const today = new Date().toLocaleDateString("sv", { timeZone });
  return new Date(Date.parse(today) - days * 86_400_000).toISOString().slice(0, 10);
}

export const useUsage = (query: URLSearchParams) =>
  useQuery({
    queryKey: ["usage", String(query)],
    queryFn: () => api.get<UsageSummary>(`/usage?${query}`),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
