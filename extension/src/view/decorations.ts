/** Draws a pane's comparison and layout in its editor. */
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import type { Extension, Range, Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, WidgetType } from "@codemirror/view";
import type { DecorationSet } from "@codemirror/view";
import type { Line } from "../model/comparison";
import { isNotFullyRun } from "../model/coverage";
import type { Fold, Gap, Placed } from "../model/layout";
import { counted, whole } from "../model/wording";
import { coverageOf, signOf } from "./gutters";
import type { Mark } from "./gutters";

export interface Drawing {
  lines: Line[];
  placed: Placed;
  lineHeight: number;
  /** Faint text for a first line that is blank. */
  caption: string | null;
  open: (fold: Fold) => void;
}

export const draw = StateEffect.define<Drawing>();
export const light = StateEffect.define<number[]>();

const TOKEN = Decoration.mark({ class: "pkw-token" });
const REPLACED = Decoration.mark({ class: "pkw-replaced" });
const LIT = Decoration.line({ class: "pkw-lit" });

function element(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** A fold says how many of the lines that it hides did not fully run. */
type Part = number | (Fold & { lines: number; unrun: number });

function foldTitle({ lines, kind, unrun }: Exclude<Part, number>): string {
  return lines === 0 ? "" : `▸ ${counted(lines, `${kind} line`)}${unrun > 0 ? `, ${whole(unrun)} not fully run` : ""}`;
}

function partsOf({ from, parts }: Gap, lines: Line[]): Part[] {
  let next = from;
  return parts.map((part) => {
    if (typeof part === "number") return part;
    return { ...part, unrun: lines.slice(next, (next += part.lines)).filter(isNotFullyRun).length };
  });
}

class GapWidget extends WidgetType {
  constructor(
    private readonly parts: Part[],
    private readonly lineHeight: number,
    private readonly open: Drawing["open"],
  ) {
    super();
  }

  override get estimatedHeight(): number {
    return (
      this.lineHeight * this.parts.reduce((total: number, part) => total + (typeof part === "number" ? part : 1), 0)
    );
  }

  override eq(other: GapWidget): boolean {
    return this.lineHeight === other.lineHeight && JSON.stringify(this.parts) === JSON.stringify(other.parts);
  }

  toDOM(): HTMLElement {
    const gap = element("div", "pkw-gap");
    for (const part of this.parts) {
      const isBlank = typeof part === "number";
      const title = isBlank ? "" : foldTitle(part);
      const child = gap.appendChild(element("div", isBlank ? "" : "pkw-fold", title));
      child.style.height = `${this.lineHeight * (isBlank ? part : 1)}px`;
      if (!isBlank) child.onclick = () => this.open(part);
    }
    return gap;
  }
}

class BreakWidget extends WidgetType {
  constructor(private readonly indent: number) {
    super();
  }

  override get lineBreaks(): number {
    return 1;
  }

  override eq(other: BreakWidget): boolean {
    return this.indent === other.indent;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    return element("span", "pkw-break", `\n${" ".repeat(this.indent)}`);
  }
}

class TextWidget extends WidgetType {
  constructor(
    private readonly className: string,
    private readonly text: string,
  ) {
    super();
  }

  override eq(other: TextWidget): boolean {
    return this.text === other.text;
  }

  toDOM(): HTMLElement {
    return element("span", this.className, this.text);
  }
}

function decorate(doc: Text, { lines, placed, lineHeight, caption, open }: Drawing): Drawn {
  const ranges: Range<Decoration>[] = [];
  const signs: Range<Mark>[] = [];
  const coverage: Range<Mark>[] = [];
  let start = 0;
  lines.forEach((line, index) => {
    const kind = line.conflict ? `conflict-${line.conflict}` : line.state;
    if (kind !== "same") ranges.push(Decoration.line({ class: `pkw-line-${kind}` }).range(start));
    const wrap = placed.wraps.get(index);
    for (const [from, to] of line.conflict ? [] : line.tokens) {
      // In pieces, so that the indentation after a break is not marked.
      const cuts = [from, ...(wrap?.breaks.filter((at) => from < at && at < to) ?? [])];
      cuts.forEach((cut, step) => ranges.push(TOKEN.range(start + cut, start + (cuts[step + 1] ?? to))));
    }
    if (line.override) {
      const [from, to] = line.override.span;
      if (from < to) ranges.push(REPLACED.range(start + from, start + to));
      const widget = new TextWidget("pkw-override", `→ ${line.override.value}`);
      ranges.push(Decoration.widget({ widget, side: 1 }).range(start + to));
    }
    for (const at of wrap?.breaks ?? []) {
      ranges.push(Decoration.widget({ widget: new BreakWidget(wrap?.indent ?? 0), side: -1 }).range(start + at));
    }
    const sign = signOf(line);
    if (sign) signs.push(sign.range(start));
    const covered = coverageOf(line);
    if (covered) coverage.push(covered.range(start));
    start += line.text.length + 1;
  });
  if (caption && lines[0]?.text === "") {
    ranges.push(Decoration.widget({ widget: new TextWidget("pkw-caption", caption), side: 1 }).range(0));
  }
  for (const gap of placed.gaps) {
    const { from, to } = gap;
    const widget = new GapWidget(partsOf(gap, lines), lineHeight, open);
    if (from < to)
      ranges.push(Decoration.replace({ widget, block: true }).range(doc.line(from + 1).from, doc.line(to).to));
    else if (from < doc.lines)
      ranges.push(Decoration.widget({ widget, block: true, side: -1 }).range(doc.line(from + 1).from));
    else ranges.push(Decoration.widget({ widget, block: true, side: 1 }).range(doc.length));
  }
  return { decorations: Decoration.set(ranges, true), signs: RangeSet.of(signs), coverage: RangeSet.of(coverage) };
}

interface Drawn {
  decorations: DecorationSet;
  signs: RangeSet<Mark>;
  coverage: RangeSet<Mark>;
}

const drawn = StateField.define<Drawn>({
  create: () => ({ decorations: Decoration.none, signs: RangeSet.of<Mark>([]), coverage: RangeSet.of<Mark>([]) }),
  update(value, { effects, changes, newDoc }) {
    for (const effect of effects) if (effect.is(draw)) return decorate(newDoc, effect.value);
    if (changes.empty) return value;
    return {
      decorations: value.decorations.map(changes),
      signs: value.signs.map(changes),
      coverage: RangeSet.of<Mark>([]),
    };
  },
  provide: (field) => EditorView.decorations.from(field, (value) => value.decorations),
});

const lit = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(value, { effects, changes, newDoc }) {
    for (const effect of effects) {
      if (!effect.is(light)) continue;
      const lines = effect.value.filter((line) => line < newDoc.lines);
      return Decoration.set(lines.map((line) => LIT.range(newDoc.line(line + 1).from)));
    }
    return value.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

export const decorations: Extension = [
  drawn,
  lit,
  gutter({ class: "pkw-coverage", markers: (view) => view.state.field(drawn).coverage }),
  gutter({ class: "pkw-signs", markers: (view) => view.state.field(drawn).signs }),
];
