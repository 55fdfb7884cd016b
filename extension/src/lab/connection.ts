/**
 * A channel to a kernel, over a comm on a subshell, so that a request is heard while a cell runs. The comm's messages
 * are made here, since JupyterLab gives comms to only one of the documents that share a kernel.
 */
import type { ISessionContext } from "@jupyterlab/apputils";
import { KernelMessage } from "@jupyterlab/services";
import type { Kernel } from "@jupyterlab/services";
import { UUID } from "@lumino/coreutils";
import type { JSONObject } from "@lumino/coreutils";
import { Channel, Refusal } from "../model/channel";
import type { Reply, Requests } from "../model/channel";

const TARGET = "porting_kit.v1";
const IS_REGISTERED = `"${TARGET}" in __import__("comm").get_comm_manager().targets`;
const REGISTER = '__import__("porting_kit.notebook.comms", fromlist=["register"]).register() or True';
const LOST = new Set<Kernel.Status>(["restarting", "autorestarting", "terminating", "dead"]);
/** The others are about earlier runs, which a kernel that has not loaded the kit cannot hold. */
const MAY_LOAD = new Set<keyof Requests>(["verify", "devices", "save"]);

/** With `start`, one is started if there is none and that is allowed. */
export type FindKernel = (start: boolean) => Promise<Kernel.IKernelConnection | null>;

const channels = new WeakMap<ISessionContext, Channel>();

export function channelTo(session: ISessionContext | null): Channel {
  const find = async () => {
    if (session?.kernelDisplayStatus === "initializing") await session.ready;
    return session?.session?.kernel ?? null;
  };
  const channel = (session && channels.get(session)) ?? connect(find);
  if (session) channels.set(session, channel);
  return channel;
}

export function connect(find: FindKernel): Channel {
  const links = new Map<Kernel.IKernelConnection, Link>();
  const channel: Channel = new Channel(async (request) => {
    const mayLoad = MAY_LOAD.has(request.type);
    const kernel = await find(mayLoad);
    if (!kernel || kernel.isDisposed || kernel.status === "dead")
      throw new Refusal("This needs a Jupyter kernel. Start one, and try again.", "no-kernel");
    const link = links.get(kernel) ?? new Link(kernel, channel, () => links.delete(kernel));
    links.set(kernel, link);
    await link.send(request, mayLoad);
  });
  return channel;
}

/** Lasts until its kernel is restarted or shut down. */
class Link {
  private readonly id = UUID.uuid4();
  private readonly subshell: Promise<string | null>;
  /** A request that waits for the next kernel is not among these. */
  private readonly tickets = new Set<string>();
  private opening: Promise<boolean> = Promise.resolve(false);

  constructor(
    private readonly kernel: Kernel.IKernelConnection,
    private readonly channel: Channel,
    private readonly onLost: () => void,
  ) {
    kernel.iopubMessage.connect(this.onMessage);
    kernel.statusChanged.connect(this.onStatus);
    kernel.disposed.connect(this.end);
    this.subshell = this.createSubshell();
  }

  async send(request: { ticket: string }, mayLoad: boolean): Promise<void> {
    this.tickets.add(request.ticket);
    const opening = this.opening.then((isOpen) => isOpen || this.open(mayLoad));
    this.opening = opening.catch(() => false);
    if (!(await opening))
      throw new Refusal("The Jupyter kernel has lost this run's buffers. Verify again to get them back.", "forgotten");
    await this.post("comm_msg", { comm_id: this.id, data: request });
  }

  /**
   * Whether the kernel has subshells is told over the shell, and so waits for a running cell. One is therefore asked
   * for at once. A kernel that has none never answers that.
   */
  private createSubshell(): Promise<string | null> {
    const { kernel } = this;
    const message = KernelMessage.createMessage<KernelMessage.ICreateSubshellRequestMsg>({
      channel: "control",
      session: kernel.clientId,
      msgType: "create_subshell_request",
      content: {},
    });
    const reply = kernel.sendControlMessage(message, true).done as Promise<KernelMessage.ICreateSubshellReplyMsg>;
    const created = reply.then(({ content }) => (content.subshell_id as string | undefined) ?? null);
    return Promise.race([created, kernel.info.then(() => (kernel.supportsSubshells ? created : null))]);
  }

  private async open(mayLoad: boolean): Promise<boolean> {
    const asked = { code: "", silent: true, store_history: false, stop_on_error: false, allow_stdin: true };
    const future = await this.post("execute_request", {
      ...asked,
      user_expressions: { ready: mayLoad ? REGISTER : IS_REGISTERED },
    });
    const { content } = (await future.done) as KernelMessage.IExecuteReplyMsg;
    const ready = (content.status === "ok" && content.user_expressions.ready) as
      | { data?: Record<string, string>; evalue?: string }
      | undefined;
    if (ready?.data?.["text/plain"] === "True") {
      await this.post("comm_open", { comm_id: this.id, target_name: TARGET, data: {} });
      return true;
    }
    if (!mayLoad) return false;
    const cause = ready?.evalue ? ` (${ready.evalue})` : "";
    throw new Refusal(
      `The kernel ${this.kernel.name} cannot load porting-kit${cause}. Install it there, or choose another kernel.`,
      "no-kernel",
    );
  }

  private async post(msgType: "comm_open" | "comm_msg" | "execute_request", content: JSONObject) {
    const { kernel } = this;
    const header = { session: kernel.clientId, username: kernel.username, subshellId: await this.subshell };
    const options = { ...header, channel: "shell", msgType, content };
    const message = KernelMessage.createMessage(options as KernelMessage.IOptions<KernelMessage.IExecuteRequestMsg>);
    const future = kernel.sendShellMessage(message, msgType === "execute_request");
    future.done.catch(() => undefined); // a restart cancels it, and `end` tells of that
    return future;
  }

  private readonly onMessage = (_: unknown, message: KernelMessage.IIOPubMessage) => {
    if (KernelMessage.isCommMsgMsg(message) && message.content.comm_id === this.id)
      this.channel.receive(message.content.data as unknown as Reply);
  };

  private readonly onStatus = (_: unknown, status: Kernel.Status) => LOST.has(status) && this.end();

  private readonly end = () => {
    this.kernel.iopubMessage.disconnect(this.onMessage);
    this.kernel.statusChanged.disconnect(this.onStatus);
    this.kernel.disposed.disconnect(this.end);
    this.onLost();
    this.channel.abandon("The kernel was restarted or shut down. Verify again.", this.tickets);
  };
}
