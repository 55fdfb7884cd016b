/** The workbench behind all the tabs on one .cu file. It does what the File menu asks of their document. */
import { showErrorMessage } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Contents } from "@jupyterlab/services";
import { Bench } from "../model/bench";
import { messageOf } from "../model/notices";
import { filePanesOf } from "../model/panes";
import type { FilePane } from "../model/panes";
import { connect } from "./connection";
import { makingWay } from "./dialogs";
import type { Services } from "./services";
import { TabStore } from "./storedDrafts";
import { TabKernel } from "./tabKernel";

export const FACTORY = "Porting Workbench";

export class TabDocument {
  readonly bench: Bench;
  private readonly kernel: TabKernel;
  private readonly store: TabStore;
  /** The folder of the files on show, which lags behind a move. */
  private folder: string;

  constructor(
    private readonly context: DocumentRegistry.Context,
    private readonly services: Services,
    /** Opens another file in place of this one. */
    private readonly replaceBy: (path: string) => Promise<void>,
  ) {
    const { server } = services;
    this.folder = PathExt.dirname(context.localPath);
    this.kernel = new TabKernel(services, () => context.localPath, FACTORY);
    this.store = new TabStore(context.path);
    this.bench = new Bench({
      channel: connect(this.kernel.find),
      preferences: services.preferences,
      source: () => null,
      read: (look) => server.request(this.folder, "read", { ...look, from: "." }),
      write: (source, write) => server.request(this.folder, "save", { source, from: ".", write }),
      recall: this.store.recall,
      remember: this.store.remember,
      saveAs: (name, text) => services.saveAs(this.folder, name, text),
    });
    this.bench.subscribe(() => context.isDisposed || (context.model.dirty = this.bench.documents.unsaved));
    // Its model holds one file, and only as it was when it was opened.
    Object.assign(context, { save: this.save, saveAs: this.saveAs, revert: this.revert });
    services.benches.add(this.bench);
    services.inTabs.add(context);
    services.manager.contents.fileChanged.connect(this.onFileChanged);
    context.pathChanged.connect(this.onRenamed);
    context.disposed.connect(this.onClosed);
    void context.ready.then(() => (context.isDisposed ? undefined : this.open()));
  }

  private get main(): FilePane | undefined {
    return filePanesOf(this.bench.report).find((pane) => pane.dialect === "cuda" && pane.isMain);
  }

  private open(): Promise<void> {
    return this.bench.runner.open(async () => {
      await this.services.renames;
      const path = this.context.localPath;
      const opened = await this.services.server.request(PathExt.dirname(path), "open", {
        file: PathExt.basename(path),
      });
      if (path === this.context.localPath) this.folder = PathExt.dirname(path);
      return opened;
    });
  }

  private readonly onRenamed = () => {
    this.store.moveTo(this.context.path);
    void this.open();
    this.kernel.shutDown();
  };

  private readonly save = async (): Promise<void> => {
    const { bench, main } = this;
    const state = this.context.saveState as unknown as { emit(state: DocumentRegistry.SaveState): void };
    const isGone = main && bench.documents.files.disk.missing.includes(main.home.path);
    state.emit("started");
    const isSaved = (await bench.documents.save(isGone ? main : undefined)) && !bench.documents.files.orphans.length;
    state.emit(isSaved ? "completed" : "failed");
    // The workbench has said why. By this name JupyterLab says no more, and keeps the tab open.
    if (!isSaved) throw Object.assign(new Error("Not everything was saved."), { name: "ModalCancelError" });
  };

  private readonly saveAs = async (): Promise<boolean> => {
    const { bench, services, context } = this;
    try {
      const path = await services.choosePath("", context.localPath, "Save CUDA As…");
      if (path === context.localPath) return await bench.documents.save();
      const { main, folder } = this;
      if (!path || !main) return false;
      if (!path.endsWith(".cu")) throw new Error(`${path} does not end in .cu.`);
      await bench.documents.keep();
      const { files } = bench.documents;
      const sent = files.all.flatMap((draft) => (files.paneOf(draft) ? [{ draft, text: draft.text }] : []));
      const writes = sent.flatMap(({ draft }) => (draft.path === main.home.path ? [] : (files.writeOf(draft) ?? [])));
      const given = { file: main.file.name, to: PathExt.relative(folder, path), text: files.text(main), writes };
      const request = (setAside: boolean) =>
        services.server.request(folder, "save_as", { ...given, set_aside: setAside });
      if (!(await makingWay(request, "If you cancel, nothing is saved."))) return false;
      for (const { draft, text } of sent) if (draft.text === text) files.drop(draft);
      bench.changed();
      await this.replaceBy(path);
      return true;
    } catch (error) {
      await showErrorMessage("The file could not be saved", messageOf(error));
      return false;
    }
  };

  /** JupyterLab has asked about the CUDA alone, so the other panes keep their edits. */
  private readonly revert = async (): Promise<void> => {
    const { documents, source } = this.bench;
    const draft = this.main && documents.files.at(this.main.home.path);
    if (draft) documents.files.drop(draft);
    this.bench.changed();
    if (source) await documents.traffic.look();
    else void this.open();
  };

  private readonly onClosed = () => {
    const { bench, services, context } = this;
    services.manager.contents.fileChanged.disconnect(this.onFileChanged);
    this.store.moveTo(null);
    services.benches.delete(bench);
    services.inTabs.delete(context);
    bench.runner.dispose();
    this.kernel.shutDown();
  };

  /** JupyterLab closes the tabs next. It has asked about the file, but not about its other panes. */
  private readonly onFileChanged = (_: unknown, { type, oldValue }: Contents.IChangedArgs) => {
    if (type !== "delete" || oldValue?.path !== this.context.path) return;
    const left = this.bench.documents.files.all.filter((draft) => draft.path !== this.main?.home.path);
    const offer = async () => {
      for (const { path, text } of left)
        await this.services.saveAs(this.folder, path, text, `${path} has edits that are not saved. Save them as`);
    };
    void offer();
  };
}
