import clsx from "clsx";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { type ContextMenu, DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { IconButton } from "./Button";

export function Menu({ label, icon = Ellipsis, children }: { label: string; icon?: LucideIcon; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <IconButton icon={icon} label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content align="end" sideOffset={4} collisionPadding={8} className="popup min-w-44 p-1">
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface ItemProps {
  as?: typeof ContextMenu.Item;
  icon: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ as: Item = DropdownMenu.Item, icon: Icon, danger, onSelect, children }: ItemProps) {
  return (
    <Item
      onSelect={onSelect}
      className={clsx(
        "flex h-9 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 outline-none data-highlighted:bg-tint",
        danger && "text-bad",
      )}
    >
      <Icon className={clsx(!danger && "text-muted")} />
      {children}
    </Item>
  );
}
