import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';
import { Widget, type PanelLayout } from '@lumino/widgets';

import { element, SUPPRESS_SHORTCUTS } from './dom';
import type { Mark } from './stale-channel';
import type { StaleState } from './stale-state';

/** Keeps a line between each marked cell and its output. It is no part of the notebook's file. */
export class StaleMarks {
  private readonly lines = new WeakMap<Cell, MarkLine>();

  constructor(
    private readonly notebook: Notebook,
    private readonly state: StaleState,
    private readonly rerun: () => void
  ) {
    state.changed.connect(this.paint, this);
    // A moved cell has a new widget, and one out of sight gets its parts late.
    notebook.modelContentChanged.connect(this.paint, this);
    notebook.cellInViewportChanged.connect((_, cell) => this.paintCell(cell));
    notebook.disposed.connect(() => state.changed.disconnect(this.paint, this));
  }

  private paint(): void {
    this.notebook.widgets.forEach(cell => this.paintCell(cell));
  }

  private paintCell(cell: Cell): void {
    if (cell.isDisposed) {
      return;
    }
    const mark = this.state.markOf(cell.model.id);
    let line = this.lines.get(cell);
    if (mark && !line) {
      this.lines.set(cell, (line = new MarkLine(this.rerun)));
      void cell.ready.then(() => this.attach(cell));
    }
    if (line) {
      cell.toggleClass('scaup-grid-stale', mark?.stale === true);
      line.describe(mark);
    }
  }

  private attach(cell: Cell): void {
    const line = this.lines.get(cell);
    if (line && !cell.isDisposed) {
      const layout = cell.layout as PanelLayout;
      layout.insertWidget(layout.widgets.findIndex(part => part.hasClass('jp-Cell-inputWrapper')) + 1, line);
    }
  }
}

class MarkLine extends Widget {
  private readonly button = element('button', 'rerun', 'Rerun stale cells');
  private mark: Mark | undefined;

  constructor(rerun: () => void) {
    super({ node: element('div', 'mark') });
    this.button.onclick = rerun;
    // The notebook would take Enter for its own.
    this.button.onkeydown = event => ['Enter', ' '].includes(event.key) && event.stopPropagation();
    this.button.toggleAttribute(SUPPRESS_SHORTCUTS, true);
  }

  describe(mark: Mark | undefined): void {
    if (mark?.cause === this.mark?.cause && mark?.stale === this.mark?.stale) {
      return;
    }
    this.mark = mark;
    this.setHidden(!mark);
    if (mark?.stale) {
      this.node.replaceChildren(element('span', 'cause', `Out of date: ${mark.cause}.`), this.button);
    } else {
      this.node.replaceChildren(mark ? `Note: ${mark.cause}.` : '');
    }
  }
}
