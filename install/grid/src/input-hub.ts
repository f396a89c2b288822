import type { ISessionContext } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';

import { Comm } from './comm';
import type { Connection } from './connection';
import type { Value } from './input-controls';

/** What the controls and the kernel's cmd/scaup/input.go say to each other. */
const COMM_TARGET = 'scaup.input';

interface Answer {
  refused?: string;
  /** The data of each control that the kernel knows, by id. */
  outputs: Partial<Record<string, ReadonlyPartialJSONObject>>;
}

/** The kernel is asked once a run of cells has paused for this long. */
const PAUSE_MS = 100;

export interface Follower {
  readonly inputId: string;
  /** `output` is missing if the kernel does not know the control. `changed` names a variable that a control has set. */
  follow(output: ReadonlyPartialJSONObject | undefined, changed: Set<string>): void;
}

/** Keeps the controls of one notebook at the values that its kernel has. */
export class InputHub {
  readonly followers = new Set<Follower>();

  private readonly comm: Comm;
  private readonly changed = new Set<string>();
  private requests = 0;
  private timer = 0;

  constructor(
    private readonly session: ISessionContext,
    private readonly connection: Connection
  ) {
    this.comm = new Comm(session, COMM_TARGET);
    connection.outdated.connect(this.checkSoon, this);
  }

  checkSoon(): void {
    window.clearTimeout(this.timer);
    if (this.followers.size > 0) {
      this.timer = window.setTimeout(() => void this.ask(), PAUSE_MS);
    }
  }

  /** Gives the reason if the variable was not set. */
  async change(id: string, name: string, value: Value): Promise<string> {
    this.changed.add(name.toLowerCase());
    const answer = await this.ask({ id, ...value });
    // The grids that read the variable say so.
    this.connection.outdated.emit();
    return answer ? (answer.refused ?? '') : 'the kernel cannot be reached';
  }

  private async ask(change?: Value & { id: string }): Promise<Answer | undefined> {
    const request = ++this.requests;
    const followers = [...this.followers];
    const read = followers.map(follower => follower.inputId);
    const messages = this.session.isDisposed ? [] : await this.comm.send({ change, read });
    const answer = messages[0]?.content.data as unknown as Answer | undefined;
    // An earlier answer would move a control back under the user's hand.
    if (request === this.requests) {
      followers.forEach((follower, i) => this.followers.has(follower) && follower.follow(answer?.outputs[read[i]], this.changed));
      this.changed.clear();
    }
    return answer;
  }
}
