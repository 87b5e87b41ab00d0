import type { Message, Run } from "@/api/types";
import type { LiveEvent } from "./events";

/** Sample objects for tests, with only the fields that syncing reads. */
export const run = (fields: Partial<Run> = {}) =>
  ({ id: "r", group: "g", state: "running", reply: "", reply_part: 0, ...fields }) as Run;

export const message = (seq: number, fields: Partial<Message> = {}) =>
  ({ id: `m${seq}`, group: "g", seq, kind: "text", text: "", author: { id: "other" }, ...fields }) as Message;

export const created = (seq: number, fields: Partial<Message> = {}): LiveEvent => ({
  type: "message.created",
  group: "g",
  seq,
  data: message(seq, fields),
});
