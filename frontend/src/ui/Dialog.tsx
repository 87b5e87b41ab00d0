import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { create } from "zustand";
import { IconButton } from "./Button";
import { Form } from "./Form";
import { focusPopup, useReturnFocus } from "./focus";
import { isImeKey } from "./Option";

/** Open dialogs, the front one last. They live apart from their openers, which a virtual list may unmount. */
const useDialogs = create<{ stack: { id: number; content: ReactNode }[] }>(() => ({ stack: [] }));
let opened = 0;

export function openDialog(content: ReactNode): void {
  useDialogs.setState(({ stack }) => ({ stack: [...stack, { id: ++opened, content }] }));
}

export function closeDialog(): void {
  useDialogs.setState(({ stack }) => ({ stack: stack.slice(0, -1) }));
}

export function closeAllDialogs(): void {
  useDialogs.setState({ stack: [] });
}

export function Dialogs() {
  return useDialogs().stack.map(({ id, content }) => (
    <div key={id} hidden>
      {content}
    </div>
  ));
}

interface DialogProps {
  title: string;
  description?: string;
  wide?: boolean;
  /** It is read first, so its first control does not take the focus. */
  toRead?: boolean;
  children: ReactNode;
}

export function Dialog({ title, description, wide, toRead, children }: DialogProps) {
  const { t } = useTranslation();
  const returnFocus = useReturnFocus();
  return (
    <Radix.Root open onOpenChange={closeDialog}>
      <Radix.Portal>
        {/* Not Radix.Overlay, whose scroll lock adds a style that the policy forbids. The body never scrolls. */}
        <div className="pointer-events-auto fixed inset-0 z-40 grid grid-cols-1 items-end justify-items-center overflow-y-auto overscroll-contain bg-scrim pt-8 md:items-center md:p-8">
          <Radix.Content
            {...(description ? {} : { "aria-describedby": undefined })}
            className={clsx(
              "popup relative w-full rounded-2xl p-5 max-md:rounded-b-none md:p-6",
              wide ? "md:max-w-xl" : "md:max-w-md",
            )}
            // A stray click must not throw away a half-filled form.
            onInteractOutside={(event) => event.preventDefault()}
            onEscapeKeyDown={(event) => isImeKey(event) && event.preventDefault()}
            onOpenAutoFocus={toRead ? focusPopup : undefined}
            onCloseAutoFocus={returnFocus}
          >
            <Radix.Title className="wrap-anywhere pr-8 font-semibold text-lg">{title}</Radix.Title>
            {description && <Radix.Description className="mt-1 text-muted text-sm">{description}</Radix.Description>}
            <div className="mt-5 flex flex-col gap-5">{children}</div>
            <IconButton
              icon={X}
              label={t("common.close")}
              onClick={closeDialog}
              className="absolute top-2.5 right-2.5 md:top-4 md:right-4"
            />
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A form that closes its dialog once it has been accepted. */
export function DialogForm({ submit, ...props }: Parameters<typeof Form>[0]) {
  const [id] = useState(() => useDialogs.getState().stack.at(-1)?.id);
  // By id, since the dialog may have been closed, or another opened, while the call was on its way.
  const close = () => useDialogs.setState(({ stack }) => ({ stack: stack.filter((dialog) => dialog.id !== id) }));
  return <Form submit={(values, form) => submit(values, form).then(close)} onCancel={close} {...props} />;
}

/** Asks before something that cannot be undone. */
export function confirm(title: string, description: string, action: string, act: () => Promise<unknown>): void {
  openDialog(
    <Dialog title={title} description={description}>
      <DialogForm submit={act} action={action} look="danger" />
    </Dialog>,
  );
}
