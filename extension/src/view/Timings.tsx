/** Kernel times with their spread, and apart from them what else a run spends time on. */
import type { JSX } from "preact";
import type { Report } from "../model/report";
import { counted, figure, label } from "../model/wording";
import { Faint } from "./parts";

const OVERHEADS: Partial<Record<string, string>> = {
  "start-up": "Start-up",
  jit: "JIT compilation",
  "copy-in": "Copies to the device",
  "copy-out": "Copies to the host",
  "copy-within": "Other copies",
};

interface Bar {
  group: string;
  dialect: string;
  device: string;
  value: number;
  spread?: [number, number];
  detail: string;
}

export function Timings({ report }: { report: Report }): JSX.Element {
  const kernels = report.timings.map(({ kernel, dialect, device, median_ms: value, ...timing }): Bar => {
    const spread: Bar["spread"] = [timing.low_ms, timing.high_ms];
    const detail = [
      timing.against_cuda && `against CUDA: ${timing.against_cuda}`,
      timing.gb_per_s && `${figure(timing.gb_per_s)} GB/s`,
      timing.gflop_per_s && `${figure(timing.gflop_per_s)} GFLOP/s`,
      `${spread.map(figure).join(" to ")} ms`,
      `warm-up ${figure(timing.warm_up_ms)} ms`,
      `launched ${counted(timing.launches, "time")}`,
      timing.path && `as ${timing.path}`,
    ]
      .filter(Boolean)
      .join(" · ");
    return { group: kernel, dialect, device, value, spread, detail };
  });
  const overheads = Object.keys(OVERHEADS)
    .flatMap((kind) => report.overheads.filter((overhead) => overhead.kind === kind))
    .map(({ kind, dialect, device, total_ms: value, count, bytes }): Bar => {
      const detail = bytes ? `${figure(bytes / 1e6)} MB in ${counted(count, "call")}` : "";
      return { group: OVERHEADS[kind] ?? kind, dialect, device, value, detail };
    });
  if (kernels.length + overheads.length === 0)
    return <Faint>Nothing has been timed. Times are taken after the verdicts.</Faint>;
  return (
    <>
      <div class="pkw-scroll pkw-tall">
        <table class="pkw-timings">
          <Bars
            title="Kernels"
            explanation="median of one launch; the line spans the middle half of the samples"
            bars={kernels}
          />
          <Bars title="Apart from the kernels" explanation="totals for one run, on a separate scale" bars={overheads} />
        </table>
      </div>
      <Faint>Times from different devices or runtimes do not rank the ports, and a CPU's say nothing of a GPU.</Faint>
    </>
  );
}

function Bars({ title, explanation, bars }: { title: string; explanation: string; bars: Bar[] }): JSX.Element | null {
  const longest = Math.max(...bars.map((bar) => Math.max(bar.value, bar.spread?.[1] ?? 0))) || 1;
  const percent = (value: number) => `${(100 * value) / longest}%`;
  if (bars.length === 0) return null;
  return (
    <tbody>
      <tr>
        <th colSpan={5}>
          {title} <span class="pkw-faint">{explanation}</span>
        </th>
      </tr>
      {[...Map.groupBy(bars, (bar) => bar.group).values()].flatMap((group) =>
        group.map(({ dialect, device, value, spread, detail, ...bar }, index) => (
          <tr>
            {index === 0 && <td rowSpan={group.length}>{spread ? <code>{bar.group}</code> : bar.group}</td>}
            <td>{label(dialect)}</td>
            <td class="pkw-track" aria-hidden="true">
              <div>
                <i class={spread ? "pkw-bar" : "pkw-bar pkw-apart"} style={{ width: percent(value) }} />
                {spread && (
                  <i class="pkw-whisker" style={{ left: percent(spread[0]), width: percent(spread[1] - spread[0]) }} />
                )}
              </div>
            </td>
            <td class="pkw-figure">{figure(value)} ms</td>
            <td class="pkw-faint">{[detail, device].filter(Boolean).join(" · ")}</td>
          </tr>
        )),
      )}
    </tbody>
  );
}
