/** One file's panes, side by side and line by line, with a sentence on the line that is pointed at. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import type { Column } from "../model/comparison";
import type { Pane } from "../model/panes";
import { layOut } from "../model/layout";
import type { Span } from "../model/lines";
import type { Dialect } from "../model/report";
import { label } from "../model/wording";
import { Editor } from "./editors";
import type { Listeners } from "./editors";
import { PaneHead } from "./PaneHead";
import { useSeen, useWidth } from "./parts";
import { counterparts, Why } from "./Why";
import type { Spot } from "./Why";

interface Props {
  bench: Bench;
  /** `columns` are the panes' own, in the same order. */
  panes: Pane[];
  columns: Column[];
  cuda: Column | undefined;
  folding: boolean;
  wrapping: boolean;
  /** A line to go to. */
  target: Spot | null;
  editors: Map<Dialect, Editor>;
}

export function Aligned({ bench, panes, columns, cuda, folding, wrapping, target, editors }: Props): JSX.Element {
  const [box, slider] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [seen, boxWidth] = [useSeen(box), useWidth(box)];
  const [opened, setOpened] = useState<Span[]>([]);
  const [pointed, setPointed] = useState<Spot | null>(null);
  const [cursor, setCursor] = useState<Spot | null>(null);
  const [{ width, overflow }, setMeasured] = useState({ width: Infinity, overflow: 0 });
  const { fontSize } = bench.host.preferences;
  const lineHeight = Math.round(fontSize * 1.5);
  const shown = panes.map((pane) => pane.dialect).join();
  const { placed, height } = useMemo(
    () => layOut(columns, cuda?.lines.length ?? 0, { width: wrapping ? width : Infinity, folding, opened }),
    [columns, cuda, width, wrapping, folding, opened],
  );

  const reveal = ({ dialect, line }: Spot) => {
    const own = placed[panes.findIndex((pane) => pane.dialect === dialect)];
    const row = own?.rows[line] ?? 0;
    const hidden = own?.gaps.some(({ from, to }) => from <= line && line < to);
    if (hidden) setOpened((before) => [...before, [row, row + 1]]);
  };
  const scrolled = (left: number) => {
    editors.forEach((editor) => editor.scrollTo(left));
    if (slider.current) slider.current.scrollLeft = left;
  };
  const listeners = useRef(new Map<Dialect, Listeners>()).current;
  for (const [index, pane] of panes.entries()) {
    const { dialect } = pane;
    listeners.set(dialect, {
      edited: (text) => bench.documents.edit(pane, text),
      pointed: (line) =>
        setPointed((was) =>
          line === null ? null : was?.line === line && was.dialect === dialect ? was : { dialect, line },
        ),
      cursorMoved: (line, from) => {
        // An arrow key steps over a fold, and that is how the keyboard opens it.
        const [above, below] = [Math.min(line, from ?? line), Math.max(line, from ?? line)];
        const stepped = placed[index]?.gaps.find(
          (gap) => gap.from === above + 1 && gap.to === below && gap.from < gap.to,
        );
        if (stepped) reveal({ dialect, line: stepped.from });
        setPointed(null);
        setCursor({ dialect, line });
      },
      scrolled,
    });
  }

  const editable = panes.map((pane) => bench.documents.canEdit(pane));
  // The editors of hidden panes are kept, with what they can undo.
  useLayoutEffect(() => {
    if (!seen) return;
    panes.forEach((pane, index) => {
      const { dialect } = pane;
      const [text, parent] = [
        bench.documents.text(pane),
        box.current?.querySelector<HTMLElement>(`[data-pane=${dialect}]`),
      ];
      const [lines, own] = [columns[index]?.lines, placed[index]];
      if (!parent || !lines || !own) return;
      const editor =
        editors.get(dialect) ??
        new Editor(parent, `${label(dialect)}: ${pane.file.name}`, text, () => listeners.get(dialect) as Listeners);
      editors.set(dialect, editor);
      const inCell = dialect === "cuda" && pane.isMain && bench.report.bench?.body != null;
      const caption = inCell ? "%%port" : null;
      const open = (fold: { rows: Span }) => setOpened((before) => [...before, fold.rows]);
      // Typing may be a step ahead of this drawing, and then the next one is on its way.
      if (lines.map((line) => line.text).join("\n") === text)
        editor.show(text, bench.documents.canEdit(pane), { lines, placed: own, lineHeight, caption, open });
    });
  }, [seen, columns, placed, lineHeight, editable.join()]);

  useEffect(() => {
    const own = panes.flatMap((pane) => editors.get(pane.dialect) ?? []);
    const now = {
      width: Math.min(...own.map((editor) => editor.width ?? width)),
      overflow: Math.max(0, ...own.map((editor) => editor.overflow)),
    };
    if (now.width !== width || now.overflow !== overflow) setMeasured(now);
  }, [seen, boxWidth, shown, placed, fontSize, pointed]);

  useEffect(
    () => () => {
      editors.forEach((editor) => editor.destroy());
      editors.clear();
    },
    [editors],
  );

  useEffect(() => {
    if (cursor) reveal(cursor);
  }, [cursor, placed]);

  useEffect(() => {
    if (target && !seen) box.current?.scrollIntoView({ block: "nearest" });
    if (target) editors.get(target.dialect)?.goTo(target.line);
  }, [target, seen]);

  const spot = pointed ?? cursor;
  const lit = useMemo(() => counterparts(columns, spot), [columns, spot]);
  useLayoutEffect(() => columns.forEach(({ dialect }, index) => editors.get(dialect)?.light(lit[index] ?? [])), [lit]);

  const style = {
    "--pkw-line": `${lineHeight}px`,
    "--pkw-size": `${fontSize}px`,
    "--pkw-digits": String(Math.max(...columns.map((column) => column.lines.length))).length,
  };
  return (
    <div class="pkw-aligned" style={style}>
      <div class="pkw-box" ref={box} tabIndex={-1}>
        <div class="pkw-heads">
          {panes.map((pane) => (
            <PaneHead
              key={pane.dialect}
              bench={bench}
              pane={pane}
              replace={(text) => editors.get(pane.dialect)?.replace(text)}
            />
          ))}
        </div>
        <div class={`pkw-columns ${wrapping ? "pkw-wrapped" : ""}`} style={{ minHeight: `${height * lineHeight}px` }}>
          {(["cuda", "hip", "sycl"] as const).map((dialect) => (
            <div key={dialect} data-pane={dialect} hidden={!shown.includes(dialect)} />
          ))}
        </div>
      </div>
      <div
        class="pkw-slider"
        ref={slider}
        tabIndex={-1}
        hidden={overflow < 2}
        onScroll={(event) => scrolled(event.currentTarget.scrollLeft)}
      >
        <div style={{ width: `calc(100% + ${overflow}px)` }} />
      </div>
      <Why columns={columns} lit={lit} spot={spot} editable={editable.includes(true)} />
    </div>
  );
}
