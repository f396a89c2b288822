import { element } from './dom';

export const INPUT_MIME = 'application/vnd.scaup.input+json';
export const INPUT_VERSION = 1;

/** The content of INPUT_MIME: see display/input.go. Values are in DuckDB's own text form. */
export interface Input {
  version: number;
  id: string;
  name: string;
  label: string;
  control: 'list' | 'checkboxes' | 'slider' | 'number' | 'date' | 'checkbox' | 'text';
  value: string | null;
  /** The elements of a list. */
  chosen?: (string | null)[];
  choices?: (string | null)[];
  min?: string;
  max?: string;
  step?: string;
  warning?: string;
}

export type Value = Pick<Input, 'value' | 'chosen'>;

export interface Control {
  nodes: HTMLElement[];
  show(value: Value): void;
}

/** Hears of a new value, or of why what was typed is none. */
interface Listener {
  change(value: Value): void;
  refuse(reason: string): void;
}

export function makeControl(input: Input, listener: Listener): Control {
  const makers = { list, checkboxes, slider, checkbox, number: field, date: field, text: field };
  return makers[input.control](input, listener);
}

/** Choices that would look alike are quoted. */
function caption(choice: string | null): string {
  return choice !== null && /^(NULL)?$|^\s|\s$/.test(choice) ? `'${choice}'` : (choice ?? 'NULL');
}

function list(input: Input, listener: Listener): Control {
  const choices = input.choices ?? [];
  const select = element('select', 'field', ...choices.map(choice => new Option(caption(choice))));
  select.ariaLabel = input.label;
  select.onchange = () => listener.change({ value: choices[select.selectedIndex] });
  return { nodes: [select], show: ({ value }) => (select.selectedIndex = choices.indexOf(value)) };
}

function checkboxes(input: Input, listener: Listener): Control {
  const choices = input.choices ?? [];
  const boxes = choices.map(() => Object.assign(element('input', 'box'), { type: 'checkbox' }));
  const group = element('div', 'choices', ...boxes.map((box, i) => element('label', 'choice', box, caption(choices[i]))));
  Object.assign(group, { role: 'group', ariaLabel: input.label });
  group.onchange = () => listener.change({ value: null, chosen: choices.filter((_, i) => boxes[i].checked) });
  return { nodes: [group], show: ({ chosen }) => boxes.forEach((box, i) => (box.checked = !!chosen?.includes(choices[i]))) };
}

function checkbox(input: Input, listener: Listener): Control {
  const box = Object.assign(element('input', 'box'), { type: 'checkbox', ariaLabel: input.label });
  box.onchange = () => listener.change({ value: String(box.checked) });
  return { nodes: [box], show: ({ value }) => Object.assign(box, { checked: value === 'true', indeterminate: value === null }) };
}

function field(input: Input, listener: Listener): Control & { nodes: HTMLInputElement[] } {
  const box = element('input', 'field');
  const { control: type, label: ariaLabel, min = '', max = '', step = 'any' } = input;
  Object.assign(box, { type, ariaLabel, min, max, step, required: type !== 'text', spellcheck: false });
  // The kernel judges the range. The step is for the arrows, and a typed value may lie between two.
  box.onchange = () => (box.validity.valueMissing ? listener.refuse(`That is not a ${type}`) : listener.change({ value: box.value }));
  const show = ({ value }: Value): void => {
    box.placeholder = value === null ? 'NULL' : '';
    // Writing the same date again would move the cursor in it.
    if (box.value !== (value ?? '')) {
      box.value = value ?? '';
    }
  };
  return { nodes: [box], show };
}

/** The box beside the slider shows the exact value, and takes one. */
function slider(input: Input, listener: Listener): Control {
  const exact = field({ ...input, control: 'number', label: `${input.label}, exact value` }, listener);
  const { label: ariaLabel, min, max, step } = input;
  const range = Object.assign(element('input', 'slider'), { type: 'range', ariaLabel, min, max, step });
  range.oninput = () => exact.show(range);
  range.onchange = () => listener.change({ value: range.value });
  const show = (now: Value): void => {
    range.value = now.value ?? range.min;
    exact.show(now);
  };
  return { nodes: [range, ...exact.nodes], show };
}
