import clsx from "clsx";
import { useTranslation } from "react-i18next";
import { Avatar } from "@/ui/Avatar";
import { Tag } from "@/ui/Note";
import { Option } from "@/ui/Option";
import type { Suggestion } from "./useSuggestions";

export const PICKER_ID = "picker";
export const optionId = (index: number) => `${PICKER_ID}-${index}`;

interface PickerProps {
  options: Suggestion[];
  active: number;
  onPick: (option: Suggestion) => void;
}

function Label({ name, member, description, bot }: Suggestion) {
  return member ? (
    <>
      <Avatar name={name} kind={member.kind} emoji={member.avatar} size="small" />
      <span className="truncate">{name}</span>
      {member.kind === "bot" && <Tag>Bot</Tag>}
    </>
  ) : (
    <>
      <span className="code min-w-18 max-w-1/2 shrink-0 truncate font-semibold">/{name}</span>
      <span className="flex-1 truncate text-muted text-sm">{description}</span>
      {bot && <Tag>{bot}</Tag>}
    </>
  );
}

export function Picker({ options, active, onPick }: PickerProps) {
  const { t } = useTranslation();
  const people = !!options[0]?.member;
  return (
    <div className={clsx("popup absolute bottom-full left-0 mb-2 max-w-full", people ? "w-80" : "w-136")}>
      <div
        id={PICKER_ID}
        role="listbox"
        tabIndex={0}
        // Dragging its scrollbar must not take the focus from the composer, which would close it.
        onMouseDown={(event) => event.preventDefault()}
        aria-label={t(people ? "composer.mention" : "composer.commands")}
        className="max-h-[min(19rem,35dvh)] overflow-y-auto p-1"
      >
        {options.map((option, index) => (
          <Option
            key={option.name}
            id={optionId(index)}
            active={index === active}
            onClick={() => onPick(option)}
            className="h-9 items-center"
          >
            <Label {...option} />
          </Option>
        ))}
      </div>
      <p className="border-t px-3 py-1.5 text-muted text-xs pointer-coarse:hidden">{t("composer.pickerKeys")}</p>
    </div>
  );
}
