/** Which keys are the workbench's. To a notebook, a key outside its own editors is a command, such as d, d to delete. */
import type { Bench } from "../model/bench";

const EDITING = /^([azy[\]/]|Arrow\w+|Home|End|Backspace|Delete)$/i;

function isOurs({ key, altKey, ctrlKey, metaKey }: KeyboardEvent): boolean {
  return key !== "Escape" && !altKey && (!(ctrlKey || metaKey) || EDITING.test(key));
}

/** Returns a function that gives them back. */
export function takeKeys(root: HTMLElement, bench: Bench): () => void {
  // Notebook 7 acts on a key on its way down the page, and JupyterLab on its way back up.
  const goingDown = (event: KeyboardEvent) => {
    const path = event.composedPath();
    if (!path.includes(root)) return;
    (path[0] as Element).toggleAttribute("data-lm-suppress-shortcuts", isOurs(event));
    // A tab's own Save does this.
    if (event.key === "s" && (event.ctrlKey || event.metaKey) && !bench.source?.in_tab) void bench.documents.save();
  };
  // A notebook keeps a click on a prompt from moving the focus, and the next command would be typed into a pane.
  const onClickElsewhere = ({ target }: MouseEvent) => {
    const cell = target instanceof Element && !root.contains(target) && target.closest<HTMLElement>(".jp-Cell");
    if (cell) setTimeout(() => root.contains(document.activeElement) && cell.focus({ preventScroll: true }));
  };
  const comingUp = (event: KeyboardEvent) => {
    if (event.key === "Enter" && event.shiftKey && isOurs(event) && bench.source) {
      event.preventDefault();
      void bench.runner.verify();
    }
    if (event.key === "Escape") {
      (event.target as HTMLElement).blur();
      root.closest<HTMLElement>(".jp-Cell, .jp-MainAreaWidget")?.focus({ preventScroll: true });
    }
    if (event.defaultPrevented || isOurs(event)) event.stopPropagation();
  };
  addEventListener("keydown", goingDown, true);
  addEventListener("mousedown", onClickElsewhere, true);
  root.addEventListener("keydown", comingUp);
  return () => {
    removeEventListener("keydown", goingDown, true);
    removeEventListener("mousedown", onClickElsewhere, true);
    root.removeEventListener("keydown", comingUp);
  };
}
