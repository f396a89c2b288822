import type { ICodeCellModel } from '@jupyterlab/cells';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Kernel } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';

import { endsKernel } from './comm';
import { StaleChannel, type Layout, type Mark } from './stale-channel';

/** The kernel is asked once typing, or a run of cells, has paused for this long. */
const PAUSE_MS = 250;

/** What is out of date in one notebook. Its views share it. */
export class StaleState {
  readonly changed = new Signal<this, void>(this);
  readonly channel: StaleChannel;
  /** Set while the rerun command works. */
  rerunning = false;

  private marks = new Map<string, Mark>();
  /** Marks from before a restart, which the new kernel knows nothing of, and the cells that had run by then. */
  private readonly carried = new Map<string, Mark>();
  private readonly lost = new Set<string>();
  /** The cell of each execution that has had no reply yet, by message. */
  private readonly running = new Map<string, string>();
  private readonly alone = new Set<string>();
  private timer = 0;
  private asking = false;
  /** The layout that the marks are for, or empty if the kernel may have other ones by now. */
  private answered = '';

  constructor(private readonly context: NotebookPanel['context']) {
    const session = context.sessionContext;
    this.channel = new StaleChannel(session, () => this.expire());
    session.kernelChanged.connect(() => this.changeKernel());
    session.connectionStatusChanged.connect(() => {
      // A reply that was on its way may never come.
      this.running.clear();
      this.expire();
    });
    session.statusChanged.connect((_, status) => {
      if (endsKernel(status)) {
        this.carryOver();
      }
    });
    context.model.contentChanged.connect(() => this.schedule());
    context.disposed.connect(() => window.clearTimeout(this.timer));
    this.changeKernel();
  }

  markOf(id: string): Mark | undefined {
    return this.carried.get(id) ?? this.marks.get(id);
  }

  hasStale(): boolean {
    return this.codeCells().some(cell => this.markOf(cell.id)?.stale);
  }

  layout(): Layout {
    const cells = this.codeCells();
    // The cells below the last carried mark can wait.
    const lastCarried = cells.map(cell => this.carried.has(cell.id)).lastIndexOf(true);
    return {
      name: this.context.path,
      cells: cells.map(({ id, sharedModel }, i) => ({
        id,
        source: sharedModel.getSource(),
        alone: this.alone.has(id),
        lost: i <= lastCarried && this.lost.has(id)
      }))
    };
  }

  private codeCells(): ICodeCellModel[] {
    return [...this.context.model.cells].filter(cell => cell.type === 'code') as ICodeCellModel[];
  }

  private changeKernel(): void {
    this.carryOver();
    this.context.sessionContext.session?.kernel?.anyMessage.connect(this.watchRuns, this);
  }

  private carryOver(): void {
    const stale = [...this.marks.values()].filter(mark => mark.stale);
    stale.forEach(mark => this.carried.set(mark.id, mark));
    this.codeCells().forEach(cell => cell.executionCount !== null && this.lost.add(cell.id));
    this.marks = new Map();
    this.running.clear();
    this.changed.emit();
    this.expire();
  }

  private watchRuns(_: unknown, { msg, direction }: Kernel.IAnyMessageArgs): void {
    const id = msg.metadata.cellId;
    if (direction === 'send' && msg.header.msg_type === 'execute_request' && typeof id === 'string') {
      this.running.set(msg.header.msg_id, id);
      if (this.running.size === 1) {
        this.alone.add(id);
      } else {
        this.running.forEach(other => this.alone.delete(other));
      }
      this.lost.delete(id);
      if ([this.carried.delete(id), this.marks.delete(id)].includes(true)) {
        this.changed.emit();
      }
    } else if (msg.header.msg_type === 'execute_reply' && 'msg_id' in msg.parent_header) {
      this.running.delete(msg.parent_header.msg_id);
      this.expire();
    }
  }

  expire(): void {
    this.answered = '';
    this.schedule();
  }

  private schedule(): void {
    window.clearTimeout(this.timer);
    this.timer = window.setTimeout(() => void this.refresh(), PAUSE_MS);
  }

  private async refresh(): Promise<void> {
    // Each of these ends in another call.
    if (this.asking || this.rerunning || this.running.size > 0 || this.context.isDisposed) {
      return;
    }
    const notebook = this.layout();
    const asked = JSON.stringify(notebook);
    if (asked === this.answered) {
      return;
    }
    this.asking = true;
    this.answered = asked;
    const answer = await this.channel.ask({ op: 'marks', notebook });
    this.asking = false;
    if (answer && this.running.size === 0) {
      this.marks = new Map((answer.marks ?? []).map(mark => [mark.id, mark]));
      this.changed.emit();
    }
    this.schedule();
  }
}
