/** The device that runs each dialect, and the architectures to compile for. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Bench } from "../model/bench";
import type { DeviceRow } from "../model/channel";
import { chosenFor, withChoice } from "../model/devices";
import { DIALECTS } from "../model/report";
import { label } from "../model/wording";
import { Faint, Prose } from "./parts";

export function Hardware({ bench }: { bench: Bench }): JSX.Element | null {
  const [rows, setRows] = useState<DeviceRow[] | null>(null);
  const { source } = bench;
  useEffect(() => {
    if (source)
      void bench.attempt(async () => setRows((await bench.host.channel.request("devices", { source })).devices));
  }, [bench]);
  const controls = bench.controls ?? bench.lineControls;
  if (!controls) return null;
  const words = controls.device;
  const onSubmit = (event: Event) => {
    event.preventDefault();
    void bench.runner.verify();
  };
  return (
    <form class="pkw-inputs" onSubmit={onSubmit}>
      <div class="pkw-fields">
        {rows &&
          DIALECTS.map((dialect) => {
            const offered = rows.filter((row) => row.dialect === dialect);
            const chosen = chosenFor(words, dialect, rows);
            return (
              <label key={dialect}>
                {label(dialect)} on
                <select
                  value={chosen}
                  onChange={(event) =>
                    bench.setControls({ device: withChoice(words, dialect, event.currentTarget.value, rows) })
                  }
                >
                  <option value="">best available</option>
                  {offered.map((row) => (
                    <option value={row.device} disabled={!row.usable}>
                      {row.device}: {row.name}
                    </option>
                  ))}
                  {chosen && !offered.some((row) => row.device === chosen) && (
                    <option value={chosen}>{chosen}: not available</option>
                  )}
                </select>
              </label>
            );
          })}
        <label>
          Also compile for
          <input
            size={22}
            placeholder="sm_90,gfx942"
            value={controls.arch}
            onInput={(event) => bench.setControls({ arch: event.currentTarget.value })}
          />
        </label>
        <button type="submit">Apply</button>
      </div>
      {!rows && <Faint>Looking for devices…</Faint>}
      {rows
        ?.filter((row) => !row.usable)
        .map((row) => (
          <Faint>
            <code>{row.device}</code>
            {row.dialect && `, for ${label(row.dialect)}`}: <Prose text={row.reason} />.
          </Faint>
        ))}
    </form>
  );
}
