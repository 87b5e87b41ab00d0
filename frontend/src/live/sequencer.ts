import type { Heads, LiveEvent } from "./events";

export interface Listener {
  send(frame: object): void;
  /** Gets each stored event once and in order, and passing events as they come. */
  apply(event: LiveEvent): void;
  /** The group's events follow from here, so whatever was loaded of it earlier is stale. */
  anchor(group: string): void;
  drop(group: string): void;
}

/** Turns frames that may repeat or skip events into a stream without gaps. It outlives any one socket. */
export class Sequencer {
  private readonly last = new Map<string, number>();
  /** For each replay that was asked for, the `seq` that it is sure to reach. */
  private readonly awaited = new Map<string, number>();

  constructor(private readonly listener: Listener) {}

  receive(events: LiveEvent[]): void {
    const ahead: Heads = {};
    for (const event of events) {
      if (event.type === "ping") this.listener.send({ type: "pong", n: event.data.n });
      if (event.type === "ready" || event.type === "ping") {
        this.compare(event.data.heads, event.type === "ready");
        Object.assign(ahead, event.data.heads);
      } else if (event.type === "group.joined") this.anchor(event.group, event.data.after);
      else if (event.type === "reset") this.anchor(event.group, event.data.head);
      else if (event.type === "group.left") this.drop(event.group);

      if (typeof event.seq !== "number") this.listener.apply(event);
      else if (!this.advance(event, event.seq)) ahead[event.group] = event.seq;
    }
    this.resume(ahead);
  }

  /** False when events are missing before this one. */
  private advance(event: LiveEvent, seq: number): boolean {
    const last = this.last.get(event.group);
    if (last === undefined || seq <= last) return true;
    if (seq > last + 1) return false;
    this.last.set(event.group, seq);
    this.listener.apply(event);
    return true;
  }

  private compare(heads: Heads, fresh: boolean): void {
    // A replay that has not come by now never will.
    this.awaited.clear();
    for (const group of this.last.keys()) if (!(group in heads)) this.drop(group);
    for (const [group, head] of Object.entries(heads)) {
      const last = this.last.get(group);
      // A new socket that starts behind us has a server restored from a backup.
      if (last === undefined || (fresh && head < last)) this.anchor(group, head);
    }
  }

  private resume(ahead: Heads): void {
    const after: Heads = {};
    for (const [group, head] of Object.entries(ahead)) {
      const last = this.last.get(group);
      if (last === undefined || head <= last || last < (this.awaited.get(group) ?? 0)) continue;
      this.awaited.set(group, head);
      after[group] = last;
    }
    if (Object.keys(after).length) this.listener.send({ type: "resume", after });
  }

  private anchor(group: string, seq: number): void {
    this.last.set(group, seq);
    this.awaited.delete(group);
    this.listener.anchor(group);
  }

  private drop(group: string): void {
    this.last.delete(group);
    this.listener.drop(group);
  }
}
