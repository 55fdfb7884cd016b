/** The evidence below the panes, a tab for each kind. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import type { Severity } from "../model/report";
import { label } from "../model/wording";
import { Buffers } from "./Buffers";
import { Findings, Traffic } from "./Checks";
import { Costs } from "./Costs";
import { Output } from "./Output";
import type { Wanted } from "./Panes";
import { Badge, Faint, Prose, Tabs } from "./parts";
import { Resources } from "./Resources";
import { Timings } from "./Timings";

interface Remark {
  dialect: string;
  severity: Severity;
  message: string;
  place: Wanted;
  id?: string;
}

function remarksOf({ report, failure }: Bench): Remark[] {
  const errors = (failure?.diagnostics ?? report.diagnostics).map(
    (diagnostic): Remark => ({ ...diagnostic, severity: "error", place: { ...diagnostic, current: !!failure } }),
  );
  // A note is about a line of the CUDA.
  return [...errors, ...report.notes.map((note): Remark => ({ ...note, place: { ...note, dialect: "cuda" } }))];
}

export function Details({ bench, want }: { bench: Bench; want: (wanted: Wanted) => void }): JSX.Element {
  const { report } = bench;
  const [picked, pick] = useState<string | null>(null);
  const remarks = remarksOf(bench);
  const wrongBuffers = report.buffers.some((row) => row.verdict === "different");
  const wrongOutput = Object.values(report.stdout_diff).some((diff) => diff?.verdict === "different");
  const checked = Object.keys(report.checked).length > 0;
  const tabs = [
    { id: "buffers", label: `Buffers${wrongBuffers ? " ≠" : ""}` },
    { id: "output", label: `Output${wrongOutput ? " ≠" : ""}` },
    { id: "timings", label: "Timings" },
    ...(checked || report.findings.length ? [{ id: "findings", label: `Findings (${report.findings.length})` }] : []),
    ...(report.traffic.length ? [{ id: "traffic", label: "Memory" }] : []),
    ...(report.compiled.length ? [{ id: "resources", label: "Resources" }] : []),
    ...(report.costs ? [{ id: "costs", label: "Cost on a GPU" }] : []),
    { id: "notes", label: `Notes${remarks.length > 0 ? ` (${remarks.length})` : ""}` },
    ...(report.suggested_calls ? [{ id: "calls", label: "Launch a kernel" }] : []),
  ];
  const mostTelling = () => {
    if (bench.failure?.diagnostics.length) return "notes";
    if (report.findings.length) return "findings";
    if (wrongBuffers) return "buffers";
    if (remarks.some((remark) => remark.severity === "error")) return "notes";
    if (report.costs) return "costs";
    if (checked) return "findings";
    if (report.compiled.length) return "resources";
    if (report.suggested_calls) return "calls";
    return wrongOutput || (report.buffers.length === 0 && report.stdout.cuda) ? "output" : "buffers";
  };
  const chosen = tabs.find((tab) => tab.id === picked)?.id ?? mostTelling();
  return (
    <div class="pkw-details">
      <Tabs title="Evidence" tabs={tabs} chosen={chosen} choose={pick} />
      <div role="tabpanel" class={bench.stale && chosen !== "notes" ? "pkw-stale" : ""}>
        {bench.stale && chosen !== "notes" && report.platforms.cuda && (
          <Faint>This is from the last run, before your changes.</Faint>
        )}
        {chosen === "buffers" && <Buffers bench={bench} />}
        {chosen === "output" &&
          (report.stdout.cuda === undefined ? <Faint>Nothing has been run.</Faint> : <Output report={report} />)}
        {chosen === "timings" && <Timings report={report} />}
        {chosen === "findings" && <Findings report={report} want={want} />}
        {chosen === "traffic" && <Traffic report={report} want={want} />}
        {chosen === "resources" && <Resources report={report} want={want} />}
        {chosen === "costs" && report.costs && <Costs costs={report.costs} />}
        {chosen === "notes" && <Remarks remarks={remarks} want={want} />}
        {chosen === "calls" && <pre class="pkw-scroll pkw-printed">{report.suggested_calls}</pre>}
      </div>
    </div>
  );
}

function Remarks({ remarks, want }: { remarks: Remark[]; want: (wanted: Wanted) => void }): JSX.Element {
  if (remarks.length === 0) return <Faint>The translation has no notes.</Faint>;
  return (
    <div class="pkw-scroll">
      <table>
        <tbody>
          {remarks.map(({ dialect, severity, message, place, id }) => (
            <tr>
              <td>
                <Badge kind={severity} />
              </td>
              <td>{label(dialect)}</td>
              <td>
                <button class="pkw-link" onClick={() => want({ ...place })}>
                  {place.file}:{place.line}
                </button>
              </td>
              <td>
                <Prose text={message} /> {id && <span class="pkw-faint">[{id}]</span>}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
