/** Questions that are asked in JupyterLab's own dialogs. */
import { Dialog, showDialog } from "@jupyterlab/apputils";
import { isRefusal } from "../model/channel";

/** Cancel is the default. */
export async function confirm(title: string, body: string, label: string): Promise<boolean> {
  const buttons = [Dialog.cancelButton(), Dialog.warnButton({ label })];
  return (await showDialog({ title, body, buttons, defaultButton: 0 })).button.accept;
}

/** Makes a request that takes ports to another name. False if the user would not have other files make way. */
export async function makingWay(request: (setAside: boolean) => Promise<unknown>, otherwise: string): Promise<boolean> {
  try {
    await request(false);
  } catch (error) {
    if (!isRefusal(error, "in-the-way")) throw error;
    const body = `${error.message} Files that are set aside are renamed to end in .bak. ${otherwise}`;
    if (!(await confirm("Set files aside?", body, "Set aside"))) return false;
    await request(true);
  }
  return true;
}
