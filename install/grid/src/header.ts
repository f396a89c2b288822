import { element } from './dom';
import type { Summary, View } from './protocol';
import type { Result } from './result';
import { valueNodes } from './value';

const FILTER_DELAY_MS = 300;
const FILTER_HELP = 'Text to find, or: = x, != x, > x, >= x, < x, <= x, low..high, null, not null';

interface Actions {
  setView(view: View): void;
  resize(width: number): void;
}

/** One column's name, type, summary and filter. */
export class ColumnHeader {
  readonly node: HTMLElement;
  private readonly arrow = element('span', 'arrow');
  private readonly summary = element('div', 'summary');
  private readonly filter = element('input', 'filter');
  private shownSummary: Summary | null | undefined;
  private filterTimer = 0;

  constructor(
    private readonly result: Result,
    private readonly column: number,
    private readonly actions: Actions
  ) {
    const { name, type } = result.table.columns[column];
    const label = element('div', 'name', element('span', 'label', ...valueNodes(result.heading(column))), this.arrow);
    const title = element('div', 'title', label, element('div', 'caption', type));
    title.title = `${name}\n${type}\nClick to sort; Shift-click to add to the sort.`;
    title.onclick = event => this.toggleSort(event.shiftKey);

    Object.assign(this.filter, { placeholder: 'Filter', title: FILTER_HELP, ariaLabel: `Filter ${name}`, tabIndex: -1 });
    this.filter.spellcheck = false;
    this.filter.oninput = () => {
      window.clearTimeout(this.filterTimer);
      this.filterTimer = window.setTimeout(() => this.applyFilter(), FILTER_DELAY_MS);
    };
    this.filter.onchange = () => this.applyFilter();

    this.node = element('div', 'header', title, this.summary, this.filter, this.resizeHandle());
    this.node.role = 'columnheader';
    this.node.classList.toggle('scaup-grid-numeric', result.numeric[column]);
  }

  focusFilter(): void {
    this.filter.focus();
  }

  /** Goes from ascending to descending to unsorted. */
  toggleSort(keepOthers: boolean): void {
    const { view } = this.result;
    const present = view.sort.find(key => key.column === this.column);
    const keys = present ? view.sort : [...view.sort, { column: this.column, descending: false }];
    const sort = keys
      .filter(key => (key.column === this.column ? !present?.descending : keepOthers))
      .map(key => (key === present ? { ...key, descending: true } : key));
    this.actions.setView({ ...view, sort });
  }

  paint(): void {
    const { sort } = this.result.view;
    const rank = sort.findIndex(key => key.column === this.column);
    const descending = rank >= 0 && sort[rank].descending;
    this.node.ariaSort = rank < 0 ? null : descending ? 'descending' : 'ascending';
    this.arrow.textContent = rank < 0 ? '' : (descending ? '↓' : '↑') + (sort.length > 1 ? String(rank + 1) : '');

    const summary = this.result.summaries.get(this.column);
    if (summary && summary !== this.shownSummary) {
      this.shownSummary = summary;
      this.summary.title = summary.detail;
      this.summary.replaceChildren(...summaryNodes(summary));
    }
  }

  private applyFilter(): void {
    window.clearTimeout(this.filterTimer);
    const { view } = this.result;
    const text = this.filter.value.trim();
    if (text !== (view.filters.find(filter => filter.column === this.column)?.text ?? '')) {
      const others = view.filters.filter(filter => filter.column !== this.column);
      this.actions.setView({ ...view, filters: text ? [...others, { column: this.column, text }] : others });
    }
  }

  private resizeHandle(): HTMLElement {
    const handle = element('div', 'resize');
    handle.onpointerdown = event => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = event => {
      if (handle.hasPointerCapture(event.pointerId)) {
        this.actions.resize(event.clientX - this.node.getBoundingClientRect().left);
      }
    };
    return handle;
  }
}

function summaryNodes({ bins, top, caption, missing }: Summary): HTMLElement[] {
  const bar = (side: 'height' | 'width', share: number): HTMLElement => {
    const node = element('div', 'bar');
    node.style[side] = share > 0 ? `max(1px, ${share * 100}%)` : '0';
    return node;
  };
  const chart = bins
    ? element('div', 'bins', ...bins.map(count => bar('height', count / Math.max(...bins))))
    : element('div', 'top', ...(top ?? []).map(share => bar('width', share)));
  return [
    chart,
    element('div', 'caption', caption),
    element('div', missing ? 'missing' : 'caption', missing ? `${missing} missing` : 'none missing')
  ];
}
