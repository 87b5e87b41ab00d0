import { useBots } from "@/api/queries";
import { useMe } from "@/api/session";
import type { Group } from "@/api/types";
import { Avatar } from "@/ui/Avatar";

/** A direct chat goes by the name of its other side. */
export function useIdentity(group: Group): { name: string; kind: "user" | "bot" | "group"; id: string } {
  const me = useMe();
  return group.peers.find(({ id }) => id !== me.id) ?? { id: group.id, name: group.name, kind: "group" };
}

export function ChatAvatar({ group, size }: { group: Group; size: "medium" | "large" }) {
  const { id, name, kind } = useIdentity(group);
  const emoji = useBots().data?.find((bot) => bot.id === id)?.avatar;
  return <Avatar name={name} kind={kind} emoji={emoji} size={size} />;
}
