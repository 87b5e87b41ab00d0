import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Connection } from "./socket";

beforeEach(() => {
  vi.useFakeTimers();
  vi.spyOn(Math, "random").mockReturnValue(1);
});
afterEach(() => {
  vi.useRealTimers();
});

function connect() {
  const sockets: WebSocket[] = [];
  const lost = vi.fn();
  const open = () => {
    sockets.push({ close: vi.fn() } as unknown as WebSocket);
    return sockets.at(-1) as WebSocket;
  };
  const connection = new Connection({ open, lost, frame: () => {} });
  connection.connect();
  const hear = () => sockets.at(-1)?.onmessage?.({ data: "[]" } as MessageEvent);
  /** Closes the socket, and tells how long the next one took to open. */
  const drop = () => {
    const closedAt = Date.now();
    sockets.at(-1)?.onclose?.({} as CloseEvent);
    vi.advanceTimersToNextTimer();
    return Date.now() - closedAt;
  };
  return { connection, sockets, lost, hear, drop };
}

test("backs off up to a limit, and starts over once the server answers", () => {
  const { drop, hear } = connect();
  expect(Array.from({ length: 7 }, drop)).toEqual([500, 1000, 2000, 4000, 8000, 10_000, 10_000]);
  hear();
  expect(drop()).toBe(500);
});

test("gives up on a socket whose pings have stopped", () => {
  const { sockets, lost, hear } = connect();
  hear();
  vi.advanceTimersByTime(44_000);
  expect(lost).not.toHaveBeenCalled();
  vi.advanceTimersByTime(2000);
  expect(lost).toHaveBeenCalledOnce();
  expect(sockets[0]?.close).toHaveBeenCalled();
  expect(sockets).toHaveLength(2);
});

test("waking replaces only a socket that slept through a ping", () => {
  const { connection, sockets, hear } = connect();
  hear();
  connection.wake();
  expect(sockets).toHaveLength(1);
  vi.setSystemTime(Date.now() + 3_600_000);
  connection.wake();
  expect(sockets).toHaveLength(2);
});

test("stays closed once closed", () => {
  const { connection, sockets } = connect();
  connection.close();
  vi.runAllTimers();
  expect(sockets).toHaveLength(1);
});
