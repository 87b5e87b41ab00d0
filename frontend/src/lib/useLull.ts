import { startTransition, useEffect, useState } from "react";

const LULL_MS = 150;
const waiting = new Set<() => void>();
let timer: ReturnType<typeof setTimeout> | undefined;

function wakeAll(): void {
  startTransition(() => {
    for (const wake of waiting) wake();
  });
  waiting.clear();
}

/** False until its users stop being mounted, as when a virtual list comes to rest, or until `hurry` is called. */
export function useLull(): [come: boolean, hurry: () => void] {
  const [come, setCome] = useState(false);
  useEffect(() => {
    const wake = () => setCome(true);
    waiting.add(wake);
    clearTimeout(timer);
    timer = setTimeout(wakeAll, LULL_MS);
    return () => void waiting.delete(wake);
  }, []);
  return [come, () => setCome(true)];
}
