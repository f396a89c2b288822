import { Signal } from '@lumino/signaling';

import type { Connection } from './connection';
import { MAX_PAGE_CELLS, type Reply, type Request, type Row, type SavedTable, type Summary, type View } from './protocol';

const PAGE_ROWS = 100;
/** Rows further than this from the viewport are forgotten. */
const KEPT_ROWS = 300;
/** Summaries wait this long, so that they do not hold up a user who runs one cell after another. */
const SUMMARY_DELAY_MS = 300;

/** The rows and columns in sight; `to` is exclusive. */
export interface Span {
  from: number;
  to: number;
}

/** The part of one result that the browser holds. It asks the kernel for whatever is in sight and missing. */
export class Result {
  readonly changed = new Signal<this, void>(this);

  view: View = { sort: [], filters: [] };
  total = 0;
  numeric: boolean[] = [];
  footer = '';
  sql = '';
  notice = '';
  error = '';
  unavailable = '';
  opened = false;
  /** A column maps to null when the kernel has no summary of it for now. */
  readonly summaries = new Map<number, Summary | null>();

  private readonly rows = new Map<number, Row>();
  private rowSpan: Span = { from: 0, to: 0 };
  private columnSpan: Span = { from: 0, to: 0 };
  private reading = 0;
  private answeredView = this.view;
  private visible = false;
  private outdated = true;
  private working = false;
  private summaryTimer = 0;

  constructor(
    readonly table: SavedTable,
    private readonly connection: Connection
  ) {
    connection.outdated.connect(this.recheck, this);
  }

  dispose(): void {
    this.setVisible(false);
    Signal.clearData(this);
  }

  row(index: number): Row | undefined {
    return this.rows.get(index);
  }

  /** A value as it is shown. Copying takes the row's exact one. */
  shown(row: Row, column: number): string | null {
    return row[this.table.columns.length + column] ?? row[column];
  }

  heading(column: number): string {
    return this.table.labels?.[column] || this.table.columns[column].name;
  }

  get maxRowsAtOnce(): number {
    return Math.floor(MAX_PAGE_CELLS / this.table.columns.length);
  }

  /** Whether the rows in sight have yet to come. */
  get waiting(): boolean {
    return !this.opened || (!this.error && this.missingRow() !== undefined);
  }

  /** A result out of sight asks for nothing and keeps only the rows that it last showed. */
  setVisible(visible: boolean): void {
    this.visible = visible;
    if (visible) {
      void this.work();
    } else {
      this.forgetBeyond(0);
    }
  }

  look(rows: Span, columns: Span): void {
    this.rowSpan = rows;
    this.columnSpan = columns;
    if (this.connection.busy && this.waiting) {
      // No answer will come soon to tell the renderer, which is in the middle of painting now.
      queueMicrotask(() => this.changed.emit());
    }
    void this.work();
  }

  setView(view: View): void {
    this.view = view;
    this.error = '';
    void this.work();
    this.changed.emit();
  }

  /** Reads rows that need not be in sight, with long values uncut, and without keeping them. */
  async read({ from, to }: Span): Promise<Row[]> {
    const reply = await this.connection.ask(this.pageRequest(from, to - from, true));
    const problem = reply.unavailable ?? reply.error;
    if (problem) {
      throw new Error(problem);
    }
    if (reply.reading !== this.reading) {
      // The user chose among rows that have since been read anew, so these may be other rows.
      this.accept(reply, from, this.view);
      this.changed.emit();
      throw new Error('The result was read anew. Check the selection and copy again.');
    }
    return reply.rows;
  }

  private recheck(): void {
    this.outdated = true;
    void this.work();
  }

  private async work(): Promise<void> {
    if (this.working) {
      return;
    }
    this.working = true;
    window.clearTimeout(this.summaryTimer);
    for (let request = this.nextRequest(); request; request = this.nextRequest()) {
      const view = this.view;
      this.outdated = false;
      const reply = await this.connection.ask(request);
      this.unavailable = reply.unavailable ?? (this.opened ? '' : (reply.error ?? ''));
      if (request.op === 'check') {
        this.notice = reply.notice ?? '';
      } else if (!this.unavailable && view === this.view) {
        this.accept(reply, request.op === 'page' ? request.offset : 0, view);
      }
      this.changed.emit();
    }
    this.working = false;
    this.summaryTimer = window.setTimeout(() => void this.summarize(), SUMMARY_DELAY_MS);
  }

  private nextRequest(): Request | undefined {
    const id = this.table.id;
    if (!this.visible || (this.unavailable && !this.outdated)) {
      return undefined;
    }
    if (!this.opened) {
      return { op: 'open', id, formats: this.table.formats };
    }
    const missing = this.error ? undefined : this.missingRow();
    if (missing !== undefined) {
      const size = Math.min(PAGE_ROWS, this.maxRowsAtOnce);
      return this.pageRequest(missing - (missing % size), size);
    }
    return this.outdated ? { op: 'check', id } : undefined;
  }

  private pageRequest(offset: number, limit: number, whole = false): Request {
    return { op: 'page', id: this.table.id, offset, limit, formats: this.table.formats, whole, ...this.view };
  }

  private missingRow(): number | undefined {
    if (this.view !== this.answeredView) {
      return this.rowSpan.from;
    }
    for (let i = this.rowSpan.from; i < Math.min(this.rowSpan.to, this.total); i++) {
      if (!this.rows.has(i)) {
        return i;
      }
    }
    return undefined;
  }

  private accept(reply: Reply, offset: number, view: View): void {
    this.error = reply.error ?? '';
    if (view !== this.answeredView || reply.reading !== this.reading) {
      this.rows.clear();
    }
    this.answeredView = view;
    if (this.error) {
      return;
    }
    if (reply.reading !== this.reading) {
      this.summaries.clear();
    }
    this.opened = true;
    this.reading = reply.reading ?? 0;
    this.total = reply.total ?? 0;
    this.numeric = reply.numeric ?? this.numeric;
    this.footer = reply.footer ?? '';
    this.sql = reply.sql ?? '';
    this.notice = reply.notice ?? '';
    reply.rows.forEach((row, i) => this.rows.set(offset + i, row));
    this.forgetBeyond(KEPT_ROWS);
  }

  private forgetBeyond(margin: number): void {
    for (const index of this.rows.keys()) {
      if (index < this.rowSpan.from - margin || index >= this.rowSpan.to + margin) {
        this.rows.delete(index);
      }
    }
  }

  private async summarize(): Promise<void> {
    for (let column = this.columnSpan.from; column < this.columnSpan.to; column++) {
      if (this.working || !this.visible || !this.opened || this.unavailable) {
        return;
      }
      if (!this.summaries.has(column)) {
        this.summaries.set(column, null);
        const { summary } = await this.connection.ask({ op: 'summary', id: this.table.id, column });
        if (summary) {
          this.summaries.set(column, summary);
          this.changed.emit();
        }
      }
    }
  }
}
