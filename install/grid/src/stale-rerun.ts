import { Dialog, Notification, showDialog } from '@jupyterlab/apputils';
import type { Cell } from '@jupyterlab/cells';
import { NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import { Widget } from '@lumino/widgets';

import { element } from './dom';
import type { Layout, Step } from './stale-channel';
import type { StaleState } from './stale-state';

/** Cells that keep outdating each other, as through a file, would otherwise run for ever. */
const MAX_RUNS = 3;
const MAX_TITLE = 60;
const NOTICE_MS = 5000;

/** Runs the stale cells, up to the first that fails. */
export async function rerunStale(panel: NotebookPanel, state: StaleState): Promise<void> {
  if (state.rerunning) {
    return;
  }
  state.rerunning = true;
  try {
    const notice = await new Rerun(panel, state).run();
    if (notice) {
      Notification.info(notice, { autoClose: NOTICE_MS });
    }
  } finally {
    state.rerunning = false;
    state.expire();
  }
}

class Rerun {
  private readonly runs = new Map<string, number>();
  /** Each approval is good for one run. */
  private readonly approved = new Set<string>();
  private readonly skipped: string[] = [];

  constructor(
    private readonly panel: NotebookPanel,
    private readonly state: StaleState
  ) {}

  /** Returns what the user should be told, if anything. Each run can change the plan, so it is asked for anew. */
  async run(): Promise<string> {
    while (!this.panel.isDisposed) {
      const notebook = this.state.layout();
      const answer = await this.state.channel.ask({ op: 'plan', notebook, skip: this.skipped });
      if (!answer) {
        return 'No scaup kernel is running.';
      }
      const steps = answer.steps ?? [];
      const doubtful = steps.filter(step => step.caution && !this.approved.has(step.id));
      if (steps.length === 0) {
        return this.runs.size + this.skipped.length > 0 ? '' : 'No cell is out of date.';
      }
      const batch = steps.slice(0, answer.batch);
      if (batch.some(step => this.runs.get(step.id) === MAX_RUNS)) {
        return 'Some cells keep changing what others read, so the rerun was stopped.';
      }
      if (!(doubtful.length > 0 ? await this.ask(doubtful) : await this.runBatch(batch, notebook))) {
        break;
      }
    }
    return '';
  }

  /** Returns false if the rerun must stop. */
  private async runBatch(steps: Step[], planned: Layout): Promise<boolean> {
    const sources = new Map(planned.cells.map(({ id, source }) => [id, source]));
    for (const { id } of steps) {
      const cell = this.panel.content.widgets.find(widget => widget.model.id === id);
      // The user is changing it, and its new text has not been checked for what is unsafe to repeat.
      if (!cell || cell.model.sharedModel.getSource() !== sources.get(id)) {
        return false;
      }
      if (!(await this.state.channel.ask({ op: 'repeat', id })) || !(await this.runCell(cell))) {
        return false;
      }
    }
    return true;
  }

  private async runCell(cell: Cell): Promise<boolean> {
    const { content, sessionContext } = this.panel;
    const { id } = cell.model;
    this.runs.set(id, (this.runs.get(id) ?? 0) + 1);
    this.approved.delete(id);
    const succeeded = await NotebookActions.runCells(content, [cell], sessionContext).catch(() => false);
    if (!succeeded && !cell.isDisposed) {
      content.activeCellIndex = content.widgets.indexOf(cell);
      void content.scrollToItem(content.activeCellIndex);
    }
    return succeeded;
  }

  /** Returns false if the user cancels. */
  private async ask(steps: Step[]): Promise<boolean> {
    const one = steps.length === 1;
    const items = steps.map(step => element('li', 'caution', element('code', 'title', this.title(step.id)), ` ${step.caution}.`));
    const { button } = await showDialog({
      title: one ? 'Run this cell again?' : 'Run these cells again?',
      body: new Widget({ node: element('ul', 'cautions', ...items) }),
      buttons: [
        Dialog.cancelButton(),
        Dialog.okButton({ label: one ? 'Skip it' : 'Skip them', actions: ['skip'], className: 'jp-mod-reject' }),
        Dialog.okButton({ label: one ? 'Run it' : 'Run them' })
      ],
      defaultButton: 0
    });
    steps.forEach(step => (button.actions.includes('skip') ? this.skipped.push(step.id) : this.approved.add(step.id)));
    return button.accept;
  }

  private title(id: string): string {
    const cell = this.panel.content.widgets.find(widget => widget.model.id === id);
    const text = (cell?.model.sharedModel.getSource() ?? '').trim().replace(/\s+/g, ' ');
    return text.length > MAX_TITLE ? `${text.slice(0, MAX_TITLE - 1)}…` : text;
  }
}
