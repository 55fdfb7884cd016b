/** Draws a pane's comparison and layout in its editor. */
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import type { Extension, Range, Text } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker, WidgetType } from "@codemirror/view";
import type { DecorationSet } from "@codemirror/view";
import type { Line } from "../model/comparison";
import type { Fold, Gap, Placed } from "../model/layout";
import { counted, SIGNS } from "../model/wording";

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
const STATE_SIGNS = { same: "", changed: "~", added: "+", edited: "✎" };

function element(tag: string, className: string, text = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

class GapWidget extends WidgetType {
  constructor(
    private readonly parts: Gap["parts"],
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
      const title = isBlank || part.lines === 0 ? "" : `▸ ${counted(part.lines, `${part.kind} line`)}`;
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

class Sign extends GutterMarker {
  constructor(
    private readonly kind: string,
    private readonly sign: string,
    private readonly title: string,
  ) {
    super();
  }

  override eq(other: Sign): boolean {
    return this.kind === other.kind && this.title === other.title;
  }

  override toDOM(): HTMLElement {
    return Object.assign(element("span", `pkw-sign pkw-${this.kind}`, this.sign), { title: this.title });
  }
}

function signOf({ problems, state }: Line): Sign | null {
  const severity = (["error", "warning", "info"] as const).find((level) =>
    problems.some((one) => one.severity === level),
  );
  if (severity) return new Sign(severity, SIGNS[severity], problems.map((problem) => problem.text).join("\n"));
  return state === "same" ? null : new Sign(state, STATE_SIGNS[state], state === "edited" ? "edited by hand" : state);
}

function decorate(doc: Text, { lines, placed, lineHeight, caption, open }: Drawing): Drawn {
  const ranges: Range<Decoration>[] = [];
  const signs: Range<Sign>[] = [];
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
    start += line.text.length + 1;
  });
  if (caption && lines[0]?.text === "") {
    ranges.push(Decoration.widget({ widget: new TextWidget("pkw-caption", caption), side: 1 }).range(0));
  }
  for (const { from, to, parts } of placed.gaps) {
    const widget = new GapWidget(parts, lineHeight, open);
    if (from < to)
      ranges.push(Decoration.replace({ widget, block: true }).range(doc.line(from + 1).from, doc.line(to).to));
    else if (from < doc.lines)
      ranges.push(Decoration.widget({ widget, block: true, side: -1 }).range(doc.line(from + 1).from));
    else ranges.push(Decoration.widget({ widget, block: true, side: 1 }).range(doc.length));
  }
  return { decorations: Decoration.set(ranges, true), signs: RangeSet.of(signs) };
}

interface Drawn {
  decorations: DecorationSet;
  signs: RangeSet<Sign>;
}

const drawn = StateField.define<Drawn>({
  create: () => ({ decorations: Decoration.none, signs: RangeSet.of<Sign>([]) }),
  update(value, { effects, changes, newDoc }) {
    for (const effect of effects) if (effect.is(draw)) return decorate(newDoc, effect.value);
    return changes.empty ? value : { decorations: value.decorations.map(changes), signs: value.signs.map(changes) };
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
  gutter({ class: "pkw-signs", markers: (view) => view.state.field(drawn).signs }),
];
