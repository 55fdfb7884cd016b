/** The whole view, for a cell's output and for a tab. */
import { render } from "preact";
import type { JSX } from "preact";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import { Banner } from "./Banner";
import { Details } from "./Details";
import { Diagnoses } from "./Diagnoses";
import { Hardware } from "./Hardware";
import { Inputs } from "./Inputs";
import { takeKeys } from "./keys";
import { Messages } from "./Messages";
import { Panes } from "./Panes";
import type { Wanted } from "./Panes";
import { Sources } from "./Sources";

/** Returns a function that takes the view down again. */
export function mount(parent: HTMLElement, bench: Bench): () => void {
  render(<Guarded bench={bench} />, parent);
  const releaseKeys = takeKeys(parent, bench);
  return () => {
    releaseKeys();
    render(null, parent);
  };
}

function Guarded({ bench }: { bench: Bench }): JSX.Element {
  const [error] = useErrorBoundary() as [unknown, unknown];
  return error ? (
    <p role="alert">This report is damaged and cannot be drawn. Run its cell again.</p>
  ) : (
    <Workbench bench={bench} />
  );
}

function Workbench({ bench }: { bench: Bench }): JSX.Element {
  const [, redraw] = useState({});
  useLayoutEffect(() => bench.subscribe(() => redraw({})), [bench]);
  const [wanted, want] = useState<Wanted | null>(null);
  const [inputs, showInputs] = useState(false);
  const [hardware, showHardware] = useState(false);
  const [sources, showSources] = useState(false);
  const { source, host } = bench;

  const checking = !!(bench.controls ?? bench.lineControls)?.check;

  return (
    <div
      class="pkw tex2jax_ignore mathjax_ignore"
      style={{ "--pkw-height": `${host.preferences.paneHeight}px` }}
      onFocusOut={() => bench.documents.flush()}
    >
      <Banner bench={bench} />
      {!bench.stale && <Diagnoses report={bench.report} want={want} />}
      <Messages bench={bench} />
      {(source ?? bench.report.files.cuda) && (
        <Panes bench={bench} wanted={wanted} want={want}>
          {source && (
            <>
              <button class="pkw-primary" title="Shift+Enter" onClick={() => void bench.runner.verify()}>
                Verify
              </button>
              <button
                title="Look for races and memory faults, and count how each line uses memory"
                aria-pressed={checking}
                onClick={() => {
                  bench.setControls({ check: !checking });
                  void bench.runner.verify();
                }}
              >
                Check
              </button>
              <button aria-expanded={inputs} onClick={() => showInputs(!inputs)}>
                {inputs ? "▾" : "▸"} Arguments and sizes
              </button>
              <button aria-expanded={hardware} onClick={() => showHardware(!hardware)}>
                {hardware ? "▾" : "▸"} Devices
              </button>
              {source.in_tab && (
                <button aria-expanded={sources} onClick={() => showSources(!sources)}>
                  {sources ? "▾" : "▸"} Files
                </button>
              )}
              {sources && <Sources bench={bench} />}
              {inputs && <Inputs bench={bench} />}
              {hardware && <Hardware bench={bench} />}
            </>
          )}
          {!source && <span class="pkw-faint">Read-only. To edit the panes, use %%port or %port.</span>}
        </Panes>
      )}
      {bench.report.files.cuda && <Details bench={bench} want={want} />}
    </div>
  );
}
