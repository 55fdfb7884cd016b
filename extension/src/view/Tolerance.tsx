/** The tolerance that the buffers are judged by, and a way to apply another. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import { figure } from "../model/wording";
import { Badge } from "./parts";

export function Tolerance({ bench }: { bench: Bench }): JSX.Element {
  const { tolerance, run } = bench.report;
  const judgedBy = { rtol: String(tolerance.rtol ?? ""), atol: String(tolerance.atol ?? "") };
  const [typed, setTyped] = useState(judgedBy);
  useEffect(() => setTyped(judgedBy), [judgedBy.rtol, judgedBy.atol]);
  const [single, double] = [tolerance.defaults.float32 ?? 0, tolerance.defaults.float64 ?? 0].map(figure);
  const judging = bench.runner.stage === "judging";
  // A stored report with no `basis` was judged by another rule for atol.
  const byNoise = bench.report.basis !== undefined;
  const placeholders = { rtol: "by type", atol: byNoise ? "by noise" : "default" };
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
            placeholder={placeholders[name]}
            disabled={!run}
            value={typed[name]}
            onInput={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
          />
        </label>
      ))}
      <button type="submit" disabled={!run || bench.runner.running} aria-disabled={judging}>
        Judge again
      </button>
      {judging && <progress aria-label="Judging again" />}
      {bench.runner.judgeProblem && (
        <span role="alert">
          <Badge kind="error" /> {bench.runner.judgeProblem}
        </span>
      )}
      <span class="pkw-faint">
        Integers must be equal. By type, rtol is {single} for float and {double} for double.
        {byNoise && " With no atol, each value's measured rounding noise takes its place."}
        {tolerance.ignore.length > 0 && ` Ignored: ${tolerance.ignore.join(", ")}.`}
      </span>
    </form>
  );
}
