/** What every workbench in the application shares. */
import { InputDialog, showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { Contents, ServiceManager } from "@jupyterlab/services";
import { Poll } from "@lumino/polling";
import type { Bench } from "../model/bench";
import { DEFAULT_PREFERENCES } from "../model/host";
import { messageOf } from "../model/notices";
import { confirm, makingWay } from "./dialogs";
import { Server } from "./server";

const LOOK_EVERY_MS = 1500;

export class Services {
  /** Changed in place, so that open workbenches follow the settings. */
  readonly preferences = { ...DEFAULT_PREFERENCES, kernel: "" };
  /** Every workbench, whether or not it is drawn. */
  readonly benches = new Set<Bench>();
  readonly views = new Map<HTMLElement, Bench>();
  /** The paths of the files that have a tab. */
  readonly inTabs = new Set<{ path: string }>();
  readonly server: Server;
  /** Resolves when the settings have been read. */
  ready: Promise<unknown> = Promise.resolve();
  /** Resolves when the ports of the files that were renamed have followed them. */
  renames: Promise<unknown> = Promise.resolve();

  constructor(readonly manager: ServiceManager.IManager) {
    this.server = new Server(manager.serverSettings);
    const look = () => Promise.all([...this.benches].map((bench) => bench.documents.traffic.look()));
    const poll = new Poll({ factory: look, frequency: { interval: LOOK_EVERY_MS }, standby: "when-hidden" });
    const lookNow = () => void poll.refresh();
    addEventListener("focus", lookNow);
    document.addEventListener("visibilitychange", lookNow);
    addEventListener("beforeunload", () => this.benches.forEach((bench) => bench.documents.flush()));
    manager.contents.fileChanged.connect((_, { type, oldValue, newValue }) => {
      if (type === "rename" && oldValue?.path && newValue?.path && newValue.type !== "directory")
        this.takePortsAlong(oldValue.path, newValue.path);
      lookNow();
    });
  }

  async namesIn(folder: string): Promise<Set<string>> {
    const listing = await this.manager.contents.get(folder, { content: true });
    return new Set((listing.content as Contents.IModel[]).map((entry) => entry.name));
  }

  async write(path: string, content: string): Promise<void> {
    await this.manager.contents.save(path, { type: "file", format: "text", content });
  }

  /** Asks for a name within `folder`, and whether a file that has it may be overwritten. */
  async choosePath(folder: string, name: string, title = "Save as"): Promise<string | null> {
    const { value } = await InputDialog.getText({ title, text: name, okLabel: "Save" });
    if (!value) return null;
    const path = PathExt.join(folder, value);
    const exists = (await this.namesIn(PathExt.dirname(path))).has(PathExt.basename(path));
    return !exists || (await confirm("Overwrite the file?", `${path} already exists.`, "Overwrite")) ? path : null;
  }

  async saveAs(folder: string, name: string, text: string, title?: string): Promise<string | null> {
    const path = await this.choosePath(folder, name, title);
    if (path) await this.write(path, text);
    return path && `Saved ${path}.`;
  }

  private takePortsAlong(file: string, to: string): void {
    const inUse = [...this.inTabs].some(({ path }) => path === file);
    if (!inUse && !file.endsWith(".cu")) return;
    const move = async () => {
      await this.server.idle;
      const request = (setAside: boolean) =>
        this.server.request("", "rename", { file, to, in_use: inUse, set_aside: setAside });
      await makingWay(request, "If you cancel, the ports keep their old names.");
    };
    this.renames = this.renames
      .then(move)
      .catch((error: unknown) => showErrorMessage(`The ports of ${file} keep their old names`, messageOf(error)));
  }
}
