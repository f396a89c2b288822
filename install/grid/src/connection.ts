import type { ISessionContext } from '@jupyterlab/apputils';
import type { KernelMessage } from '@jupyterlab/services';
import { Signal } from '@lumino/signaling';
import { tableFromIPC } from '@uwdata/flechette';

import { Comm, endsKernel } from './comm';
import { COMM_TARGET, type Answer, type Reply, type Request, type Row } from './protocol';

/** How long the kernel may be occupied before a grid says so. */
const PATIENCE_MS = 500;

const NO_KERNEL = 'No kernel is running.';
const LOST = 'The kernel cannot be reached.';

/** The comm that all the grids of one notebook share. */
export class Connection {
  /** Emitted when `busy` changes. */
  readonly busyChanged = new Signal<this, void>(this);
  /** Emitted when earlier answers may no longer hold: a cell has run, or the kernel has changed. */
  readonly outdated = new Signal<this, void>(this);

  private readonly comm: Comm;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly timers = new Map<string, number>();
  private readonly delays = new Set<string>();

  constructor(private readonly session: ISessionContext) {
    this.comm = new Comm(session, COMM_TARGET);
    session.kernelChanged.connect(() => this.reset());
    session.connectionStatusChanged.connect(() => this.outdated.emit());
    session.statusChanged.connect((_, status) => {
      if (endsKernel(status)) {
        this.reset();
      }
    });
    session.iopubMessage.connect((_, message) => this.watchCells(message));
  }

  get busy(): boolean {
    return this.delays.size > 0;
  }

  /** Requests go one at a time, so that a cell never waits behind more than one of them. */
  ask(request: Request): Promise<Reply> {
    const reply = this.queue
      .then(() => this.send(request))
      .catch((): Reply => ({ unavailable: LOST, rows: [] }))
      .finally(() => this.endWait('request'));
    this.queue = reply;
    return reply;
  }

  private async send(request: Request): Promise<Reply> {
    const kernel = this.session.session?.kernel;
    if (!kernel || kernel.status === 'dead') {
      return { unavailable: NO_KERNEL, rows: [] };
    }
    // The kernel is busy with our own requests too, so what counts is how long one waits to start.
    this.startWait('request');
    const answer = (await this.comm.send(request, () => this.endWait('request'))).pop();
    return answer ? { ...(answer.content.data as Answer), rows: decodeRows(answer.buffers?.[0]) } : { unavailable: LOST, rows: [] };
  }

  private watchCells(message: KernelMessage.IMessage): void {
    if (message.header.msg_type !== 'status' || message.parent_header.msg_type !== 'execute_request') {
      return;
    }
    if ((message as KernelMessage.IStatusMsg).content.execution_state === 'busy') {
      this.startWait('cell');
    } else {
      this.endWait('cell');
      this.outdated.emit();
    }
  }

  private reset(): void {
    this.endWait('cell');
    this.outdated.emit();
  }

  private startWait(cause: string): void {
    this.endWait(cause);
    const expire = (): void => {
      this.delays.add(cause);
      this.busyChanged.emit();
    };
    this.timers.set(cause, window.setTimeout(expire, PATIENCE_MS));
  }

  private endWait(cause: string): void {
    window.clearTimeout(this.timers.get(cause));
    if (this.delays.delete(cause)) {
      this.busyChanged.emit();
    }
  }
}

function decodeRows(buffer: ArrayBuffer | ArrayBufferView | undefined): Row[] {
  if (!buffer) {
    return [];
  }
  // A copy, because Arrow needs an alignment that a slice of a WebSocket frame lacks.
  const bytes = ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength).slice()
    : new Uint8Array(buffer);
  const table = tableFromIPC(bytes);
  const columns = table.children.map(column => Array.from(column) as Row);
  return Array.from({ length: table.numRows }, (_, i) => columns.map(column => column[i]));
}
