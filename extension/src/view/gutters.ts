/** The marks beside a line: what changed in it or is wrong with it, and whether it ran. */
import { GutterMarker } from "@codemirror/view";
import type { Line } from "../model/comparison";
import { COVERAGE, SIGNS } from "../model/wording";

const STATE_SIGNS = { same: "", changed: "~", added: "+", edited: "✎" };

export class Mark extends GutterMarker {
  constructor(
    private readonly className: string,
    private readonly sign: string,
    private readonly title: string,
  ) {
    super();
  }

  override eq(other: Mark): boolean {
    return this.className === other.className && this.title === other.title;
  }

  override toDOM(): HTMLElement {
    const { className, sign, title } = this;
    return Object.assign(document.createElement("span"), { className, textContent: sign, title });
  }
}

export function signOf({ problems, state }: Line): Mark | null {
  const severity = (["error", "warning", "info"] as const).find((level) =>
    problems.some((one) => one.severity === level),
  );
  if (severity)
    return new Mark(`pkw-sign pkw-${severity}`, SIGNS[severity], problems.map((problem) => problem.text).join("\n"));
  if (state === "same") return null;
  return new Mark(`pkw-sign pkw-${state}`, STATE_SIGNS[state], state === "edited" ? "edited by hand" : state);
}

/** The style sheet draws its shape, since fonts differ too much in circles this small. */
export function coverageOf({ coverage }: Line): Mark | null {
  return coverage ? new Mark(`pkw-${coverage}`, "", COVERAGE[coverage]) : null;
}
