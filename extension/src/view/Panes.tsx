/** The source: which file and which panes are on show, and any conflicts in them. */
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import { compare } from "../model/comparison";
import { conflictsIn } from "../model/conflicts";
import { withCoverage } from "../model/coverage";
import { panesOf } from "../model/panes";
import type { Pane } from "../model/panes";
import type { Diagnostic, Dialect } from "../model/report";
import { checkMarks, counted, label } from "../model/wording";
import { Aligned } from "./Aligned";
import type { Editor } from "./editors";
import { Badge, Tabs, useSettled, useWidth } from "./parts";

const LEAST_PANE_PIXELS = 250;
// Above this many characters, comparing the panes at each key would slow typing.
const LONG_TEXT = 15000;
const MAIN = "";

/** A line that the user has asked to see. It counts from 1, in the report's text unless it is `current`. */
export interface Wanted extends Omit<Diagnostic, "message"> {
  current?: boolean;
}

interface Props {
  bench: Bench;
  wanted: Wanted | null;
  want: (wanted: Wanted) => void;
  children: ComponentChildren;
}

const tabOf = (pane: Pane) => (pane.isMain ? MAIN : (pane.file.of ?? pane.file.name));

export function Panes({ bench, wanted, want, children }: Props): JSX.Element {
  const { report, host } = bench;
  const root = useRef<HTMLDivElement>(null);
  const room = Math.max(1, Math.floor((useWidth(root) || Infinity) / LEAST_PANE_PIXELS));
  // The panes that were asked for last come first, and a narrow window drops the others.
  const [asked, setAsked] = useState(() =>
    (["cuda", "sycl", "hip"] as Dialect[]).filter((dialect) => !host.preferences.hiddenPanes.includes(dialect)),
  );
  const [chosenTab, setTab] = useState(MAIN);
  const [folding, setFolding] = useState(host.preferences.foldUnchanged);
  const [wrapping, setWrapping] = useState(host.preferences.wrapLines);

  const all = panesOf(report);
  const tabs = [...new Set(all.map(tabOf))];
  const tab = tabs.includes(chosenTab) ? chosenTab : MAIN;
  const own = all.filter((pane) => tabOf(pane) === tab);
  const fitting = asked.filter((dialect) => own.some((pane) => pane.dialect === dialect)).slice(0, room);
  const shown = fitting.length > 0 ? own.filter((pane) => fitting.includes(pane.dialect)) : own.slice(0, 1);
  const editors = useMemo(() => new Map<Dialect, Editor>(), [tab]);

  const versions = own.map((pane) => ({ ...pane, text: bench.documents.text(pane) }));
  const [cudaText, hipText, syclText] = versions.map((version) => version.text);
  const texts = useMemo(() => versions.map((version) => version.text), [cudaText, hipText, syclText]);
  const settled = useSettled(
    texts,
    texts.some((text) => text.length > LONG_TEXT),
  );
  // An edit anywhere, or another argument, may change which lines run.
  const coverage = bench.stale ? undefined : report.coverage;
  const columns = useMemo(() => {
    const marks = [...report.diagnostics, ...checkMarks(report)];
    const compared = compare(versions, report.notes, marks, bench.failure?.diagnostics ?? []);
    return withCoverage(compared, versions, coverage ?? []);
  }, [report, tab, bench.failure, settled, coverage]);
  const shownKey = shown.map((pane) => pane.dialect).join();
  const shownColumns = useMemo(
    () => columns.filter((column) => shownKey.includes(column.dialect)),
    [columns, shownKey],
  );

  const show = (dialect: Dialect) => setAsked((before) => [dialect, ...before.filter((other) => other !== dialect)]);
  const wantedPane = all.find((pane) => pane.dialect === wanted?.dialect && pane.file.name === wanted.file);
  const arrived = shown.some((pane) => pane === wantedPane);
  useEffect(() => {
    if (!wantedPane) return;
    setTab(tabOf(wantedPane));
    if (!arrived) show(wantedPane.dialect);
  }, [wanted]);
  const visited = useRef<Wanted | null>(null);
  const target = useMemo(() => {
    if (!wanted || !arrived || visited.current === wanted) return null;
    visited.current = wanted;
    const moved = wanted.current
      ? undefined
      : columns.find((column) => column.dialect === wanted.dialect)?.moved.get(wanted.line - 1);
    return { dialect: wanted.dialect, line: moved ?? wanted.line - 1 };
  }, [wanted, arrived]);

  const replace = (pane: Pane, text: string) => {
    const editor = shown.includes(pane) ? editors.get(pane.dialect) : undefined;
    if (editor) editor.replace(text);
    else bench.documents.edit(pane, text);
  };
  return (
    <div class="pkw-panes" ref={root}>
      <div class="pkw-toolbar">
        {children}
        <span class="pkw-spring" />
        <span class="pkw-toggles" role="group" aria-label="Panes">
          {own.map(({ dialect }) => {
            const on = shownKey.includes(dialect);
            const hide = () => shown.length > 1 && setAsked(fitting.filter((other) => other !== dialect));
            return (
              <button
                key={dialect}
                class={on ? "" : "pkw-hidden-pane"}
                title={`${on ? "Hide" : "Show"} the ${label(dialect)} pane`}
                aria-pressed={on}
                onClick={() => (on ? hide() : show(dialect))}
              >
                {label(dialect)}
              </button>
            );
          })}
        </span>
        <span class="pkw-toggles" role="group" aria-label="Layout">
          <button
            aria-pressed={folding}
            title="Fold unchanged lines, and long additions"
            onClick={() => setFolding(!folding)}
          >
            Fold
          </button>
          <button aria-pressed={wrapping} title="Wrap long lines" onClick={() => setWrapping(!wrapping)}>
            Wrap
          </button>
        </span>
      </div>
      {all.map((pane) => (
        <Conflicts bench={bench} pane={pane} want={want} replace={(text) => replace(pane, text)} />
      ))}
      {tabs.length > 1 && (
        <Tabs
          title="Files"
          tabs={tabs.map((id) => ({ id, label: id || all[0]?.file.name }))}
          chosen={tab}
          choose={setTab}
        />
      )}
      {shown.length > 0 && (
        <Aligned
          key={tab}
          {...{ bench, folding, wrapping, target, editors }}
          panes={shown}
          columns={shownColumns}
          cuda={columns.find((column) => column.dialect === "cuda")}
        />
      )}
    </div>
  );
}

interface ConflictsProps extends Pick<Props, "bench" | "want"> {
  pane: Pane;
  replace: (text: string) => void;
}

function Conflicts({ bench, pane, want, replace }: ConflictsProps): JSX.Element | null {
  const conflicts = conflictsIn(bench.documents.text(pane));
  const [first] = conflicts;
  if (!first || !bench.documents.canEdit(pane)) return null;
  const { dialect, file } = pane;
  return (
    <div class="pkw-notice pkw-warning" role="alert">
      <Badge kind="warning" />
      <span>
        {counted(conflicts.length, "conflict")} in the {label(dialect)}: the CUDA changed where you had edited the port.
      </span>
      <button onClick={() => want({ dialect, file: file.name, line: first.start + 1, current: true })}>
        Show line {first.start + 1}
      </button>
      <button onClick={() => replace(first.keeping("edit"))}>Keep my edit</button>
      <button onClick={() => replace(first.keeping("translation"))}>Take the new translation</button>
    </div>
  );
}
