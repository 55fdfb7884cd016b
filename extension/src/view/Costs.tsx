/** Each kernel's bytes and operations, the bound that they put on its time, and a roofline for each GPU. */
import type { JSX } from "preact";
import type { Bound, Costs as Stored, Roofline } from "../model/report";
import { amount, duration, label } from "../model/wording";
import { Faint } from "./parts";

function operations(row: Bound): string {
  const kinds = (["half", "float", "double", "matrix"] as const).filter((kind) => row[`${kind}_operations`]);
  return kinds.map((kind) => `${amount(row[`${kind}_operations`])} ${kind}`).join(", ") || "0";
}

const COLUMNS: [string, (row: Bound) => string][] = [
  ["At least", (row) => duration(row.bound_ms)],
  ["Launches", (row) => row.launches.toLocaleString("en")],
  ["Read", (row) => amount(row.read_bytes, "B")],
  ["Written", (row) => amount(row.written_bytes, "B")],
  ["Distinct", (row) => amount(row.distinct_bytes, "B")],
  ["Shared", (row) => amount(row.shared_bytes, "B")],
  ["Operations", operations],
  ["Occupancy", ({ occupancy }) => (occupancy === null ? "" : `${Math.round(100 * occupancy)}%`)],
];

export function Costs({ costs: { rows, plots, model, legend } }: { costs: Stored }): JSX.Element {
  return (
    <>
      <div class="pkw-scroll pkw-tall">
        <table class="pkw-costs">
          <thead>
            <tr>
              <th colSpan={2}>Kernel</th>
              <th>Dialect</th>
              <th>GPU</th>
              {COLUMNS.map(([title]) => (
                <th class="pkw-figure">{title}</th>
              ))}
              <th>Limited by</th>
            </tr>
          </thead>
          {[...Map.groupBy(rows, (row) => row.number).values()].map((own) => (
            <tbody>
              {own.map((row, index) => (
                <tr>
                  {index === 0 && (
                    <>
                      <td rowSpan={own.length}>{row.number}</td>
                      <td rowSpan={own.length}>
                        <code>{row.kernel}</code>
                      </td>
                    </>
                  )}
                  <td>{label(row.dialect)}</td>
                  <td>{row.gpu}</td>
                  {COLUMNS.map(([, text]) => (
                    <td class="pkw-figure">{text(row)}</td>
                  ))}
                  <td>{row.limited_by}</td>
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
      <div class="pkw-rooflines">
        {plots.map((plot) => (
          <Plot plot={plot} />
        ))}
      </div>
      <Faint>
        {model} {plots.length > 0 && legend}
      </Faint>
    </>
  );
}

function Plot({ plot }: { plot: Roofline }): JSX.Element {
  return (
    <figure>
      <figcaption>{plot.title}</figcaption>
      <svg viewBox={plot.view_box} role="img" aria-label={`The roofline of ${plot.title}`}>
        <path class="pkw-axes" d={plot.axes} />
        <path class="pkw-roofs" d={plot.roofs} />
        <path class="pkw-whiskers" d={plot.whiskers} />
        {plot.labels.map(({ x, y, text, anchor }) => (
          <text x={x} y={y} text-anchor={anchor}>
            {text}
          </text>
        ))}
        {plot.points.map(({ x, y, text, anchor }) => (
          <>
            <circle cx={x} cy={y} r={3.5} />
            <text
              class="pkw-point"
              x={x + (anchor === "end" ? -4 : 5)}
              y={y + (anchor === "end" ? -5 : 13)}
              text-anchor={anchor}
            >
              {text}
            </text>
          </>
        ))}
      </svg>
    </figure>
  );
}
