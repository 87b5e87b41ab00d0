import { create } from "zustand";

/** Values that outlast a reload and are shared between tabs. Each has its own key, so tabs never overwrite another. */
export function stored<T>(name: string) {
  const prefix = `gonggong:${name}:`;
  const read = (): Record<string, T> =>
    Object.fromEntries(
      Object.entries(localStorage)
        .filter(([key]) => key.startsWith(prefix))
        .map(([key, value]) => [key.slice(prefix.length), JSON.parse(value)]),
    );
  const use = create(read);

  function remember(key: string, value: T | undefined): void {
    const { [key]: _, ...others } = use.getState();
    use.setState(value === undefined ? others : { ...others, [key]: value }, true);
  }

  function set(key: string, value: T | undefined): void {
    remember(key, value);
    try {
      if (value === undefined) localStorage.removeItem(prefix + key);
      else localStorage.setItem(prefix + key, JSON.stringify(value));
    } catch {
      // Storage is full. The value still lasts as long as the page.
    }
  }

  window.addEventListener("storage", ({ key, newValue }) => {
    if (key?.startsWith(prefix)) remember(key.slice(prefix.length), newValue ? JSON.parse(newValue) : undefined);
  });
  return { use, set, all: use.getState };
}
