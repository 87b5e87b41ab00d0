import type { LiveEvent } from "./events";

const OPEN_MS = 8_000;
/** Two pings, which come every 20 seconds, and a little more. */
const SILENCE_MS = 45_000;
const PING_MS = 25_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;

interface Handlers {
  open(): WebSocket;
  frame(events: LiveEvent[]): void;
  lost(): void;
}

/** Keeps one socket open: reconnects with backoff, and gives up on a socket that has gone silent. */
export class Connection {
  private socket?: WebSocket;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private heardAt = 0;

  constructor(private readonly handlers: Handlers) {}

  connect(): void {
    this.close();
    this.socket = this.handlers.open();
    this.socket.onclose = () => this.lose();
    this.socket.onmessage = (message) => {
      this.failures = 0;
      this.expectWithin(SILENCE_MS);
      this.handlers.frame(JSON.parse(message.data));
    };
    this.expectWithin(OPEN_MS);
  }

  /** Timers stand still while a computer sleeps, so on waking only the clock tells that a ping was missed. */
  wake(): void {
    if (this.socket && Date.now() - this.heardAt < PING_MS) return;
    if (this.socket) this.handlers.lost();
    this.connect();
  }

  send(frame: object): void {
    this.socket?.send(JSON.stringify(frame));
  }

  lose(): void {
    this.close();
    const longest = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LONGEST_RETRY_MS);
    // Jitter keeps every tab from coming back at once after a restart.
    this.timer = setTimeout(() => this.connect(), longest * (0.5 + Math.random() / 2));
    this.handlers.lost();
  }

  close(): void {
    clearTimeout(this.timer);
    if (!this.socket) return;
    this.socket.onclose = this.socket.onmessage = null;
    this.socket.close();
    this.socket = undefined;
  }

  private expectWithin(ms: number): void {
    this.heardAt = Date.now();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.lose(), ms);
  }
}
