import type { NotebookPanel } from '@jupyterlab/notebook';
import type { IRenderMime } from '@jupyterlab/rendermime';
import type { ReadonlyPartialJSONObject } from '@lumino/coreutils';
import { Widget } from '@lumino/widgets';

import { element } from './dom';
import { INPUT_MIME, INPUT_VERSION, makeControl, type Control, type Input, type Value } from './input-controls';
import type { Follower, InputHub } from './input-hub';
import { staleStateOf } from './stale';
import { rerunStale } from './stale-rerun';
import type { StaleState } from './stale-state';

const UNKNOWN = 'Run this cell to use the control.';
/** How long a change may take before the control says that it waits. */
const PATIENCE_MS = 500;

/** Shows the control of one %input. */
export class InputRenderer extends Widget implements IRenderMime.IRenderer, Follower {
  inputId = '';

  private readonly fields = element('fieldset', 'fields');
  private readonly rerun = element('button', 'rerun', 'Rerun stale cells');
  private readonly remark = element('span', 'remark');
  private readonly stale: StaleState;
  private model: IRenderMime.IMimeModel | null = null;
  private control: Control | null = null;
  /** The variable as the kernel last told of it. */
  private shown: Input | null = null;
  private refusal = '';
  /** Set from a change here until nothing is out of date, so that one button is offered and not one for each control. */
  private offersRerun = false;

  constructor(
    panel: NotebookPanel,
    private readonly hub: InputHub
  ) {
    super({ node: element('div', 'input') });
    this.stale = staleStateOf(panel);
    this.stale.changed.connect(this.paintRerun, this);
    this.rerun.onclick = () => {
      // The button is about to go, and the keyboard should stay here.
      this.fields.querySelector<HTMLElement>('input, select')?.focus();
      void rerunStale(panel, this.stale);
    };
    this.remark.role = 'status';
    this.node.onkeydown = event => this.followKey(event);
  }

  renderModel(model: IRenderMime.IMimeModel): Promise<void> {
    const input = model.data[INPUT_MIME] as unknown as Input;
    this.model = model;
    if (input.version !== INPUT_VERSION) {
      this.node.replaceChildren(model.data['text/plain'] as string);
      return Promise.resolve();
    }
    // A control that has only a new value keeps the focus.
    if (input.id !== this.inputId) {
      this.build(input);
    }
    this.display(input);
    return Promise.resolve();
  }

  override dispose(): void {
    this.hub.followers.delete(this);
    super.dispose();
  }

  follow(output: ReadonlyPartialJSONObject | undefined, changed: Set<string>): void {
    const input = output?.[INPUT_MIME] as unknown as Input | undefined;
    const saved = this.model?.data[INPUT_MIME] as unknown as Input;
    this.fields.disabled = !input;
    this.display(input ?? saved);
    // What a later cell sets is shown but not saved, since the outputs between the two do not follow from it.
    if (input && changed.has(input.name.toLowerCase()) && input.value !== saved.value) {
      this.model?.setData({ data: output });
    }
  }

  private build(input: Input): void {
    this.inputId = input.id;
    this.shown = null;
    this.control = makeControl(input, { change: value => void this.change(input, value), refuse: reason => this.refuse(reason) });
    const label = element('span', 'input-label', input.label);
    label.title = `$${input.name}`;
    this.fields.replaceChildren(...this.control.nodes);
    this.rerun.hidden = true;
    this.node.replaceChildren(label, this.fields, this.rerun, this.remark);
    this.hub.followers.add(this);
    this.hub.checkSoon();
  }

  private display(input: Input): void {
    // An unchanged value must not replace what the user is typing.
    if (input.value !== this.shown?.value) {
      this.refusal = '';
      this.control?.show(input);
    }
    this.shown = input;
    this.paintRemark();
  }

  private async change(input: Input, value: Value): Promise<void> {
    this.refusal = '';
    const timer = window.setTimeout(() => (this.remark.textContent = 'Waiting for the kernel…'), PATIENCE_MS);
    const reason = await this.hub.change(input.id, input.name, value);
    window.clearTimeout(timer);
    this.offersRerun ||= !reason;
    this.stale.expire();
    if (reason) {
      this.refuse(reason);
    } else {
      this.refusal = '';
      this.paintRemark();
    }
  }

  /** What was typed stays to be corrected, and any other control goes back. */
  private refuse(reason: string): void {
    const { shown } = this;
    if (shown) {
      this.refusal = `${reason.replace(/\.$/, '')}. ${shown.label} is still ${shown.value ?? 'NULL'}.`;
      if (this.fields.disabled || !this.fields.querySelector('input.scaup-grid-field')) {
        this.control?.show(shown);
      }
      this.paintRemark();
    }
  }

  private paintRemark(): void {
    const problem = this.fields.disabled ? '' : this.refusal || (this.shown?.warning ?? '');
    this.remark.textContent = this.fields.disabled ? UNKNOWN : problem;
    this.remark.classList.toggle('scaup-grid-problem', problem !== '');
  }

  private paintRerun(): void {
    this.offersRerun &&= this.rerun.hidden || this.stale.hasStale();
    this.rerun.hidden = !(this.offersRerun && this.stale.hasStale());
  }

  private followKey(event: KeyboardEvent): void {
    // JupyterLab would take the arrows and cancel Enter. It keeps such shortcuts as Ctrl S and Shift Enter.
    const chord = event.ctrlKey || event.metaKey || (event.key === 'Enter' && event.shiftKey);
    if (!chord) {
      event.stopPropagation();
    }
    if (event.key === 'Escape') {
      this.refusal = '';
      this.control?.show(this.shown as Input);
      this.paintRemark();
      this.node.closest<HTMLElement>('.jp-Cell')?.focus();
    }
  }
}
