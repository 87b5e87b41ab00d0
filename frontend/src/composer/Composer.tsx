import { AtSign, SendHorizontal } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { useMembers } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group, Member } from "@/api/types";
import { useIdentity } from "@/chats/identity";
import { IconButton } from "@/ui/Button";
import { Note } from "@/ui/Note";
import { COMPOSER_ID, changeDraft, clearDraft, useDraft, useRefusals } from "./drafts";
import { mentionAt, suggest } from "./mention";
import { send } from "./outbox";
import { optionId, PICKER_ID, Picker } from "./Picker";

export function Composer({ group }: { group: Group }) {
  const { t } = useTranslation();
  const me = useMe();
  const { name, kind } = useIdentity(group);
  const draft = useDraft(group.id);
  const { text } = draft;
  const refusal = useRefusals((all) => all[group.id]);
  const others = useMembers(group.id).data?.filter(({ id }) => id !== me.id) ?? [];
  const field = useRef<HTMLTextAreaElement>(null);
  // Undefined while the picker is dismissed, which lasts until the next edit.
  const [caret, setCaret] = useState<number>();
  const [choice, setChoice] = useState(0);

  const mention = caret === undefined ? undefined : mentionAt(text, caret);
  const options = mention ? suggest(others, mention.query) : [];
  const active = options[choice] ?? options[0];

  useEffect(() => {
    // On a phone the focus would bring up the keyboard over the chat.
    if (matchMedia("(pointer: fine)").matches) field.current?.focus();
    field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
  }, []);

  function edit(value: string, at: number) {
    changeDraft(group.id, { text: value });
    setCaret(at);
    setChoice(0);
  }

  function replace(from: number, to: number, insert: string) {
    const at = from + insert.length;
    flushSync(() => edit(text.slice(0, from) + insert + text.slice(to), at));
    field.current?.focus();
    field.current?.setSelectionRange(at, at);
  }

  function pick(member: Member) {
    if (mention && caret !== undefined) replace(mention.start, caret, `@${member.name} `);
    setCaret(undefined);
  }

  function startMention() {
    const { selectionStart = 0, selectionEnd = 0 } = field.current ?? {};
    replace(selectionStart, selectionEnd, /\w/.test(text.charAt(selectionStart - 1)) ? " @" : "@");
  }

  function submit() {
    if (!text.trim()) return;
    clearDraft(group.id);
    send(group.id, draft);
    field.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    // Safari ends the composition before the Enter that picks a candidate, which then differs only by its keyCode.
    if (event.nativeEvent.isComposing || event.keyCode === 229 || event.shiftKey) return;
    const move = (by: number) => () => setChoice((choice + by + options.length) % options.length);
    const keys: Record<string, () => void> = active
      ? {
          ArrowDown: move(1),
          ArrowUp: move(-1),
          Enter: () => pick(active),
          Tab: () => pick(active),
          Escape: () => setCaret(undefined),
        }
      : { Enter: submit };
    if (!(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]?.();
  }

  return (
    <div className="shrink-0 px-3 pt-1 pb-3 md:px-5 md:pb-4">
      {refusal && (
        <Note tone="bad" role="alert" className="mb-2">
          {refusal}
        </Note>
      )}
      <div className="relative rounded-xl border border-edge bg-raised shadow-xs focus-within:border-link focus-within:ring-3 focus-within:ring-tint">
        {active && <Picker group={group.id} options={options} active={active} onPick={pick} />}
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
            aria-autocomplete="list"
            aria-controls={active && PICKER_ID}
            aria-activedescendant={active && optionId(active)}
            placeholder={t("composer.placeholder", { name })}
            enterKeyHint="send"
            onChange={({ target }) => edit(target.value, target.selectionStart)}
            onSelect={({ currentTarget }) => setCaret((at) => (at === undefined ? at : currentTarget.selectionStart))}
            onBlur={() => setCaret(undefined)}
            onKeyDown={onKeyDown}
            className="absolute inset-0 size-full resize-none px-3.5 pt-3 pb-1 outline-none"
          />
        </div>
        <div className="flex items-center gap-2 p-1.5 pl-2">
          <IconButton
            small
            icon={AtSign}
            label={t("composer.mention")}
            onMouseDown={(event) => event.preventDefault()}
            onClick={startMention}
          />
          <p className="min-w-0 flex-1 truncate text-muted text-xs">{kind !== "user" && t(`composer.hint.${kind}`)}</p>
          <p className="text-muted text-xs pointer-coarse:hidden @max-xl:hidden">{t("composer.newLine")}</p>
          <IconButton
            small
            look={text.trim() ? "primary" : "ghost"}
            icon={SendHorizontal}
            label={t("composer.send")}
            disabled={!text.trim()}
            onClick={submit}
            className="w-9"
          />
        </div>
      </div>
    </div>
  );
}
