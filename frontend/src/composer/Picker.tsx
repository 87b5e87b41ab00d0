import { useTranslation } from "react-i18next";
import { useSeats } from "@/api/queries";
import type { Member } from "@/api/types";
import { Avatar } from "@/ui/Avatar";
import { Tag } from "@/ui/Note";

export const PICKER_ID = "mention-picker";
export const optionId = (member: Member) => `${PICKER_ID}-${member.id}`;

interface PickerProps {
  group: string;
  options: Member[];
  active: Member;
  onPick: (member: Member) => void;
}

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });

/** The focus stays in the composer, which handles the keys. */
export function Picker({ group, options, active, onPick }: PickerProps) {
  const { t } = useTranslation();
  const seats = useSeats(group).data;
  return (
    <div className="popup absolute bottom-full left-0 mb-2 w-80 max-w-full">
      <div id={PICKER_ID} role="listbox" aria-label={t("composer.mention")} className="max-h-60 overflow-y-auto p-1">
        {options.map((member) => (
          <button
            key={member.id}
            id={optionId(member)}
            ref={member === active ? reveal : undefined}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={member === active}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => onPick(member)}
            className="flex h-9 w-full items-center gap-2 rounded-lg px-2 hover:bg-hover aria-selected:bg-tint"
          >
            <Avatar
              name={member.name}
              kind={member.kind}
              emoji={seats?.find(({ bot }) => bot === member.id)?.avatar}
              size="small"
            />
            <span className="truncate">{member.name}</span>
            {member.kind === "bot" && <Tag>Bot</Tag>}
          </button>
        ))}
      </div>
      <p className="border-t px-3 py-1.5 text-muted text-xs pointer-coarse:hidden">{t("composer.pickerKeys")}</p>
    </div>
  );
}
