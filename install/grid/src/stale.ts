import type { JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { INotebookTracker, type NotebookPanel } from '@jupyterlab/notebook';

import { StaleMarks } from './stale-marks';
import { rerunStale } from './stale-rerun';
import { StaleState } from './stale-state';

const RERUN_COMMAND = 'scaup:rerun-stale';

const states = new WeakMap<NotebookPanel['context'], StaleState>();

export function staleStateOf({ context }: NotebookPanel): StaleState {
  const state = states.get(context) ?? new StaleState(context);
  states.set(context, state);
  return state;
}

function addMarks(panel: NotebookPanel): undefined {
  const state = staleStateOf(panel);
  new StaleMarks(panel.content, state, () => void rerunStale(panel, state));
}

export const stalePlugin: JupyterFrontEndPlugin<void> = {
  id: 'scaup-grid:stale',
  description: 'Marks the outputs that are out of date, and reruns their cells on request.',
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ICommandPalette],
  activate: (app, notebooks: INotebookTracker, palette: ICommandPalette | null) => {
    app.docRegistry.addWidgetExtension('Notebook', { createNew: addMarks });
    app.commands.addCommand(RERUN_COMMAND, {
      label: 'Rerun Stale Cells',
      caption: 'Run the cells that are out of date, in order',
      isEnabled: () => notebooks.currentWidget !== null,
      execute: () => notebooks.currentWidget && rerunStale(notebooks.currentWidget, staleStateOf(notebooks.currentWidget))
    });
    palette?.addItem({ command: RERUN_COMMAND, category: 'Notebook Operations' });
  }
};
