/** The table of buffers, the tolerance that they are judged by, and a close look at one of them. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import type { BufferRow } from "../model/report";
import { figure, label, whole } from "../model/wording";
import { Inspector } from "./Inspector";
import { Badge, Faint } from "./parts";

const ORDER = ["different", "inconclusive", "close", "identical"];
const keyOf = (row: BufferRow) => `${row.dialect} ${row.buffer}`;

/** A stored report may have no relative error for integers, and then holds 0. */
function errorsOf({ max_abs: abs, max_rel: rel, max_ulp: ulp }: BufferRow): string[] {
  return abs !== 0 && rel === 0 ? [figure(abs), "–", "–"] : [abs, rel, ulp].map(figure);
}

export function Buffers({ bench }: { bench: Bench }): JSX.Element {
  const { buffers, buffers_left_out: leftOut } = bench.report;
  const [picked, pick] = useState<string | null>(null);
  const rows = buffers.toSorted((one, other) => ORDER.indexOf(one.verdict) - ORDER.indexOf(other.verdict));
  const chosen = rows.find((row) => keyOf(row) === picked) ?? rows.find((row) => row.verdict !== "identical");
  if (rows.length === 0) return <Faint>No buffers have been compared.</Faint>;
  return (
    <>
      <div class="pkw-scroll pkw-short">
        <table class="pkw-buffers">
          <thead>
            <tr>
              {["Buffer", "Type", "Port", "Verdict"].map((title) => (
                <th>{title}</th>
              ))}
              {["Values", "Wrong", "Max abs", "Max rel", "Max ULP"].map((title) => (
                <th class="pkw-figure">{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr
                key={keyOf(row)}
                class={row === chosen ? "pkw-chosen" : ""}
                title={row.detail}
                onClick={() => pick(keyOf(row))}
              >
                <td>
                  <button
                    class="pkw-link"
                    aria-current={row === chosen}
                    aria-label={`${row.buffer} in ${label(row.dialect)}`}
                  >
                    {row.buffer}
                  </button>
                </td>
                <td>
                  <code>{row.type}</code>
                </td>
                <td>{label(row.dialect)}</td>
                <td>
                  <Badge kind={row.verdict} />
                </td>
                {[whole(row.values), whole(row.wrong), ...errorsOf(row)].map((text) => (
                  <td class="pkw-figure">{text}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {leftOut > 0 && <Faint>{whole(leftOut)} more rows are in the report's buffers, in Python.</Faint>}
      <Tolerance bench={bench} />
      {chosen && <Inspector key={keyOf(chosen)} bench={bench} row={chosen} />}
    </>
  );
}

function Tolerance({ bench }: { bench: Bench }): JSX.Element {
  const { tolerance, run } = bench.report;
  const judgedBy = { rtol: String(tolerance.rtol ?? ""), atol: String(tolerance.atol ?? "") };
  const [typed, setTyped] = useState(judgedBy);
  useEffect(() => setTyped(judgedBy), [judgedBy.rtol, judgedBy.atol]);
  const [single, double] = [tolerance.defaults.float32 ?? 0, tolerance.defaults.float64 ?? 0].map(figure);
  const onSubmit = (event: Event) => {
    event.preventDefault();
    void bench.runner.judge(typed.rtol.trim(), typed.atol.trim());
  };
  return (
    <form class="pkw-fields" onSubmit={onSubmit}>
      {(["rtol", "atol"] as const).map((name) => (
        <label>
          {name}
          <input
            size={8}
            placeholder="by type"
            disabled={!run}
            value={typed[name]}
            onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
          />
        </label>
      ))}
      <button type="submit" disabled={!run || bench.runner.running}>
        Judge again
      </button>
      {bench.runner.judgeProblem && (
        <span role="alert">
          <Badge kind="error" /> {bench.runner.judgeProblem}
        </span>
      )}
      <span class="pkw-faint">
        Integers must be equal. By type, rtol is {single} for float and {double} for double, and atol is that times the
        buffer's typical size.{tolerance.ignore.length > 0 && ` Ignored: ${tolerance.ignore.join(", ")}.`}
      </span>
    </form>
  );
}
