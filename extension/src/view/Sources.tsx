/** The further source files of a tab's program. */
import type { JSX } from "preact";
import type { Bench } from "../model/bench";
import { Faint } from "./parts";

export function Sources({ bench }: { bench: Bench }): JSX.Element | null {
  const controls = bench.controls ?? bench.lineControls;
  if (!controls) return null;
  const onSubmit = (event: Event) => {
    event.preventDefault();
    void bench.runner.verify();
  };
  return (
    <form class="pkw-inputs" onSubmit={onSubmit}>
      <div class="pkw-fields">
        <label>
          Other source files
          <input
            size={40}
            placeholder="kernels.cu util.cpp"
            value={controls.sources ?? ""}
            onInput={(event) => bench.setControls({ sources: event.currentTarget.value })}
          />
        </label>
        <button type="submit">Apply</button>
      </div>
      <Faint>
        They are built and ported with this one. Paths start at its folder. Headers are found automatically.
      </Faint>
    </form>
  );
}
