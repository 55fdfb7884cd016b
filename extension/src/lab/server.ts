/** Requests to the Jupyter server's part of the workbench. */
import { URLExt } from "@jupyterlab/coreutils";
import { ServerConnection } from "@jupyterlab/services";
import { Refusal } from "../model/channel";
import type { FileRequests, Reply } from "../model/channel";

export class Server {
  private readonly saving = new Set<Promise<unknown>>();

  constructor(private readonly settings: ServerConnection.ISettings) {}

  /** Resolves when the saves that are under way have ended. */
  get idle(): Promise<unknown> {
    return Promise.allSettled(this.saving);
  }

  request<Type extends keyof FileRequests>(
    folder: string,
    type: Type,
    given: FileRequests[Type][0],
  ): Promise<FileRequests[Type][1]> {
    const asking = this.post(folder, { type, ...given }).finally(() => this.saving.delete(asking));
    if (type === "save") this.saving.add(asking);
    return asking as Promise<FileRequests[Type][1]>;
  }

  private async post(folder: string, request: object): Promise<unknown> {
    const url = URLExt.join(this.settings.baseUrl, "porting-kit/files", URLExt.encodeParts(folder));
    const init = { method: "POST", body: JSON.stringify(request) };
    const response = await ServerConnection.makeRequest(url, init, this.settings);
    if (response.status === 404)
      throw new Refusal("The Jupyter server has not loaded porting_kit_server. Restart the server.");
    if (!response.ok) throw await ServerConnection.ResponseError.create(response);
    const { result, error } = (await response.json()) as Reply;
    if (error) throw new Refusal(error.message, error.kind);
    return result;
  }
}
