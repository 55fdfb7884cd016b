/** Finds a report's magic in its cell, and writes changes back to it. */
import type { ICellModel } from "@jupyterlab/cells";
import type { Source } from "../model/channel";
import { replacement } from "../model/lines";
import { hasVariable } from "../model/magicLine";
import type { Origin } from "../model/report";

const CELL_MAGIC = /^(\s*%%port)(?:[ \t]+(.*))?(?:\n([^]*))?$/;
const LINE_MAGIC = /^(\s*%port)[ \t]+(.*)$/;

export class CellMagic {
  private lineIndex = -1;
  private found = false;
  private lastSeen: string;

  constructor(private readonly cell: ICellModel) {
    this.lastSeen = this.magics();
  }

  /** Whether the cell's magics have changed since the report's own could last be picked out. */
  get lost(): boolean {
    return !this.found && this.magics() !== this.lastSeen;
  }

  get isAlone(): boolean {
    return !this.magics().includes("\n");
  }

  read(origin: Origin): Source | null {
    const magic = this.find(origin);
    this.found = magic !== null;
    if (magic) this.lastSeen = this.magics();
    return magic && { ...magic, in_tab: false, cell: this.cell.id };
  }

  /** False if the magic's line cannot be told from the cell's text. */
  write({ line, body }: Source): boolean {
    if (this.cell.isDisposed || (body === null && !this.found)) return false;
    const before = this.cell.sharedModel.getSource();
    const head = (magic: string) => (line ? `${magic} ${line}` : magic);
    const after =
      body === null
        ? before
            .split("\n")
            .map((text, index) =>
              index === this.lineIndex ? text.replace(LINE_MAGIC, (_, magic: string) => head(magic)) : text,
            )
            .join("\n")
        : before.replace(CELL_MAGIC, (_, magic: string) => `${head(magic)}\n${body}`);
    const { from, to, insert } = replacement(before, after);
    if (after !== before) this.cell.sharedModel.updateSource(from, to, insert);
    return true;
  }

  private find(origin: Origin): Pick<Source, "line" | "body"> | null {
    const text = this.cell.sharedModel.getSource();
    if (origin.body !== null) {
      const found = CELL_MAGIC.exec(text);
      return found && { line: found[2]?.trim() ?? "", body: found[3] ?? "" };
    }
    const lines = text.split("\n").map((line) => LINE_MAGIC.exec(line)?.[2]?.trim());
    const [only, ...others] = lines.filter((line) => line !== undefined);
    // A variable in the line may have another value by now.
    const isPlain = only !== undefined && others.length === 0 && !hasVariable(only);
    const line = isPlain ? only : origin.line;
    this.lineIndex = lines.indexOf(line);
    return this.lineIndex < 0 ? null : { line, body: null };
  }

  private magics(): string {
    return (
      this.cell.sharedModel
        .getSource()
        .match(/^.*%port\b.*$/gm)
        ?.join("\n") ?? ""
    );
  }
}
