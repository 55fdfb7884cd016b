/** Where each port that is different first goes wrong. */
import type { JSX } from "preact";
import { failsProbe } from "../model/report";
import type { Diagnosis, Report } from "../model/report";
import { figure, label } from "../model/wording";
import type { Wanted } from "./Panes";
import { Prose } from "./parts";

const [WIDTH, HEIGHT, FOOT] = [260, 44, 5];

export function Diagnoses({ report, want }: { report: Report; want: (wanted: Wanted) => void }): JSX.Element {
  const told = Object.entries(report.diagnoses).flatMap(([dialect, diagnosis]) =>
    diagnosis && (diagnosis.text || diagnosis.hints.length > 0) ? [{ dialect, ...diagnosis }] : [],
  );
  return (
    <>
      {told.map(({ dialect, writer, ...diagnosis }) => (
        <div class="pkw-notice pkw-different pkw-diagnosis" data-diagnosis={dialect}>
          <div>
            <b>
              Where {label(dialect)} goes wrong{failsProbe(report, dialect) && " on the probe"}.
            </b>{" "}
            {diagnosis.text && <Prose text={`${diagnosis.text}. `} />}
            {writer && (
              <button
                class="pkw-link"
                onClick={() => want({ dialect: writer.dialect, file: writer.file, line: writer.line })}
              >
                Show the line
              </button>
            )}
            {diagnosis.hints.map((hint) => (
              <div>
                Hint: <Prose text={hint} />
              </div>
            ))}
          </div>
          <Growth errors={diagnosis.errors} launch={diagnosis.launch} />
        </div>
      ))}
    </>
  );
}

function Growth({ errors, launch }: Pick<Diagnosis, "errors" | "launch">): JSX.Element | null {
  const sizes = errors.flatMap(([, error]) => (error ? [error] : []));
  const last = errors.at(-1)?.[0] ?? 1;
  if (last < 2 || sizes.length === 0) return null;
  const [low, high] = [Math.min(...sizes), Math.max(...sizes)];
  const x = (at: number) => (WIDTH * (at - 1)) / (last - 1);
  const share = (error: number | null) =>
    error === null || low === high ? 1 : Math.log(error / low) / Math.log(high / low);
  const y = (error: number | null) => (error === 0 ? HEIGHT : (HEIGHT - FOOT) * (1 - share(error)));
  return (
    <figure>
      <svg
        width={WIDTH + 4}
        height={HEIGHT + 4}
        viewBox={`-2 -2 ${WIDTH + 4} ${HEIGHT + 4}`}
        role="img"
        aria-label="The error by launch"
      >
        <path
          class="pkw-rule"
          d={`M0 ${HEIGHT}H${WIDTH}${launch ? `M${x(Math.min(launch, last))} 0V${HEIGHT}` : ""}`}
        />
        <polyline points={errors.map(([at, error]) => `${x(at)},${y(error)}`).join(" ")} />
      </svg>
      <figcaption class="pkw-faint">
        Error after launches 1 to {last}: up to {figure(high)}, log scale
      </figcaption>
    </figure>
  );
}
