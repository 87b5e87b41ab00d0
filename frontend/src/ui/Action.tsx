import { useMutation } from "@tanstack/react-query";
import { Button, type ButtonProps } from "./Button";
import { toast } from "./Toasts";

/** A call made outside a form. Its failure shows as a toast. */
export function useAction() {
  return useMutation({
    mutationFn: (act: () => Promise<unknown>) => act(),
    onError: (error) => toast(error.sentence, "bad"),
  });
}

export function ActionButton({ act, ...props }: ButtonProps & { act: () => Promise<unknown> }) {
  const action = useAction();
  return <Button busy={action.isPending} onClick={() => action.mutate(act)} {...props} />;
}
