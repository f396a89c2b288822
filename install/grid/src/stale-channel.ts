import type { ISessionContext } from '@jupyterlab/apputils';
import type { Kernel, KernelMessage } from '@jupyterlab/services';

/** What the marks and the kernel's cmd/scaup/stale.go say to each other. */
const COMM_TARGET = 'scaup.stale';

export interface Place {
  id: string;
  source: string;
  /** The user last ran it by itself. */
  alone: boolean;
  /** It must run again, because the kernel that ran it is gone. */
  lost: boolean;
}

export interface Layout {
  name: string;
  cells: Place[];
}

export interface Mark {
  id: string;
  cause: string;
  /** Running cells again would mend it. Otherwise the mark is only a note. */
  stale: boolean;
}

export interface Step {
  id: string;
  /** Why the user is asked first, or empty. */
  caution: string;
}

type Request =
  | { op: 'marks'; notebook: Layout }
  | { op: 'plan'; notebook: Layout; skip: string[] }
  | { op: 'repeat'; id: string };

interface Answer {
  marks?: Mark[];
  steps?: Step[];
  /** How many steps to run before asking again. */
  batch?: number;
  /** Sent unasked, once after each request for marks. */
  changed?: boolean;
}

/** The comm on which one notebook asks its kernel what is out of date. */
export class StaleChannel {
  private comm: Kernel.IComm | null = null;

  constructor(
    private readonly session: ISessionContext,
    private readonly onChanged: () => void
  ) {}

  /** Forgets the comm, whose kernel is gone. */
  reset(): void {
    this.comm = null;
  }

  /** Gives null if no scaup kernel answers. */
  async ask(request: Request): Promise<Answer | null> {
    const kernel = this.session.session?.kernel;
    if (kernel?.connectionStatus !== 'connected') {
      return null;
    }
    try {
      return (await kernel.info).implementation === 'scaup' ? await this.send(kernel, request) : null;
    } catch {
      return null;
    }
  }

  private async send(kernel: Kernel.IKernelConnection, request: Request): Promise<Answer | null> {
    if (!this.comm || this.comm.isDisposed) {
      this.comm = kernel.createComm(COMM_TARGET);
      this.comm.onMsg = message => void ((message.content.data as Answer).changed && this.onChanged());
      this.comm.open().done.catch(() => undefined); // The request below fails with it.
    }
    let answer: Answer | null = null;
    const future = this.comm.send(request as unknown as KernelMessage.ICommMsgMsg['content']['data']);
    future.onIOPub = message => {
      const data = (message as KernelMessage.ICommMsgMsg).content.data as Answer;
      if (message.header.msg_type === 'comm_msg' && !data.changed) {
        answer = data;
      }
    };
    // An answer that was on its way when the connection dropped never comes.
    const abandon = (): void => future.dispose();
    kernel.connectionStatusChanged.connect(abandon);
    await future.done.finally(() => kernel.connectionStatusChanged.disconnect(abandon));
    return answer;
  }
}
