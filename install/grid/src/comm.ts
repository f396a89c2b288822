import type { ISessionContext } from '@jupyterlab/apputils';
import type { Kernel, KernelMessage } from '@jupyterlab/services';

type Message = KernelMessage.ICommMsgMsg;

/** A comm to whichever kernel a session has. It opens with the first request, and again after a restart. */
export class Comm {
  private comm: Kernel.IComm | null = null;

  constructor(
    private readonly session: ISessionContext,
    private readonly target: string,
    private readonly onMessage?: (message: Message) => void
  ) {
    session.kernelChanged.connect(() => (this.comm = null));
    session.statusChanged.connect((_, status) => endsKernel(status) && (this.comm = null));
  }

  /**
   * Sends at once, so a cell that is run after this sees its effect. Gives the messages that the kernel sent
   * while it worked on the request, which are none if it cannot be reached or does not know the target.
   */
  async send(request: object, onStart?: () => void): Promise<Message[]> {
    const kernel = this.session.session?.kernel;
    if (kernel?.connectionStatus !== 'connected' || kernel.status === 'dead') {
      return [];
    }
    if (!this.comm || this.comm.isDisposed) {
      this.comm = kernel.createComm(this.target);
      this.comm.onMsg = message => this.onMessage?.(message);
      this.comm.open().done.catch(() => undefined); // The request below fails with it.
    }
    const answers: Message[] = [];
    const future = this.comm.send(request as Message['content']['data']);
    future.onIOPub = message => {
      onStart?.();
      if (message.header.msg_type === 'comm_msg') {
        answers.push(message as Message);
      }
    };
    // An answer that was on its way when the connection dropped never comes.
    const abandon = (): void => future.dispose();
    kernel.connectionStatusChanged.connect(abandon);
    await future.done.catch(() => undefined);
    kernel.connectionStatusChanged.disconnect(abandon);
    return answers;
  }
}

/** Whether the kernel has lost all that it knew. */
export function endsKernel(status: Kernel.Status): boolean {
  return ['restarting', 'autorestarting', 'dead'].includes(status);
}
