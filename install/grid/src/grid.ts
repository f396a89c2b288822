import { ColumnWidths } from './columns';
import { copyCells, copyText } from './copy';
import { clamp, element, SUPPRESS_SHORTCUTS } from './dom';
import { ColumnHeader } from './header';
import type { View } from './protocol';
import type { Result, Span } from './result';
import { ROW_HEIGHT, Scroller } from './scroller';
import { Selection, type Position } from './selection';
import { valueNodes } from './value';

const MAX_ROWS_IN_SIGHT = 15;

/** The live view of a result. Only the cells in sight exist in the page. */
export class Grid {
  readonly node: HTMLElement;

  private readonly body = element('div', 'body');
  private readonly corner = element('div', 'number');
  private readonly viewport: HTMLElement;
  private readonly footer = element('span', 'total');
  private readonly message = element('span', 'message');
  private readonly headers: ColumnHeader[];
  private readonly widths: ColumnWidths;
  private readonly scroller: Scroller;
  private readonly selection = new Selection();
  private readonly resizes = new ResizeObserver(() => {
    // An element that was hidden or detached may have lost its scroll position.
    this.scroller.moveTo(this.scroller.top);
    this.paint();
  });
  private readonly height: number;

  constructor(private readonly result: Result) {
    this.height = clamp(result.total, 1, MAX_ROWS_IN_SIGHT);
    this.widths = new ColumnWidths(result.table.columns.length);
    this.headers = result.table.columns.map((_, column) => this.makeHeader(column));
    const head = element('div', 'head', this.corner, ...this.headers.map(header => header.node));
    head.role = 'row';
    const spacer = element('div', 'spacer');
    this.body.style.height = `${this.height * ROW_HEIGHT}px`;
    this.body.onmousedown = this.body.onmouseover = event => this.followMouse(event);

    this.viewport = element('div', 'viewport', element('div', 'sheet', head, this.body), spacer);
    Object.assign(this.viewport, { role: 'grid', tabIndex: 0, ariaLabel: 'Query result' });
    this.viewport.toggleAttribute(SUPPRESS_SHORTCUTS, true);
    this.viewport.onkeydown = event => this.followKey(event);
    this.scroller = new Scroller(this.viewport, spacer, () => this.paint());

    this.message.role = 'status';
    this.node = element('div', 'live', this.viewport, this.makeFooter());
    this.resizes.observe(this.viewport);
  }

  dispose(): void {
    this.resizes.disconnect();
  }

  paint(): void {
    const { result, viewport } = this;
    if (!viewport.clientWidth) {
      return;
    }
    this.scroller.setLastTop(Math.max(0, result.total - this.height));
    const rows = { from: this.scroller.top, to: Math.min(this.scroller.top + this.height, result.total) };
    this.fitColumns(rows);
    const columns = this.widths.within(viewport.scrollLeft, viewport.scrollLeft + viewport.clientWidth);
    result.look(rows, columns);

    this.headers.slice(columns.from, columns.to).forEach(header => header.paint());
    const lines = Array.from({ length: rows.to - rows.from }, (_, i) => this.makeRow(rows.from + i, columns));
    this.body.replaceChildren(...lines);
    this.footer.textContent = result.error || result.footer;
    this.footer.classList.toggle('scaup-grid-error', result.error !== '');
    viewport.ariaRowCount = String(result.total + 1);
    viewport.ariaBusy = String(result.waiting);
  }

  private fitColumns(rows: Span): void {
    const { fontSize, fontFamily } = getComputedStyle(this.viewport);
    const font = `${fontSize} ${fontFamily}`;
    const { result, widths } = this;
    result.table.columns.forEach((_, column) => {
      widths.fit(column, `${result.heading(column)} ↓`, `bold ${font}`);
      for (let row = rows.from; row < rows.to; row++) {
        widths.fit(column, result.shown(result.row(row) ?? [], column) ?? '', font);
      }
    });
    const digits = Math.max(this.result.total, this.result.table.rows).toLocaleString('en').length;
    const numbers = `calc(${digits} * 7px + 14px)`;
    this.viewport.style.setProperty('--scaup-grid-columns', `${numbers} ${this.widths.template}`);
    // The horizontal scroll bar, where there is one, takes its height from the rows.
    const bar = this.viewport.offsetHeight - this.viewport.clientHeight;
    this.viewport.style.height = `${this.body.offsetTop + this.body.offsetHeight + bar}px`;
  }

  private makeHeader(column: number): ColumnHeader {
    return new ColumnHeader(this.result, column, {
      setView: view => this.setView(view),
      resize: width => {
        this.widths.drag(column, width);
        this.paint();
      }
    });
  }

  private makeRow(row: number, columns: Span): HTMLElement {
    const line = element('div', 'row', element('div', 'number', (row + 1).toLocaleString('en')));
    Object.assign(line, { role: 'row', ariaRowIndex: String(row + 2) });
    line.classList.toggle('scaup-grid-stripe', row % 2 === 1);
    const values = this.result.row(row);
    const { cursor } = this.selection;
    for (let column = columns.from; values && column < columns.to; column++) {
      const cell = element('div', 'cell', ...valueNodes(this.result.shown(values, column)));
      Object.assign(cell, { role: 'gridcell', title: values[column] ?? '' });
      Object.assign(cell.dataset, { row, column });
      cell.ariaSelected = String(this.selection.has(row, column));
      cell.style.gridColumn = String(column + 2);
      cell.classList.toggle('scaup-grid-numeric', this.result.numeric[column]);
      cell.classList.toggle('scaup-grid-cursor', row === cursor.row && column === cursor.column);
      line.append(cell);
    }
    return line;
  }

  private makeFooter(): HTMLElement {
    const button = (label: string, title: string, action: () => Promise<string>): HTMLElement =>
      Object.assign(element('button', 'button', label), { title, onclick: () => void this.report(action()) });
    const copy = button('Copy', 'Copy the selected cells, or all rows if only one cell is selected', () =>
      this.selection.single
        ? copyCells(this.result, { from: 0, to: this.result.total }, { from: 0, to: this.headers.length })
        : this.copySelection()
    );
    const copySQL = button('Copy as SQL', 'Copy a query with this sort and these filters', async () => {
      if (this.result.error || this.result.waiting) {
        return 'There is no query for this sort and filter yet.';
      }
      await copyText(this.result.sql);
      return 'Copied the query.';
    });
    return element('div', 'footer', this.footer, copy, copySQL, this.message);
  }

  private copySelection(): Promise<string> {
    return copyCells(this.result, this.selection.rows, this.selection.columns);
  }

  private async report(outcome: Promise<string>): Promise<void> {
    this.message.textContent = await outcome.catch((error: unknown) =>
      error instanceof Error ? `Nothing was copied. ${error.message}` : 'Nothing was copied.'
    );
  }

  private setView(view: View): void {
    this.message.textContent = '';
    this.scroller.moveTo(0);
    this.selection.moveTo({ row: 0, column: this.selection.cursor.column }, false);
    this.paint();
    this.result.setView(view);
  }

  private followMouse(event: MouseEvent): void {
    const cell = (event.target as Element).closest<HTMLElement>('.scaup-grid-cell');
    const dragging = event.type === 'mouseover';
    if (!cell || event.buttons !== 1 || (dragging && document.activeElement !== this.viewport)) {
      return;
    }
    const position = { row: Number(cell.dataset.row), column: Number(cell.dataset.column) };
    const { cursor } = this.selection;
    if (!dragging || position.row !== cursor.row || position.column !== cursor.column) {
      event.preventDefault();
      this.viewport.focus({ preventScroll: true });
      this.selection.moveTo(position, dragging || event.shiftKey);
      this.paint();
    }
  }

  private followKey(event: KeyboardEvent): void {
    const handled = event.target === this.viewport ? this.gridKey(event) : this.filterKey(event);
    // JupyterLab looks at the key after this, and keeps such shortcuts as Ctrl S and Shift Enter.
    const chord = event.ctrlKey || event.metaKey || event.key === 'Enter';
    this.viewport.toggleAttribute(SUPPRESS_SHORTCUTS, handled || !chord || event.target !== this.viewport);
    if (handled) {
      event.preventDefault();
      event.stopPropagation();
      this.paint();
    }
  }

  private filterKey(event: KeyboardEvent): boolean {
    const leaves = ['Enter', 'Escape', 'ArrowDown'].includes(event.key) && !event.isComposing;
    if (leaves) {
      this.viewport.focus({ preventScroll: true });
    }
    return leaves;
  }

  private gridKey(event: KeyboardEvent): boolean {
    const last = { row: Math.max(0, this.result.total - 1), column: this.headers.length - 1 };
    const destination = this.selection.destination(event, last, this.height);
    if (destination) {
      this.selection.moveTo(destination, event.shiftKey);
      this.reveal(destination);
      return true;
    }
    const header = this.headers[this.selection.cursor.column];
    const actions: Partial<Record<string, () => void>> = {
      'control c': () => void this.report(this.copySelection()),
      'control a': () => this.selection.selectAll(last),
      s: () => header.toggleSort(event.shiftKey),
      '/': () => header.focusFilter(),
      escape: () => this.node.closest<HTMLElement>('.jp-Cell')?.focus()
    };
    const action = actions[(event.ctrlKey || event.metaKey ? 'control ' : '') + event.key.toLowerCase()];
    action?.();
    return action !== undefined;
  }

  private reveal({ row, column }: Position): void {
    this.scroller.moveTo(clamp(this.scroller.top, row - this.height + 1, row));
    const room = this.viewport.clientWidth - this.corner.offsetWidth;
    const left = this.widths.start(column);
    this.viewport.scrollLeft = Math.min(left, Math.max(this.viewport.scrollLeft, this.widths.start(column + 1) - room));
  }
}
