import { useMutation } from "@tanstack/react-query";
import { Button, type ButtonProps } from "./Button";
import { toast } from "./Toasts";

/** A call made outside a form. Its failure shows as a toast. Calls with the same `queue` go one by one. */
export function useAction(queue?: string) {
  return useMutation({
    scope: queue ? { id: queue } : undefined,
    mutationFn: (act: () => Promise<unknown>) => act(),
    onError: (error) => toast(error.sentence, "bad"),
  });
}

export function ActionButton({ act, ...props }: ButtonProps & { act: () => Promise<unknown> }) {
  const action = useAction();
  // By the second half of a double click, another request may have put its button in this place.
  return <Button busy={action.isPending} onClick={({ detail }) => detail < 2 && action.mutate(act)} {...props} />;
}
