import type { Machine, User } from "@/api/types";

/** Whether they may put a bot of theirs on it. */
export const mayUse = (machine: Machine, me: User) =>
  machine.kind === "hosted" ? me.is_admin || me.can_host : machine.owner === me.id;

/** Whether they may install agents and keys. Not even an admin does that on someone else's computer. */
export const mayEquip = (machine: Machine, me: User) =>
  machine.kind === "hosted" ? me.is_admin : machine.owner === me.id;
