/** A tab's own kernel, in its file's folder. It is started when it is first needed, and again if it was shut down. */
import { PathExt } from "@jupyterlab/coreutils";
import type { Kernel, Session } from "@jupyterlab/services";
import { Refusal } from "../model/channel";
import type { Services } from "./services";

export class TabKernel {
  private session: Promise<Session.ISessionConnection | null> = Promise.resolve(null);

  constructor(
    private readonly services: Services,
    private readonly file: () => string,
    private readonly title: string,
  ) {}

  readonly find = async (start: boolean): Promise<Kernel.IKernelConnection | null> => {
    const finding = this.session.then((session) => (start ? this.started(session) : session));
    this.session = finding.catch(() => null);
    return (await finding)?.kernel ?? null;
  };

  shutDown(): void {
    this.session = this.session.then(end);
  }

  private async started(own: Session.ISessionConnection | null): Promise<Session.ISessionConnection> {
    const { manager, preferences, ready } = this.services;
    await Promise.all([manager.ready, ready]);
    const { sessions, kernelspecs } = manager;
    const name = preferences.kernel || (kernelspecs.specs?.default ?? "");
    const isUsable = (session: Session.ISessionConnection | null): session is Session.ISessionConnection =>
      !!session && !session.isDisposed && session.kernel?.name === name && session.kernel.status !== "dead";
    if (isUsable(own)) return own;
    await end(own);

    await kernelspecs.refreshSpecs();
    const names = Object.keys(kernelspecs.specs?.kernelspecs ?? {});
    if (!names.includes(name))
      throw new Refusal(`The workbench's settings name the kernel "${name}", but there is only ${names.join(", ")}.`);
    const path = `${this.file()}.workbench`;
    // A page that is loaded anew finds the one that it left.
    const model = await sessions.findByPath(path);
    const left = model ? sessions.connectTo({ model }) : null;
    if (isUsable(left)) return left;
    await end(left);
    const title = `${PathExt.basename(this.file())} (${this.title})`;
    return sessions.startNew({ path, name: title, type: "", kernel: { name } });
  }
}

async function end(session: Session.ISessionConnection | null): Promise<null> {
  if (session && !session.isDisposed) await session.shutdown().catch(() => session.dispose());
  return null;
}
