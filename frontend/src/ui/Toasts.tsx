import { CircleAlert, CircleCheck } from "lucide-react";
import { create } from "zustand";

const useToast = create<{ text?: string; tone?: "good" | "bad" }>(() => ({}));
let timer: ReturnType<typeof setTimeout> | undefined;

export function toast(text: string, tone: "good" | "bad" = "good"): void {
  useToast.setState({ text, tone });
  clearTimeout(timer);
  timer = setTimeout(() => useToast.setState({ text: undefined }), tone === "bad" ? 8000 : 3000);
}

export function Toasts() {
  const { text, tone } = useToast();
  return (
    <div aria-live="polite" className="pointer-events-none fixed inset-x-4 top-4 z-60 flex justify-center">
      {text && (
        <p className="popup flex max-w-lg gap-2 px-4 py-2.5">
          {tone === "bad" ? (
            <CircleAlert className="mt-0.75 text-bad" />
          ) : (
            <CircleCheck className="mt-0.75 text-good" />
          )}
          {text}
        </p>
      )}
    </div>
  );
}
