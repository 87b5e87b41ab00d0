import { expect, test } from "vitest";
import type { Heads, LiveEvent } from "./events";
import { created } from "./samples";
import { Sequencer } from "./sequencer";

const ready = (heads: Heads): LiveEvent => ({ type: "ready", group: "", data: { heads } });
const ping = (heads: Heads, n = 1): LiveEvent => ({ type: "ping", group: "", data: { n, heads } });

function start(head: number) {
  const seen = {
    sent: [] as { type?: string; after?: Heads }[],
    applied: [] as number[],
    anchored: [] as string[],
    dropped: [] as string[],
  };
  const sequencer = new Sequencer({
    send: (frame) => seen.sent.push(frame),
    apply: (event) => event.seq && seen.applied.push(event.seq),
    anchor: (group) => seen.anchored.push(group),
    drop: (group) => seen.dropped.push(group),
  });
  const receive = (...events: LiveEvent[]) => sequencer.receive(events);
  receive(ready({ g: head }));
  return { ...seen, receive };
}

test("applies each event once, in order", () => {
  const { receive, applied, sent } = start(4);
  receive(created(4), created(5), created(5), created(6));
  expect(applied).toEqual([5, 6]);
  expect(sent).toEqual([]);
});

test("asks once for a gap, and holds back what follows it", () => {
  const { receive, applied, sent } = start(0);
  receive(created(1), created(3));
  receive(created(4));
  expect(applied).toEqual([1]);
  expect(sent).toEqual([{ type: "resume", after: { g: 1 } }]);
  receive(created(2), created(3), created(4));
  expect(applied).toEqual([1, 2, 3, 4]);
});

test("answers a ping, and notices a lost last event by its head", () => {
  const { receive, sent } = start(2);
  receive(ping({ g: 3 }, 7));
  expect(sent).toEqual([
    { type: "pong", n: 7 },
    { type: "resume", after: { g: 2 } },
  ]);
});

test("a new socket resumes known groups, loads new ones and drops lost ones", () => {
  const { receive, sent, anchored, dropped } = start(2);
  receive({ type: "group.joined", group: "lost", data: { after: 0 } });
  receive(ready({ g: 9, fresh: 5 }));
  expect(sent).toEqual([{ type: "resume", after: { g: 2 } }]);
  expect(anchored).toEqual(["g", "lost", "fresh"]);
  expect(dropped).toEqual(["lost"]);
});

test.each<[string, LiveEvent]>([
  ["a reset", { type: "reset", group: "g", data: { head: 3 } }],
  ["a server restored from a backup", ready({ g: 3 })],
])("%s loads the group afresh", (_, event) => {
  const { receive, applied, anchored } = start(50);
  receive(event, created(4));
  expect(anchored).toEqual(["g", "g"]);
  expect(applied).toEqual([4]);
});

test("ignores a group after leaving it", () => {
  const { receive, applied, dropped } = start(0);
  receive({ type: "group.left", group: "g", data: {} }, created(1));
  expect([applied, dropped]).toEqual([[], ["g"]]);
});

test("an unknown stored event still moves the sequence on", () => {
  const { receive, applied } = start(0);
  receive({ type: "reaction.added", group: "g", seq: 1, data: {} } as unknown as LiveEvent, created(2));
  expect(applied).toEqual([1, 2]);
});

test.each([1, 2, 3, 4, 5])("nothing is missing or doubled over a lossy line (seed %i)", (seed) => {
  let state = seed;
  const chance = (odds: number) => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647 < odds;
  };
  const { receive, applied, sent } = start(0);
  const upTo = (head: number) => Array.from({ length: head }, (_, index) => index + 1);
  const replay = (head: number, loss: number) => {
    for (const { after } of sent.splice(0)) {
      if (after)
        receive(
          ...upTo(head)
            .slice(after.g)
            .filter(() => !chance(loss))
            .map((seq) => created(seq)),
        );
    }
  };
  for (const seq of upTo(300)) {
    if (!chance(0.2)) receive(created(seq));
    if (chance(0.1)) receive(created(seq));
    if (chance(0.05)) receive(chance(0.5) ? ready({ g: seq }) : ping({ g: seq }));
    if (chance(0.3)) replay(seq, 0.05);
  }
  receive(ping({ g: 300 }));
  replay(300, 0);
  expect(applied).toEqual(upTo(300));
});
