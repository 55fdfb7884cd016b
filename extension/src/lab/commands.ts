/** Palette commands, and the launcher's examples. */
import type { JupyterFrontEnd } from "@jupyterlab/application";
import type { ICommandPalette } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";
import type { ILauncher } from "@jupyterlab/launcher";
import { NotebookPanel } from "@jupyterlab/notebook";
import matmul from "../../examples/matmul.cu";
import saxpy from "../../examples/saxpy.cu";
import warpSum from "../../examples/warp_sum.cu";
import type { Bench } from "../model/bench";
import { icon } from "./icon";
import type { Services } from "./services";
import { FACTORY } from "./tabDocument";

const EXAMPLES = [
  { name: "saxpy", title: "SAXPY", caption: "A first port: one kernel and three copies", text: saxpy },
  { name: "matmul", title: "Tiled matmul", caption: "Two dimensions, shared memory and barriers", text: matmul },
  { name: "warp_sum", title: "Warp sum", caption: "Shuffles and atomics", text: warpSum },
];

export function addCommands(
  app: JupyterFrontEnd,
  services: Services,
  palette: ICommandPalette | null,
  launcher: ILauncher | null,
): void {
  const { commands } = app;
  const open = (path: string) => commands.execute("docmanager:open", { path, factory: FACTORY });

  /** The workbench in the current tab, or in the current notebook's active cell. */
  const current = (): [HTMLElement, Bench] | undefined => {
    const widget = app.shell.currentWidget;
    const scope = widget instanceof NotebookPanel ? widget.content.activeCell : widget;
    return [...services.views].find(([node]) => scope?.node.contains(node));
  };
  const currentFile = () => {
    const path = (app.shell.currentWidget as { context?: { path: string } } | null)?.context?.path;
    return path?.endsWith(".cu") ? path : null;
  };
  const actions: Record<string, { label: string; isEnabled: () => boolean; execute: () => unknown }> = {
    verify: {
      label: "Verify the Ports",
      isEnabled: () => !!current()?.[1].source,
      execute: () => current()?.[1].runner.verify(),
    },
    stop: {
      label: "Stop Verifying",
      isEnabled: () => !!current()?.[1].runner.running,
      execute: () => current()?.[1].runner.stop(),
    },
    focus: {
      label: "Go to the Workbench",
      isEnabled: () => !!current(),
      execute: () => current()?.[0].querySelector("button")?.focus(),
    },
    open: {
      label: `Open This File in the ${FACTORY}`,
      isEnabled: () => !!currentFile(),
      execute: () => open(currentFile() ?? ""),
    },
  };
  for (const [name, action] of Object.entries(actions)) {
    commands.addCommand(`porting-kit:${name}`, action);
    palette?.addItem({ command: `porting-kit:${name}`, category: FACTORY });
  }

  for (const [rank, { name, title, caption, text }] of EXAMPLES.entries()) {
    const command = `porting-kit:example-${name}`;
    commands.addCommand(command, {
      label: ({ isPalette }) => (isPalette ? `Open a Porting Example: ${title}` : title),
      icon: ({ isPalette }) => (isPalette ? undefined : icon),
      caption,
      execute: async ({ cwd }) => {
        const folder = typeof cwd === "string" ? cwd : "";
        const taken = await services.namesIn(folder);
        let file = `${name}.cu`;
        for (let copy = 2; taken.has(file); copy++) file = `${name}${copy}.cu`;
        await services.write(PathExt.join(folder, file), text);
        return open(PathExt.join(folder, file)) as Promise<unknown>;
      },
    });
    palette?.addItem({ command, category: FACTORY, args: { isPalette: true } });
    launcher?.add({ command, category: FACTORY, rank });
  }
}
