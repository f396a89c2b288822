import type { ISessionContext } from '@jupyterlab/apputils';

import { Comm } from './comm';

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
  private readonly comm: Comm;

  constructor(
    private readonly session: ISessionContext,
    onChanged: () => void
  ) {
    this.comm = new Comm(session, COMM_TARGET, message => void ((message.content.data as Answer).changed && onChanged()));
  }

  /** Gives null if no scaup kernel answers. */
  async ask(request: Request): Promise<Answer | null> {
    const info = await this.session.session?.kernel?.info.catch(() => undefined);
    const messages = info?.implementation === 'scaup' ? await this.comm.send(request) : [];
    return messages.map(message => message.content.data as Answer).find(answer => !answer.changed) ?? null;
  }
}
