/** The JupyterLab plugin. What Notebook 7 lacks, such as the launcher, is optional. */
import { ILayoutRestorer } from "@jupyterlab/application";
import type { JupyterFrontEnd, JupyterFrontEndPlugin } from "@jupyterlab/application";
import { ICommandPalette, WidgetTracker } from "@jupyterlab/apputils";
import { IEditorExtensionRegistry, IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import type { DocumentRegistry } from "@jupyterlab/docregistry";
import { ILauncher } from "@jupyterlab/launcher";
import type { INotebookModel } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import { ISettingRegistry } from "@jupyterlab/settingregistry";
import { page } from "../model/page";
import { CellBenches } from "./cellBenches";
import { addCommands } from "./commands";
import { icon } from "./icon";
import { addLanguages } from "./languages";
import { outputFactory } from "./output";
import { Services } from "./services";
import { TabFactory } from "./tab";
import type { Tab } from "./tab";
import { FACTORY } from "./tabDocument";

const ID = "porting-kit:plugin";

async function activate(
  app: JupyterFrontEnd,
  renderers: IRenderMimeRegistry,
  languages: IEditorLanguageRegistry,
  extensions: IEditorExtensionRegistry,
  settings: ISettingRegistry | null,
  restorer: ILayoutRestorer | null,
  palette: ICommandPalette | null,
  launcher: ILauncher | null,
): Promise<void> {
  page.portingKitPlugin = true;
  const services = new Services(app.serviceManager);
  const benches = new CellBenches(services);
  const loading = settings?.load(ID);
  services.ready = Promise.resolve(loading?.then((own) => follow(own, services)).catch(console.error));
  renderers.addFactory(outputFactory(services, benches));
  app.docRegistry.addWidgetExtension("Notebook", {
    createNew: (_, context: DocumentRegistry.IContext<INotebookModel>) => benches.watchNotebook(context),
  });
  addLanguages(app.docRegistry, languages, extensions);
  addTabs(app, services, restorer);
  addCommands(app, services, palette, launcher);
  await services.ready;
}

function follow(settings: ISettingRegistry.ISettings, services: Services): void {
  const apply = () => {
    Object.assign(services.preferences, settings.composite);
    services.benches.forEach((bench) => bench.changed());
  };
  settings.changed.connect(apply);
  apply();
}

function addTabs(app: JupyterFrontEnd, services: Services, restorer: ILayoutRestorer | null): void {
  const factory = new TabFactory(services, (path) =>
    app.commands.execute("docmanager:open", { path, factory: FACTORY }),
  );
  const tracker = new WidgetTracker<Tab>({ namespace: "porting-kit" });
  factory.widgetCreated.connect((_, tab) => {
    tab.title.icon = icon;
    tab.context.pathChanged.connect(() => void tracker.save(tab));
    void tracker.add(tab);
  });
  app.docRegistry.addWidgetFactory(factory);
  void restorer?.restore(tracker, {
    command: "docmanager:open",
    args: ({ context }) => ({ path: context.path, factory: FACTORY }),
    name: ({ context }) => context.path,
  });
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: ID,
  description: "Read, edit, rerun and inspect HIP and SYCL ports of CUDA.",
  autoStart: true,
  requires: [IRenderMimeRegistry, IEditorLanguageRegistry, IEditorExtensionRegistry],
  optional: [ISettingRegistry, ILayoutRestorer, ICommandPalette, ILauncher],
  activate,
};

export default plugin;
