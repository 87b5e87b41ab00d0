import type { Run } from "@/api/types";
import type { TextPiece } from "./events";

const WAITING_STATES = ["queued", "waiting_machine", "paused"];
const ACTIVE_STATES = [...WAITING_STATES, "running", "waiting_approval", "waiting_answer"];

export const isActive = (run: Run) => ACTIVE_STATES.includes(run.state);
export const isWaiting = (run: Run) => WAITING_STATES.includes(run.state);

/** The first `count` code points, or undefined when there are fewer. */
function prefix(text: string, count: number): string | undefined {
  let end = 0;
  for (let taken = 0; taken < count; taken++) {
    const point = text.codePointAt(end);
    if (point === undefined) return undefined;
    end += point > 0xffff ? 2 : 1;
  }
  return text.slice(0, end);
}

/** Undefined when text is missing before the piece. */
export function applyPiece(run: Run, piece: TextPiece): Run | undefined {
  if (!isActive(run) || piece.part < run.reply_part) return run;
  const samePart = piece.part === run.reply_part;
  const kept = prefix(samePart ? run.reply : "", piece.offset);
  if (kept === undefined) return undefined;
  const reply = kept + piece.text;
  return samePart && run.reply.startsWith(reply) ? run : { ...run, reply, reply_part: piece.part };
}

/** The stored reply lags behind the stream until the run ends, and an ended run never starts again. */
export function mergeRun(known: Run | undefined, stored: Run): Run {
  if (!known || !isActive(stored)) return stored;
  if (!isActive(known)) return known;
  const streamedFurther = (known.reply_part - stored.reply_part || known.reply.length - stored.reply.length) > 0;
  return streamedFurther ? { ...stored, reply: known.reply, reply_part: known.reply_part } : stored;
}
