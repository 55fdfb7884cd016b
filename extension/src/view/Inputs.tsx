/** The program's arguments and size constants, which all three versions get alike. */
import type { JSX } from "preact";
import type { Bench } from "../model/bench";
import { Faint } from "./parts";

export function Inputs({ bench }: { bench: Bench }): JSX.Element | null {
  const controls = bench.controls ?? bench.lineControls;
  if (!controls) return null;
  const constants = bench.report.constants;
  // A constant that was set and is gone from the source needs a control, to be cleared.
  const names = [...new Set([...constants.map((constant) => constant.name), ...Object.keys(controls.constants)])];
  const setConstant = (name: string, value: string) => {
    const entries = Object.entries({ ...controls.constants, [name]: value });
    bench.setControls({ constants: Object.fromEntries(entries.filter(([, each]) => each !== "")) });
  };
  const onSubmit = (event: Event) => {
    event.preventDefault();
    void bench.runner.verify();
  };
  return (
    <form class="pkw-inputs" onSubmit={onSubmit}>
      <div class="pkw-fields">
        <label>
          Arguments
          <input
            size={22}
            value={controls.args}
            onInput={(event) => bench.setControls({ args: event.currentTarget.value })}
          />
        </label>
        {names.map((name) => {
          const constant = constants.find((candidate) => candidate.name === name);
          return (
            <label key={name} title={constant && `${constant.file}:${constant.line}`}>
              <code>{name}</code>
              <input
                size={Math.min(24, Math.max(7, constant?.value.length ?? 0))}
                placeholder={constant?.value}
                value={controls.constants[name] ?? ""}
                onInput={(event) => setConstant(name, event.currentTarget.value)}
              />
            </label>
          );
        })}
        <button type="submit">Apply</button>
      </div>
      <Faint>These apply to the CUDA and both ports. An empty constant keeps its value in the source.</Faint>
    </form>
  );
}
