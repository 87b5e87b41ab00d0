import clsx from "clsx";
import { AtSign, SendHorizontal } from "lucide-react";
import { type ClipboardEvent, type KeyboardEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { useMembers } from "@/api/queries";
import type { Group } from "@/api/types";
import { AttachButtons, Tray } from "@/attachments/Tray";
import { attach, useUploads } from "@/attachments/uploads";
import { useIdentity } from "@/chats/identity";
import { IconButton } from "@/ui/Button";
import { Note } from "@/ui/Note";
import { handleKey, isImeKey } from "@/ui/Option";
import { AppendBar, BAR_ID, cancelBar, QuoteBar } from "./Bars";
import { COMPOSER_ID, changeDraft, clearDraft, explain, useDraft, useRefusals } from "./drafts";
import { wholeMentionAt } from "./mention";
import { send } from "./outbox";
import { optionId, PICKER_ID, Picker } from "./Picker";
import { useAddressed } from "./useAddressed";
import { useEarlyStart } from "./useEarlyStart";
import { type Suggestion, useSuggestions } from "./useSuggestions";

export function Composer({ group }: { group: Group }) {
  const { t } = useTranslation();
  const { name, kind } = useIdentity(group);
  const draft = useDraft(group.id);
  const { text, quote, append, files } = draft;
  const uploads = useUploads(group.id);
  const refusal = useRefusals((all) => all[group.id]);
  const names = useMembers(group.id).data?.map((member) => member.name) ?? [];
  const field = useRef<HTMLTextAreaElement>(null);
  // Undefined while the picker is dismissed, which lasts until the next edit.
  const [caret, setCaret] = useState<number>();
  const [choice, setChoice] = useState(0);
  // Whether Enter was pressed while files were still on their way.
  const [early, setEarly] = useState(false);
  if (early && !uploads.length) setEarly(false);

  const addressed = useAddressed(group, draft);
  useEarlyStart(addressed);
  const options = useSuggestions(group, draft, addressed, caret);
  const index = choice < options.length ? choice : 0;
  const active = options[index];
  const reachesBot = !!append || quote?.author.kind === "bot";
  const ready = !uploads.length && !!(text.trim() || files?.length);

  useEffect(() => {
    // On a phone the focus would bring up the keyboard over the chat.
    if (matchMedia("(pointer: fine)").matches) field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);

  function edit(value: string, at: number) {
    changeDraft(group.id, { text: value });
    explain(group.id);
    setCaret(at);
    setChoice(0);
  }

  function replace(from: number, to: number, insert: string) {
    const at = from + insert.length;
    flushSync(() => edit(text.slice(0, from) + insert + text.slice(to), at));
    field.current?.focus();
    field.current?.setSelectionRange(at, at);
  }

  function pick({ start, insert }: Suggestion) {
    if (caret !== undefined) replace(start, caret, insert);
    setCaret(undefined);
  }

  function startMention() {
    const { selectionStart = 0, selectionEnd = 0 } = field.current ?? {};
    replace(selectionStart, selectionEnd, /\w/.test(text.charAt(selectionStart - 1)) ? " @" : "@");
  }

  function submit() {
    setEarly(uploads.length > 0);
    if (!ready) return;
    clearDraft(group.id);
    send(group.id, draft);
    field.current?.focus();
  }

  function selectMention(event: KeyboardEvent<HTMLTextAreaElement>) {
    const { selectionStart, selectionEnd } = event.currentTarget;
    if (selectionStart < selectionEnd || event.ctrlKey || event.metaKey || event.altKey) return;
    const start = wholeMentionAt(text, selectionEnd, names);
    if (start === undefined) return;
    event.preventDefault();
    event.currentTarget.setSelectionRange(start, selectionEnd);
    setCaret(undefined);
  }

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (event.key === "Backspace" && !isImeKey(event.nativeEvent)) selectMention(event);
    if (!active) return handleKey(event, { Enter: submit, Escape: () => cancelBar(group.id) });
    const move = (by: number) => () => setChoice((index + by + options.length) % options.length);
    // A command that is typed in full needs no second Enter.
    const complete = !active.member && `${text.slice(active.start, caret)} ` === active.insert;
    handleKey(event, {
      ArrowDown: move(1),
      ArrowUp: move(-1),
      Enter: complete ? submit : () => pick(active),
      Tab: () => pick(active),
      Escape: () => setCaret(undefined),
    });
  }

  function onPaste(event: ClipboardEvent) {
    const { files: pasted, types } = event.clipboardData;
    // Office programs copy a picture of the selection along with its text, and the text is what was meant.
    if (!pasted.length || (types.includes("text/html") && types.includes("text/plain"))) return;
    event.preventDefault();
    void attach(group.id, [...pasted]);
  }

  return (
    <div className="shrink-0 px-3 pt-1 pb-2 md:px-5">
      {refusal && (
        <Note tone="bad" role="alert" className="mb-2">
          {refusal}
        </Note>
      )}
      {early && (
        <Note tone="warn" role="status" className="mb-2">
          {t(uploads.some(({ problem }) => problem) ? "files.mend" : "files.wait")}
        </Note>
      )}
      <div className="relative rounded-xl border border-edge bg-raised shadow-xs focus-within:border-link focus-within:ring-3 focus-within:ring-tint">
        {active && <Picker options={options} active={index} onPick={pick} />}
        {append ? (
          <AppendBar group={group.id} name={append.name} />
        ) : (
          quote && <QuoteBar group={group.id} quote={quote} />
        )}
        <Tray group={group.id} />
        <div className="relative max-md:text-lg">
          {/* An unseen copy sets the height. Measuring the field instead would jog the timeline at each key. */}
          <div
            data-text={`${text} `}
            className="invisible max-h-[35dvh] overflow-hidden whitespace-pre-wrap break-words px-3.5 pt-3 pb-1 before:content-[attr(data-text)]"
          />
          <textarea
            ref={field}
            id={COMPOSER_ID}
            value={text}
            aria-label={t("composer.label")}
            aria-describedby={(append || quote) && BAR_ID}
            aria-autocomplete="list"
            aria-controls={active && PICKER_ID}
            aria-activedescendant={active && optionId(index)}
            placeholder={t("composer.placeholder", { name })}
            enterKeyHint="send"
            onChange={({ target }) => edit(target.value, target.selectionStart)}
            onSelect={({ currentTarget }) => setCaret((at) => (at === undefined ? at : currentTarget.selectionStart))}
            onBlur={() => setCaret(undefined)}
            onKeyDown={onKeyDown}
            onPaste={onPaste}
            className="absolute inset-0 size-full resize-none px-3.5 pt-3 pb-1 outline-none"
          />
        </div>
        <div className="flex items-center gap-1 p-1.5 pl-2">
          <IconButton
            small
            icon={AtSign}
            label={t("composer.mention")}
            onMouseDown={(event) => event.preventDefault()}
            onClick={startMention}
          />
          <AttachButtons group={group.id} />
          <span className="flex-1" />
          <p className="mr-1 text-muted text-xs pointer-coarse:hidden @max-md:hidden">{t("composer.newLine")}</p>
          <IconButton
            small
            look={ready ? "primary" : "ghost"}
            icon={SendHorizontal}
            label={t("composer.send")}
            disabled={!ready}
            onClick={submit}
            className="w-9"
          />
        </div>
      </div>
      <p className={clsx("mt-1.5 px-1 text-muted text-xs", reachesBot && "invisible")}>
        {kind !== "user" && t(`composer.hint.${kind}`)}
      </p>
    </div>
  );
}
