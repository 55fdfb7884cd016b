/** The workbench as a tab on a .cu file. */
import { ABCWidgetFactory, DocumentWidget } from "@jupyterlab/docregistry";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import type { Message } from "@lumino/messaging";
import { Widget } from "@lumino/widgets";
import type { Bench } from "../model/bench";
import { mount } from "../view/Workbench";
import type { Services } from "./services";
import { FACTORY, TabDocument } from "./tabDocument";

export class TabFactory extends ABCWidgetFactory<Tab> {
  private readonly documents = new WeakMap<DocumentRegistry.Context, { bench: Bench; tabs: Tab[] }>();

  constructor(
    private readonly services: Services,
    private readonly open: (path: string) => Promise<unknown>,
  ) {
    // As base64, a file that is not UTF-8 throughout still opens.
    super({ name: FACTORY, label: FACTORY, fileTypes: ["cuda"], modelName: "base64" });
  }

  protected createNewWidget(context: DocumentRegistry.Context): Tab {
    const replaceBy = async (path: string) => {
      await this.open(path);
      this.documents.get(context)?.tabs.forEach((tab) => tab.isDisposed || tab.close());
    };
    const shared = this.documents.get(context) ?? {
      bench: new TabDocument(context, this.services, replaceBy).bench,
      tabs: [],
    };
    const tab = new Tab(context, shared.bench, this.services);
    this.documents.set(context, { ...shared, tabs: [...shared.tabs, tab] });
    return tab;
  }
}

export class Tab extends DocumentWidget {
  constructor(context: DocumentRegistry.Context, bench: Bench, services: Services) {
    super({ context, content: new Widget() });
    const { node } = this.content;
    const unmount = mount(node, bench);
    this.content.addClass("pkw-tab");
    services.views.set(node, bench);
    this.disposed.connect(() => {
      services.views.delete(node);
      unmount();
    });
  }

  protected override onActivateRequest(message: Message): void {
    super.onActivateRequest(message);
    if (!this.node.contains(document.activeElement)) this.node.querySelector<HTMLElement>(".pkw-primary")?.focus();
  }
}
