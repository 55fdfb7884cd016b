/** The words of `--device`, as one choice for each dialect. */
import type { DeviceRow } from "./channel";
import { DIALECTS } from "./report";
import type { Dialect } from "./report";

/** Empty for the best there is. A word that names no dialect holds for each that its device can run. */
export function chosenFor(words: string, dialect: Dialect, rows: DeviceRow[]): string {
  const all = words.split(",").map((word) => word.trim());
  const named = all.find((word) => word.startsWith(`${dialect}=`))?.slice(dialect.length + 1);
  const matching = (word: string) => rows.find((row) => row.dialect === dialect && word && row.device.startsWith(word));
  return named === undefined ? (all.map(matching).find(Boolean)?.device ?? "") : (matching(named)?.device ?? named);
}

export function withChoice(words: string, dialect: Dialect, device: string, rows: DeviceRow[]): string {
  return DIALECTS.flatMap((other) => {
    const chosen = other === dialect ? device : chosenFor(words, other, rows);
    return chosen ? [`${other}=${chosen}`] : [];
  }).join(",");
}
