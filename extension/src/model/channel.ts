/** Requests to the kernel and to the server. channel.py and file_requests.py in porting_kit/workbench answer them. */
import type { Controls, Diagnostic, ErrorMap, Origin, Region, Report } from "./report";

/** A magic's line and cell. `body` is null for a file. */
export interface Source {
  line: string;
  body: string | null;
  in_tab: boolean;
  /** The id of the magic's cell. */
  cell?: string;
}

export type Bundle = Record<string, unknown>;

export interface Download {
  title: string;
  done: number;
  total: number;
}

export interface Update {
  line?: string;
  run?: string;
  report?: Report;
  download?: Download | null;
}

/** Why there is no report: the CUDA does not compile, or an option is wrong. */
export interface Failure {
  message: string;
  diagnostics: Diagnostic[];
  controls: Controls;
}

export interface Write {
  dialect: string;
  name: string;
  text: string;
  stamp: string | null;
  base: string | null;
  folder: boolean;
  overwrite: boolean;
  keeps_base: boolean;
}

/** Where a kernel that still holds a run has its files. */
export interface Live {
  folder: string;
  host: string;
}

/** Asks which files no longer have these `stamps`, and for the text of those among `texts`. */
export interface Look {
  live: Live | null;
  from: string;
  stamps: Record<string, string | null>;
  texts: string[];
}

export interface Seen {
  changes: Record<string, { stamp: string | null; text?: string }>;
}

export interface Opened {
  files: Report["files"];
  bench: Origin;
}

/** Each type of request to the server, with what it takes and what it gives. */
export interface FileRequests {
  open: [{ file: string }, Opened];
  read: [Look, Seen];
  save: [{ source: Source; from: string; write: Write }, { stamp: string }];
  rename: [{ file: string; to: string; in_use: boolean; set_aside: boolean }, { set_aside: string[] }];
  save_as: [{ file: string; to: string; text: string; writes: Write[]; set_aside: boolean }, { set_aside: string[] }];
}

export interface MapChoice {
  dialect: string;
  buffer: string;
  columns: number | null;
  window: Region | null;
}

export interface DeviceRow {
  device: string;
  name: string;
  dialect: string;
  usable: boolean;
  reason: string;
}

/** The same for the kernel. */
export interface Requests {
  read: [Look, Seen];
  save: [{ source: Source; write: Write }, { stamp: string }];
  locate: [{ run: string; cell: string }, { live: Live | null; latest: string | null; running: boolean }];
  follow: [{ run: string }, { bundle: Bundle }];
  verify: [
    { source: Source; controls: Controls | null; run: string | null },
    { bundle: Bundle } | { failure: Failure },
  ];
  devices: [{ source: Source }, { devices: DeviceRow[] }];
  stop: [{ run: string }, { found: boolean }];
  judge: [{ run: string; source: Source | null; rtol: string; atol: string }, { bundle: Bundle; line: string | null }];
  map: [{ run: string } & MapChoice, ErrorMap];
}

export interface Reply {
  ticket: string;
  update?: Update;
  result?: unknown;
  error?: { message: string; kind: RefusalKind };
}

type RefusalKind = "changed-on-disk" | "not-part" | "in-the-way" | "stopped" | "forgotten" | "no-kernel" | null;

export class Refusal extends Error {
  constructor(
    message: string,
    readonly kind: RefusalKind = null,
  ) {
    super(message);
  }
}

export function isRefusal(error: unknown, kind: RefusalKind): error is Refusal {
  return error instanceof Refusal && error.kind === kind;
}

interface Waiter {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onUpdate?(update: Update): void;
}

export class Channel {
  private readonly waiting = new Map<string, Waiter>();

  constructor(private readonly send: (request: { ticket: string; type: keyof Requests }) => Promise<void> | void) {}

  request<Type extends keyof Requests>(
    type: Type,
    given: Requests[Type][0],
    onUpdate?: (update: Update) => void,
  ): Promise<Requests[Type][1]> {
    // Random, since two pages on one kernel may hear each other's replies.
    const ticket = Math.random().toString(36).slice(2);
    return new Promise<Requests[Type][1]>((resolve, reject) => {
      this.waiting.set(ticket, { resolve, reject, onUpdate });
      Promise.resolve(this.send({ ticket, type, ...given })).catch(reject);
    }).finally(() => this.waiting.delete(ticket));
  }

  receive({ ticket, update, result, error }: Reply): void {
    const waiter = this.waiting.get(ticket);
    if (update) waiter?.onUpdate?.(update);
    else if (error) waiter?.reject(new Refusal(error.message, error.kind));
    else waiter?.resolve(result);
  }

  abandon(reason: string, tickets: Iterable<string> = this.waiting.keys()): void {
    for (const ticket of tickets) this.waiting.get(ticket)?.reject(new Refusal(reason));
  }
}
