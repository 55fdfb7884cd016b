/** Text that belongs in a %%port cell, where it differs from the report's. */
import { applyBlock, hasRanks, joinBody, notesIn, splitBody, toBlock, withoutComment } from "./cellEdits";
import type { CellBody } from "./cellEdits";
import { conflictsIn } from "./conflicts";
import { cellPanesOf, keyOf } from "./panes";
import type { Pane } from "./panes";
import { baseText, writtenText } from "./report";
import type { Report } from "./report";

export interface CellDraft {
  pane: Pane;
  text: string;
  /** The translation that was edited. */
  base: string | null;
  /** Whether the cell has this text. */
  kept: boolean;
}

export class CellDrafts {
  private readonly drafts = new Map<string, CellDraft>();
  private readonly hidden = new Set<string>();

  get kept(): CellDraft[] {
    return [...this.drafts.values()].filter((draft) => draft.kept);
  }

  get hidesAny(): boolean {
    return this.hidden.size > 0;
  }

  text(pane: Pane): string {
    return this.drafts.get(keyOf(pane))?.text ?? writtenText(pane.file);
  }

  /** Whether the cell holds edits to this pane that it cannot show. Typing would overwrite them. */
  isHidden(pane: Pane): boolean {
    return this.hidden.has(keyOf(pane));
  }

  set(pane: Pane, text: string, kept = false): void {
    const { base = baseText(pane.file) } = this.drafts.get(keyOf(pane)) ?? {};
    this.drafts.set(keyOf(pane), { pane, text, base, kept });
  }

  /** Any that were typed over since stay. */
  drop(drafts: CellDraft[]): void {
    for (const draft of drafts) if (this.drafts.get(keyOf(draft.pane)) === draft) this.drafts.delete(keyOf(draft.pane));
  }

  /** `body` with what was typed. */
  intoCell(body: string): string {
    const unkept = [...this.drafts.values()].filter((draft) => !draft.kept);
    const cell = splitBody(body);
    for (const draft of unkept) {
      if (draft.pane.dialect === "cuda") cell.cuda = asKept(draft);
      else setBlock(cell, draft.pane, draft.base, toBlock(draft.base ?? "", draft.text));
      draft.kept = true;
    }
    return unkept.length > 0 ? joinBody(cell) : body;
  }

  /** Makes the panes show what the cell holds, unless that takes a merge, which only the kernel can do. */
  fromCell(report: Report, body: string): void {
    const [cell, ran] = [splitBody(body), splitBody(report.bench?.body ?? "")];
    this.hidden.clear();
    for (const pane of cellPanesOf(report)) {
      const [draft, held] = [this.drafts.get(keyOf(pane)), partOf(cell, pane)];
      if (draft && (!draft.kept || asKept(draft) === held)) continue;
      this.drafts.delete(keyOf(pane));
      if (held === partOf(ran, pane)) continue;
      const block = held.split("\n").filter(Boolean);
      const text = pane.dialect === "cuda" ? `\n${held}\n` : applyBlock(baseText(pane.file) ?? "", block);
      if (text === null) this.hidden.add(keyOf(pane));
      else this.set(pane, text, true);
    }
  }

  /** `body` without the edits that the translation has caught up with. They would come back when it changes again. */
  caughtUp(report: Report, body: string): string {
    const [cell, ran] = [splitBody(body), splitBody(report.bench?.body ?? "")];
    const changesIn = (lines: string[]) => lines.filter((line) => /^\/\/[-+]/.test(line)).join("\n");
    const behind = cellPanesOf(report).flatMap((pane) => {
      const [base, text, held] = [baseText(pane.file), writtenText(pane.file), partOf(cell, pane)];
      const isAsRun = held !== "" && held === partOf(ran, pane) && !this.drafts.has(keyOf(pane));
      if (base === null || !isAsRun || conflictsIn(text).length > 0) return [];
      const fresh = toBlock(base, text);
      return changesIn(fresh) === changesIn(held.split("\n")) ? [] : [{ pane, base, fresh }];
    });
    for (const { pane, base, fresh } of behind) setBlock(cell, pane, base, fresh);
    return behind.length > 0 && cell.cuda === ran.cuda ? joinBody(cell) : body;
  }
}

function partOf(cell: CellBody, pane: Pane): string {
  const block = cell.blocks.get(keyOf(pane));
  if (pane.dialect === "cuda") return cell.cuda;
  if (!block) return "";
  const own = withoutComment(block, baseText(pane.file) ?? "");
  // The kernel never takes an added line for a comment.
  return (block.lines.slice(own.length).some((line) => line.startsWith("//+")) ? block.lines : own).join("\n");
}

function setBlock(cell: CellBody, pane: Pane, base: string | null, lines: string[]): void {
  const old = cell.blocks.get(keyOf(pane));
  const own = old ? withoutComment(old, base ?? "") : [];
  if (old) cell.comments.unshift(...notesIn(own, base ?? ""), ...old.lines.slice(own.length));
  cell.blocks.set(keyOf(pane), { lines, closed: true, hasRanks: hasRanks(pane.dialect, base ?? "") });
}

function asKept({ pane, base, text }: CellDraft): string {
  // The CUDA pane's first line stands for the magic's.
  return pane.dialect === "cuda" ? text.replace(/^\n|\n+$/g, "") : toBlock(base ?? "", text).join("\n");
}
