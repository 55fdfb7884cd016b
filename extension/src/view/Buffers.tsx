/** The table of buffers, the tolerance that they are judged by, and a close look at one of them. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import { failsProbe, portsOf } from "../model/report";
import type { BufferRow } from "../model/report";
import { figure, label, listed, pairing, whole } from "../model/wording";
import { Inspector } from "./Inspector";
import { Badge, Faint } from "./parts";
import { Tolerance } from "./Tolerance";

const ORDER = ["different", "inconclusive", "close", "identical"];
const keyOf = (row: BufferRow) => `${row.dialect} ${row.buffer}`;

/** A stored report may have no relative error for integers, and then holds 0. */
function errorsOf({ max_abs: abs, max_rel: rel, max_ulp: ulp }: BufferRow): string[] {
  return abs !== 0 && rel === 0 ? [figure(abs), "–", "–"] : [abs, rel, ulp].map(figure);
}

export function Buffers({ bench }: { bench: Bench }): JSX.Element {
  const { report } = bench;
  const { buffers, buffers_left_out: leftOut } = report;
  const [picked, pick] = useState<string | null>(null);
  const rows = buffers.toSorted((one, other) => ORDER.indexOf(one.verdict) - ORDER.indexOf(other.verdict));
  const chosen = rows.find((row) => keyOf(row) === picked) ?? rows.find((row) => row.verdict !== "identical");
  const probed = portsOf(report).filter((name) => failsProbe(report, name));
  const hasDigits = rows.some((row) => row.digits != null);
  if (rows.length === 0) {
    const isUnfinished = Object.keys(report.unfinished ?? {}).length > 0;
    return <Faint>{isUnfinished ? "The buffers come with the verdict." : "No buffers have been compared."}</Faint>;
  }
  return (
    <>
      {probed.length > 0 && (
        <p class="pkw-notice pkw-probe">
          The rows and maps of {listed(probed.map(label))} are from a probe, not from the program's own input. The
          banner says which, and how to rerun it.
        </p>
      )}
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
              {hasDigits && (
                <th
                  class="pkw-figure"
                  title="The original's significant digits after rounding error, shown where they decided the verdict"
                >
                  Digits
                </th>
              )}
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
                  <Partner row={row} />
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
                {hasDigits && <td class="pkw-figure">{row.digits == null ? "–" : figure(row.digits)}</td>}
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

function Partner({ row }: { row: BufferRow }): JSX.Element | null {
  const paired = pairing(row);
  return (
    paired && (
      <span class="pkw-partner">
        {" "}
        = <code>{paired.partner}</code> <span class="pkw-faint">{paired.how}</span>
      </span>
    )
  );
}
