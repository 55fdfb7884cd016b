/** Where files' drafts outlive a rerun and a reload. docs/workbench.md has the format. */
import type { ICellModel } from "@jupyterlab/cells";
import type { Host, Remembered } from "../model/host";

const KEY = "porting_kit.drafts.v1";

type Store = Required<Pick<Host, "recall" | "remember">>;
type ByPath = Partial<Record<string, Remembered>>;

/** In the cell's metadata, which all of its magics share. */
export function cellStore(cell: ICellModel, hasOneMagic: () => boolean): Store {
  const all = () => (cell.isDisposed ? {} : (cell.getMetadata(KEY) ?? {})) as ByPath;
  return {
    recall: (paths) =>
      Object.fromEntries(Object.entries(all()).filter(([path]) => paths.includes(path) || hasOneMagic())),
    remember: (path, draft) => {
      const drafts = JSON.stringify({ ...all(), [path]: draft });
      if (cell.isDisposed || drafts === JSON.stringify(all())) return;
      if (drafts === "{}") cell.deleteMetadata(KEY);
      else cell.setMetadata(KEY, JSON.parse(drafts));
    },
  };
}

/** In the browser, for as long as its window is open. */
export class TabStore {
  private key: string | null;

  constructor(file: string) {
    this.key = `${KEY} ${file}`;
  }

  readonly recall = (): ByPath => JSON.parse((this.key && sessionStorage.getItem(this.key)) ?? "{}") as ByPath;

  readonly remember: Store["remember"] = (path, draft) => this.put({ ...this.recall(), [path]: draft });

  /** With null, nothing is kept any more. */
  moveTo(file: string | null): void {
    const drafts = this.recall();
    this.put({});
    this.key = file && `${KEY} ${file}`;
    this.put(drafts);
  }

  private put(drafts: ByPath): void {
    const text = JSON.stringify(drafts);
    if (!this.key) return;
    sessionStorage.removeItem(this.key);
    try {
      if (text !== "{}") sessionStorage.setItem(this.key, text);
    } catch {
      // The storage is full. The browser still asks before it leaves a page with unsaved text.
    }
  }
}
