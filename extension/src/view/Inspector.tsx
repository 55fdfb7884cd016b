/** One buffer of one port: where it differs, by how much, and the values themselves. */
import type { JSX, TargetedEvent } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import { messageOf } from "../model/notices";
import { failsProbe } from "../model/report";
import type { BufferRow, ErrorMap, Region, Sample } from "../model/report";
import { counted, figure, label, whole } from "../model/wording";
import { ErrorPlot } from "./ErrorPlot";
import { Faint, Prose } from "./parts";

const SHAPE_SOURCES = { given: "", array: "the array's shape", launch: "going by the launch" };

export function Inspector({ bench, row }: { bench: Bench; row: BufferRow }): JSX.Element {
  const { dialect, buffer } = row;
  const { maps, run } = bench.report;
  const stored = maps.find((candidate) => candidate.dialect === dialect && candidate.buffer === buffer);
  const [asked, ask] = useState<{ columns: number | null; window: Region | null }>({ columns: null, window: null });
  const [fetched, setFetched] = useState<ErrorMap | null>(null);
  const [problem, setProblem] = useState("");
  const needsKernel =
    row.verdict !== "identical" && row.values > 0 && (!stored || asked.columns !== null || asked.window !== null);
  useEffect(() => {
    let wanted = true;
    setFetched(null);
    setProblem("");
    if (needsKernel) {
      bench.map({ dialect, buffer, ...asked }).then(
        (map) => wanted && setFetched(map),
        (error: unknown) => wanted && setProblem(messageOf(error)),
      );
    }
    return () => (wanted = false);
  }, [run, asked, needsKernel]);

  const map = fetched ?? stored;
  const onColumns = (event: TargetedEvent<HTMLInputElement>) => {
    const { value, valueAsNumber } = event.currentTarget;
    ask({ columns: value === "" ? null : valueAsNumber, window: null });
  };
  return (
    <section class="pkw-inspector" aria-label={`${buffer} in ${label(dialect)}`}>
      <p>
        <b>
          <code>{buffer}</code> in {label(dialect)}
          {failsProbe(bench.report, dialect) && ", on the probe"}:
        </b>{" "}
        <Prose
          text={row.detail || (row.verdict === "identical" ? "agrees bit for bit." : "agrees within tolerance.")}
        />{" "}
        {map?.remark}
      </p>
      {problem && <p role="alert">{problem}</p>}
      {needsKernel && !fetched && !problem && <Faint>Summarising…</Faint>}
      {map && (
        <div class="pkw-plots">
          <div class={map.columns === null ? "pkw-wide" : ""}>
            <ErrorPlot map={map} zoom={(window) => ask({ ...asked, window })} />
            <div class="pkw-fields">
              <label title="The length of a row. 0 draws the buffer as a line.">
                Columns
                <input type="number" min={0} step={1} placeholder={String(map.columns ?? "")} onChange={onColumns} />
              </label>
              {asked.window && <button onClick={() => ask({ ...asked, window: null })}>Zoom out</button>}
              <span class="pkw-faint">
                {map.shape_from ? SHAPE_SOURCES[map.shape_from] : "Give the length of a row to see a heat map."}
              </span>
            </div>
          </div>
          <div class="pkw-values">
            {map.ulps.length > 0 && <Histogram map={map} />}
            <Samples title="First" map={map} samples={map.first} />
            <Samples title="Worst" map={map} samples={map.worst} />
          </div>
        </div>
      )}
    </section>
  );
}

/** Heights are logarithmic, so that one value shows beside a hundred million. */
function Histogram({ map }: { map: ErrorMap }): JSX.Element {
  const bars = map.ulps.map((count, bucket) => ({
    count,
    name: bucket === 0 ? "0" : figure(2 ** (bucket - 1)),
    bucket,
  }));
  if (map.non_finite > 0) bars.push({ count: map.non_finite, name: "∞", bucket: -1 });
  const tallest = Math.log1p(Math.max(1, ...bars.map((bar) => bar.count)));
  const range = (bucket: number) =>
    bucket < 0
      ? "NaN or infinity on one side only"
      : bucket < 2
        ? `${bucket} ULP`
        : `${figure(2 ** (bucket - 1))} to ${figure(2 ** bucket - 1)} ULP`;
  const told = bars.map(({ count, bucket }) => `${range(bucket)}: ${counted(count, "value")}`);
  const every = Math.ceil(bars.length / 7);
  return (
    <figure class="pkw-histogram">
      <figcaption>
        <b>Distance in ULP</b>{" "}
        <span class="pkw-faint">steps between neighbouring floats; both axes are logarithmic</span>
      </figcaption>
      <div role="img" aria-label={`ULP histogram. ${told.filter((_, index) => bars[index]?.count).join("; ")}`}>
        {bars.map(({ count, name }, index) => (
          <div title={told[index]}>
            <small>{count > 0 && (bars.length <= 8 || index === 0) && whole(count)}</small>
            <i style={{ height: `${(Math.log1p(count) / tallest) * 56}px` }} />
            <span>
              {((bars.length - 1 - index) % every === 0 && (index === 0 || index >= every)) || index === 0 ? name : ""}
            </span>
          </div>
        ))}
      </div>
    </figure>
  );
}

function Samples({ title, map, samples }: { title: string; map: ErrorMap; samples: Sample[] }): JSX.Element | null {
  const { columns } = map;
  const place = ({ index, field }: Sample) =>
    (columns ? `[${Math.floor(index / columns)}][${index % columns}]` : `[${index}]`) + field;
  if (samples.length === 0) return null;
  return (
    <table class="pkw-samples" aria-label={`${title} elements`}>
      <thead>
        <tr>
          <th>{title}</th>
          {["CUDA", label(map.dialect), "Error", "ULP"].map((name) => (
            <th class="pkw-figure">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {samples.map((sample) => (
          <tr title={`Element ${whole(sample.index)}. Relative error ${figure(sample.rel)}`}>
            <td>
              {sample.wrong ? "≠" : "≈"} <code>{place(sample)}</code>
            </td>
            {[sample.expected, sample.actual, figure(sample.abs), sample.ulp === null ? "" : figure(sample.ulp)].map(
              (text) => (
                <td class="pkw-figure">{text}</td>
              ),
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
